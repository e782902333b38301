#include "ethereum_pool.h"

enum { MAX_TRANSACTIONS = 16384, MAX_HEIGHT = 1 << 20 };

/* How many times the usual gas a call needs after `dearer_gas`. */
enum { DEARER_GAS_FACTOR = 50 };

static eth_transaction all[MAX_TRANSACTIONS];
static size_t count;
static size_t settled; /* Those before this are in old blocks, or gone. */
static bool free_network;
static uint64_t block_ids[MAX_HEIGHT];

void pool_reset(void) {
    count = settled = 0;
    free_network = one_in(4);
}

uint64_t pool_base_fee(void) {
    if (free_network) {
        return 0;
    }
    /* Every other spike passes the client's cap. */
    uint64_t spike = world.until[FAULT_fee_spike] % 2 == 0 ? 1500 : 9000;
    return fault_lasts(FAULT_fee_spike) ? spike : 100 + world.height % 16;
}

uint64_t pool_gas_needed(size_t batch_size) {
    return UINT64_C(50000) * (world.happened[FAULT_dearer_gas] ? DEARER_GAS_FACTOR : 1) +
           40 * batch_size;
}

uint64_t pool_block_id(uint64_t height) {
    return block_ids[height];
}

static eth_transaction *pooled(unsigned key, uint64_t nonce) {
    for (size_t i = settled; i < count; i++) {
        if (all[i].state == POOLED && all[i].key == key && all[i].nonce == nonce) {
            return &all[i];
        }
    }
    return NULL;
}

const eth_transaction *pool_find(const uint8_t hash[32]) {
    for (size_t i = count; i-- > 0;) {
        if (all[i].state != GONE && memcmp(all[i].hash, hash, 32) == 0) {
            return &all[i];
        }
    }
    return NULL;
}

static void add(const eth_transaction *transaction) {
    eth_transaction *rival = pooled(transaction->key, transaction->nonce);
    if (rival != NULL) {
        rival->state = GONE;
    }
    if (count == MAX_TRANSACTIONS) {
        sim_fail("the client sends without end");
    }
    all[count++] = *transaction;
}

static bool outbids(const eth_transaction *a, const eth_transaction *b) {
    return a->fee > b->fee && a->tip > b->tip && 10 * a->fee >= 11 * b->fee &&
           10 * a->tip >= 11 * b->tip;
}

const char *pool_admit(unsigned node, const eth_transaction *transaction) {
    const eth_transaction *rival = pooled(transaction->key, transaction->nonce);
    if (fault_lasts_at(FAULT_wrong_chain, node)) {
        return "invalid sender";
    }
    if (free_network && transaction->fee != 0) {
        return "Gas price not 0";
    }
    if (transaction->size > world.size_limit && node % 2 == 0) {
        return "oversized data"; /* Each node has its own limit, so another may have taken it. */
    }
    if (rival != NULL && memcmp(rival->hash, transaction->hash, 32) == 0) {
        return "already known";
    }
    if (transaction->nonce < chain_block(chain_height_at(node))->nonces[transaction->key]) {
        return "nonce too low";
    }
    if (fault_lasts(FAULT_not_permitted)) {
        return "Sender account not authorized to send transactions";
    }
    if (!free_network && fault_lasts(FAULT_no_funds)) {
        return "insufficient funds for gas * price + value";
    }
    if (fault_lasts_at(FAULT_pool_full, node)) {
        return "txpool is full";
    }
    if (rival != NULL && !outbids(transaction, rival)) {
        return "replacement transaction underpriced";
    }
    if (chain_node_keeps(node, transaction->batch, transaction->size)) {
        add(transaction);
        all[count - 1].batch = chain_keep(transaction->batch, transaction->size);
    }
    return NULL;
}

static void execute(eth_transaction *transaction) {
    uint64_t needed = pool_gas_needed(transaction->size);
    transaction->state = MINED;
    transaction->block = world.height;
    transaction->gas_used = needed < transaction->gas ? needed : transaction->gas;
    transaction->succeeded =
        transaction->batch != NULL && needed <= transaction->gas &&
        chain_commit(transaction->key, transaction->batch, transaction->size) == SIGMOTE_OK;
}

void pool_fill_block(void) {
    sim_block *block = chain_block(world.height);
    CHECK(world.height < MAX_HEIGHT);
    block_ids[world.height] = block->id;
    /* The producer may want more than the nodes advise. */
    uint64_t least_tip = world.happened[FAULT_tip_too_low] && !free_network ? ASKED_TIP + 4 : 0;
    for (unsigned key = 0; key <= world.newest_key; key++) {
        eth_transaction *next;
        while ((next = pooled(key, block->nonces[key])) != NULL && next->fee >= pool_base_fee() &&
               next->tip >= least_tip && !one_in(12)) {
            block->nonces[key]++;
            execute(next);
        }
    }
    for (; settled < count; settled++) {
        const eth_transaction *old = &all[settled];
        if (old->state == POOLED ||
            (old->state == MINED && old->block + KEPT_BLOCKS > world.height)) {
            break;
        }
    }
}

/* Another user of the key takes the next nonce, over ours, or queues behind ours. */
static void send_foreign(void) {
    eth_transaction foreign = {.key = world.newest_key};
    foreign.nonce = chain_block(world.height)->nonces[foreign.key];
    for (bool queues = one_in(2); queues && pooled(foreign.key, foreign.nonce) != NULL;) {
        foreign.nonce++;
    }
    foreign.fee = free_network ? 0 : 2 * pool_base_fee() + 2 * ASKED_TIP;
    foreign.tip = free_network ? 0 : 2 * ASKED_TIP;
    random_fill(&world.random, foreign.hash, sizeof foreign.hash);
    add(&foreign);
}

void pool_suffer(fault kind) {
    if (kind == FAULT_foreign_transaction) {
        send_foreign();
    }
    /* Forgetting only some leaves a nonce gap. */
    uint32_t odds = 1 + draw(2);
    for (size_t i = settled; i < count; i++) {
        eth_transaction *each = &all[i];
        if (kind == FAULT_reorganisation && each->state == MINED && each->block > world.height) {
            each->state = one_in(2) || pooled(each->key, each->nonce) != NULL ? GONE : POOLED;
        } else if (kind == FAULT_node_forgets && each->state == POOLED && one_in(odds)) {
            each->state = GONE;
        }
    }
}
