/* Root batches: the ledger gets the Merkle root of the rows, and a relay keeps the rows themselves.
 * See docs/reference/formats/relay.md. */
#ifndef SIGMOTE_MERKLE_H
#define SIGMOTE_MERKLE_H

#include <sigmote/client.h>

#ifdef __cplusplus
extern "C" {
#endif

#define SIGMOTE_ROOT_BATCH_SIZE 86
/* A batch of more gives SIGMOTE_ERR_LIMIT, so a client with a buffer over 64 KB sets `max_rows`. */
#define SIGMOTE_MERKLE_MAX_ROWS 65535

/* The root of a batch of kind SIGMOTE_BATCH_ROWS. `values` is working space, one for each channel.
 */
sigmote_status sigmote_merkle_root(uint8_t out[32], sigmote_value *values, size_t capacity,
                                   const uint8_t *batch, size_t size);

typedef struct sigmote_merkle {
    sigmote_wrapper wrapper; /* For the configuration of a client whose link is a relay's. */
    /* Private */
    sigmote_value *values;
    size_t capacity;
} sigmote_merkle;

/* `values` may be the client's own. */
void sigmote_merkle_init(sigmote_merkle *merkle, sigmote_value *values, size_t capacity);

#ifdef __cplusplus
}
#endif
#endif
