#include "ledger/ethereum/signed.h"
#include "base/bytes.h"
#include <sigmote/eth_account.h>
#include <sigmote/keccak.h>

void sigmote_signed_write_source(sigmote_sink *members, const sigmote_source *data) {
    sigmote_keccak_context keccak;
    uint8_t hash[32];
    sigmote_keccak256_init(&keccak);
    sigmote_sink sink = sigmote_keccak256_sink(&keccak);
    sigmote_sink_copy(&sink, data);
    sigmote_keccak256_final(&keccak, hash);
    if (sink.status != SIGMOTE_OK) {
        sigmote_sink_fail(members, sink.status);
    }
    sigmote_sink_write(members, hash, sizeof hash);
}

sigmote_status sigmote_signed_sign(sigmote_key *key, uint8_t out[65], const uint8_t digest[32]) {
    sigmote_signature signature;
    memset(out, 0, 65);
    TRY(sigmote_eth_sign_digest(key, &signature, digest));
    sigmote_eth_signature_pack(out, &signature);
    return SIGMOTE_OK;
}
