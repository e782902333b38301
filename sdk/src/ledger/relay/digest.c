#include "ledger/relay/digest.h"
#include "ledger/ethereum/signed.h"
#include <sigmote/eip712.h>

void sigmote_relay_domain(uint8_t out[32], uint64_t chain_id, const uint8_t contract[20]) {
    sigmote_eip712_domain(out, "sigmote Registry", "1", chain_id, contract);
}

sigmote_status sigmote_relay_digest(uint8_t out[32], const uint8_t domain[32],
                                    const sigmote_source *batch) {
    sigmote_keccak_context keccak;
    uint8_t message[32];
    sigmote_sink members = sigmote_eip712_begin(&keccak, "Batch(bytes batch)");
    sigmote_signed_write_source(&members, batch);
    sigmote_keccak256_final(&keccak, message);
    sigmote_eip712_digest(out, domain, message);
    return members.status;
}
