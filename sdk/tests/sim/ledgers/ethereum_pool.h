/* An Ethereum network's transaction pool and block producer, after geth's rules. */
#ifndef SIGMOTE_TESTS_SIM_ETHEREUM_POOL_H
#define SIGMOTE_TESTS_SIM_ETHEREUM_POOL_H

#include "sim/sim.h"

enum { CHAIN_ID = 1337, ASKED_TIP = 20 };

typedef struct eth_transaction {
    uint8_t hash[32];
    unsigned key;
    uint64_t nonce, fee, tip, gas;
    const uint8_t *batch; /* NULL for one that another user of the key sent. */
    size_t size;
    enum { POOLED, MINED, GONE } state;
    uint64_t block, gas_used;
    bool succeeded;
} eth_transaction;

void pool_reset(void);
/* 0 on a network that is free, and knows only legacy transactions. */
uint64_t pool_base_fee(void);
uint64_t pool_gas_needed(size_t batch_size);
/* The id of the block that is now at `height`, however old. */
uint64_t pool_block_id(uint64_t height);
/* NULL, or the node's refusal. */
const char *pool_admit(unsigned node, const eth_transaction *transaction);
const eth_transaction *pool_find(const uint8_t hash[32]);
void pool_fill_block(void);
void pool_suffer(fault kind);

#endif
