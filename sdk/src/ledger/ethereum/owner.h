/* `sigmote_view.owner`, which must not change when a device turns from a node to a relay. */
#ifndef SIGMOTE_LEDGER_ETHEREUM_OWNER_H
#define SIGMOTE_LEDGER_ETHEREUM_OWNER_H

#include "base/bytes.h"
#include <sigmote/keccak.h>

static inline uint32_t sigmote_eth_owner(uint64_t chain_id, const uint8_t contract[20],
                                         const uint8_t device[16]) {
    uint8_t facts[20 + 20 + 8] = {0};
    uint8_t digest[32];
    memcpy(facts, device, 16);
    memcpy(facts + 20, contract, 20);
    store_be64(facts + 40, chain_id);
    sigmote_keccak256(digest, facts, sizeof facts);
    return load_le32(digest) | 1;
}

#endif
