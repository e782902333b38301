/* A channel over chain.c: endorsing, ordering and validating, without the wire. */
#ifndef SIGMOTE_TESTS_SIM_FABRIC_CHANNEL_H
#define SIGMOTE_TESTS_SIM_FABRIC_CHANNEL_H

#include "sim/sim.h"
#include <sigmote/fabric.h>

/* What an endorser signs: which proposal it ran, and the version of what that read. */
typedef struct channel_outcome {
    char id[SIGMOTE_FABRIC_ID_LENGTH];
    uint64_t version;
} channel_outcome;

typedef struct channel_transaction {
    channel_outcome outcome;
    unsigned key;
    const uint8_t *batch;
    size_t size;
    uint64_t block; /* 0 until it is in one */
    uint32_t validation;
    unsigned orderer;
    bool dropped, invented; /* An invented one is known only to the node that lies. */
} channel_transaction;

void channel_reset(void);
void channel_fill_block(void);
void channel_suffer(fault kind);

/* Runs `submit` at that peer. NULL, or the peer's words for its refusal. */
const char *channel_endorse(channel_transaction *transaction, unsigned peer);

/* A status of Broadcast's. */
unsigned channel_order(const channel_transaction *transaction, unsigned orderer);

/* The next transaction that the peer has in a block, from `*index` on; else NULL. */
const channel_transaction *channel_next(size_t *index, unsigned peer);

#endif
