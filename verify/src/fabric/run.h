/* What the readers of blocks and transactions share. */
#ifndef SIGMOTE_FABRIC_RUN_H
#define SIGMOTE_FABRIC_RUN_H

#include "fabric/wire.h"

typedef struct block_reader {
    sigmote_block_run *run;
    size_t parts, keys;
    sigmote_status status; /* Why an `add` gave NULL */
} block_reader;

/* Each appends a zeroed element, and may move those before it. */
sigmote_block *sigmote_run_add_block(block_reader *reader);
sigmote_block_transaction *sigmote_run_add_transaction(block_reader *reader);
sigmote_block_scope *sigmote_run_add_scope(block_reader *reader);
sigmote_block_signature *sigmote_run_add_signature(block_reader *reader, span identity, span der,
                                                   span head, span tail);

/* At least `size` bytes, with whatever contents; NULL without memory. */
void *sigmote_run_scratch(sigmote_block_run *run, size_t size);

/* SHA-256 of these parts together. */
void sigmote_digest_of(uint8_t out[32], const span *spans, size_t count);

/* Makes every check on `tx->envelope` that needs no hash, key or policy. */
void sigmote_transaction_read(block_reader *reader, sigmote_block_transaction *tx);

/* The id under which a peer indexes the transaction, valid or not; false if no valid one could have
 * that id. After `sigmote_block_run_hash`. */
bool sigmote_transaction_id(uint8_t out[32], const sigmote_block_transaction *tx);

static inline bool settle(sigmote_block_transaction *tx, sigmote_tx_code code, const char *why) {
    tx->code = code;
    tx->why = why;
    return false;
}

#endif
