#include "base/bytes.h"
#include "ledger/ethereum/signed.h"
#include <sigmote/eip712.h>
#include <sigmote/payload.h>

sigmote_status sigmote_payload_digest(uint8_t out[32], const sigmote_payload *payload) {
    sigmote_keccak_context keccak;
    uint8_t domain[32];
    uint8_t message[32];
    memset(out, 0, 32);
    sigmote_sink members =
        sigmote_eip712_begin(&keccak, "Payload(bytes data,uint64 nonce,uint64 deadline)");
    sigmote_signed_write_source(&members, &payload->data);
    sigmote_abi_write_uint(&members, payload->nonce);
    sigmote_abi_write_uint(&members, payload->deadline);
    TRY(members.status);
    sigmote_keccak256_final(&keccak, message);
    sigmote_eip712_domain(domain, "sigmote Payloads", "1", payload->chain_id, payload->contract);
    sigmote_eip712_digest(out, domain, message);
    return SIGMOTE_OK;
}

sigmote_status sigmote_payload_sign(sigmote_key *key, uint8_t out[65],
                                    const sigmote_payload *payload) {
    uint8_t digest[32];
    memset(out, 0, 65);
    TRY(sigmote_payload_digest(digest, payload));
    return sigmote_signed_sign(key, out, digest);
}
