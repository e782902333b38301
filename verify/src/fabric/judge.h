/* What the steps from signatures to verdicts share. */
#ifndef SIGMOTE_FABRIC_JUDGE_H
#define SIGMOTE_FABRIC_JUDGE_H

#include "fabric/policy.h"
#include "fabric/run.h"
#include "fabric/state.h"

struct sigmote_block_judge {
    const sigmote_block_rules *rules;
    sigmote_verifier *verifier;
    memory members, families, scopes, key_policies;
};

/* The judge at work on one block. */
typedef struct hearing {
    sigmote_block_judge *judge;
    sigmote_block_state *state;
    const sigmote_block_run *run;
} hearing;

typedef struct known_scope {
    sigmote_block_policy policy;
    key_space space;
} known_scope;

const known_scope *sigmote_judge_scope(const hearing *h, const sigmote_block_scope *scope);

/* Walks the keys that a scope writes, and then those whose metadata it writes. */
typedef struct write_walk {
    const sigmote_block_scope *scope;
    span rest;
    bool in_metadata;
    span bytes; /* Of the write in hand */
    wire_message fields;
} write_walk;

static inline write_walk walk_writes(const sigmote_block_scope *scope) {
    return (write_walk){.scope = scope, .rest = scope->set};
}

bool sigmote_next_write(write_walk *walk);

/* The policies of its chaincodes, its collections and its keys. */
void sigmote_check_endorsements(const hearing *h, sigmote_block_transaction *tx);

/* For a transaction that is valid or unchecked so far: checks its reads, and applies its writes. */
void sigmote_commit(const hearing *h, sigmote_block_transaction *tx, uint32_t place);

static inline sigmote_block_verdict worse(sigmote_block_verdict a, sigmote_block_verdict b) {
    return a < b ? a : b;
}

static inline sigmote_block_verdict standing(const sigmote_block_transaction *tx) {
    return tx->code == SIGMOTE_TX_VALID       ? SIGMOTE_BLOCK_MET
           : tx->code == SIGMOTE_TX_UNCHECKED ? SIGMOTE_BLOCK_UNSURE
                                              : SIGMOTE_BLOCK_UNMET;
}

/* The first doubt is the one that is told. */
static inline void doubt(sigmote_block_transaction *tx, const char *why) {
    if (tx->code == SIGMOTE_TX_VALID) {
        settle(tx, SIGMOTE_TX_UNCHECKED, why);
    }
}

static inline void refuse(sigmote_block_transaction *tx, sigmote_tx_code code, const char *why) {
    tx->is_in_doubt |= tx->code == SIGMOTE_TX_UNCHECKED;
    tx->culprit = NULL, tx->blames_creator = false;
    settle(tx, code, why);
}

#endif
