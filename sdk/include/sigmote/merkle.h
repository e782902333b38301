/* Root batches: the ledger gets the Merkle root of the rows, and a relay keeps the rows themselves.
 * See docs/reference/formats/relay.md. */
#ifndef SIGMOTE_MERKLE_H
#define SIGMOTE_MERKLE_H

#include <sigmote/client.h>
#include <sigmote/text.h>

#ifdef __cplusplus
extern "C" {
#endif

#define SIGMOTE_ROOT_BATCH_SIZE 86
/* A batch of more gives SIGMOTE_ERR_LIMIT, so a client with a buffer over 64 KB sets `max_rows`. */
#define SIGMOTE_MERKLE_MAX_ROWS 65535
/* No row takes more bytes when it is coded alone. */
#define SIGMOTE_MERKLE_MAX_LEAF 36864
/* A body with this flag ends in a seed, from which each leaf has a salt of the same size. */
#define SIGMOTE_BODY_SALTED 4
#define SIGMOTE_MERKLE_SALT_SIZE 16

/* The root of a batch of kind SIGMOTE_BATCH_ROWS, without salt. `values` is working space, one for
 * each channel. */
sigmote_status sigmote_merkle_root(uint8_t out[32], sigmote_value *values, size_t capacity,
                                   const uint8_t *batch, size_t size);

typedef struct sigmote_merkle {
    sigmote_wrapper wrapper; /* For the configuration of a client whose link is a relay's. */
    /* Private */
    sigmote_value *values;
    size_t capacity;
    sigmote_word *words;
    size_t word_count;
    sigmote_key *key;
    bool has_secret;
    uint8_t secret[32];
} sigmote_merkle;

/* `values` may be the client's own. Leaves are salted, so that a proof of some rows does not let
 * their neighbours be guessed. The salt comes from a signature that the link's key makes before the
 * first batch, and that never leaves the device. */
void sigmote_merkle_init(sigmote_merkle *merkle, sigmote_value *values, size_t capacity);

/* Spares that signature: the salt comes from this secret, which may be the device's private key. */
void sigmote_merkle_set_secret(sigmote_merkle *merkle, const uint8_t secret[32]);

/* For rows with words. `space` may be the outbox's own, and must be no smaller. */
void sigmote_merkle_allow_text(sigmote_merkle *merkle, const sigmote_text_space *space);

/* The root of a batch of either kind, without salt, once text is allowed. */
sigmote_status sigmote_merkle_text_root(uint8_t out[32], const sigmote_merkle *merkle,
                                        const uint8_t *batch, size_t size);

/* Writes the leaves of the next rows, up to `*count` and while `out` has room for the largest. Sets
 * `*count`, and in `ends` where each ends, also when the answer is SIGMOTE_END after the last. */
sigmote_status sigmote_merkle_leaves(sigmote_batch_reader *reader, sigmote_text_coder *coder,
                                     sigmote_sink *out, uint32_t *ends, size_t *count);

#ifdef __cplusplus
}
#endif
#endif
