/* Digests that name a key or a device on one chain and registry. */
#ifndef SIGMOTE_LEDGER_ETHEREUM_OWNER_H
#define SIGMOTE_LEDGER_ETHEREUM_OWNER_H

#include "base/bytes.h"
#include <sigmote/keccak.h>

static inline void sigmote_eth_name(uint8_t out[8], uint64_t chain_id, const uint8_t contract[20],
                                    const uint8_t *who, size_t size) {
    uint8_t facts[20 + 20 + 8] = {0};
    uint8_t digest[32];
    memcpy(facts, who, size);
    memcpy(facts + 20, contract, 20);
    store_be64(facts + 40, chain_id);
    sigmote_keccak256(digest, facts, sizeof facts);
    memcpy(out, digest, 8);
}

/* `sigmote_view.owner`, which must not change when a device turns from a node to a relay. */
static inline uint32_t sigmote_eth_owner(uint64_t chain_id, const uint8_t contract[20],
                                         const uint8_t device[16]) {
    uint8_t name[8];
    sigmote_eth_name(name, chain_id, contract, device, 16);
    return load_le32(name) | 1;
}

#endif
