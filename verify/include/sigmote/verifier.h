/* Many ECDSA signatures at once, with an exact verdict for each. For servers: it uses the heap and
 * threads, and runs in variable time, since nothing here is secret.
 *
 *     sigmote_verifier *verifier;
 *     sigmote_verifier_new(&verifier, SIGMOTE_P256, NULL);
 *     sigmote_verify_batch(verifier, verdicts, items, count);
 *     sigmote_verifier_free(verifier);
 */
#ifndef SIGMOTE_VERIFIER_H
#define SIGMOTE_VERIFIER_H

#include <sigmote/ecdsa.h>
#include <sigmote/hash_many.h>

#ifdef __cplusplus
extern "C" {
#endif

/* It remembers the keys that it sees, so keep one for as long as the program runs. Any number of
 * threads may use it at once. */
typedef struct sigmote_verifier sigmote_verifier;

typedef struct sigmote_verifier_options {
    sigmote_cpu cpu;    /* Clear bits to force a back end; 0 is the portable one. */
    unsigned threads;   /* The most that work on one call, the caller included */
    size_t cache_bytes; /* The cap on all tables, but for the generator's first 32 KiB */
} sigmote_verifier_options;

/* It holds no pointers, so Go and Python can fill an array of these as plain bytes. */
typedef struct sigmote_verify_item {
    uint8_t public_key[65]; /* SEC 1. After the 33 bytes of a compressed key, the rest is unread. */
    uint8_t digest[32];
    uint8_t signature[64]; /* r || s, big-endian */
} sigmote_verify_item;

typedef struct sigmote_verifier_stats {
    const char *backend;   /* "avx512-ifma", "avx512", "avx2", "neon" or "portable" */
    uint64_t signatures;   /* So far */
    uint64_t with_table;   /* Those of them whose key had a table */
    uint64_t exceptional;  /* Those that met a case the fast additions leave to the SDK */
    uint64_t tables_built; /* Those since dropped included */
    size_t cache_bytes;    /* What the tables take now */
} sigmote_verifier_stats;

/* This CPU, every core that the process may use, and 256 MiB. */
sigmote_verifier_options sigmote_verifier_defaults(void);

/* `options` may be NULL for the defaults. SIGMOTE_ERR_ARGUMENT for an unknown curve or no threads,
 * SIGMOTE_ERR_SPACE without memory. A back end that fails a short self-test gives way to the next;
 * SIGMOTE_ERR_UNSUPPORTED if all do. Tables are built, and threads started, only when they pay. */
sigmote_status sigmote_verifier_new(sigmote_verifier **out, sigmote_curve_id curve,
                                    const sigmote_verifier_options *options);

/* Takes NULL too. No call may be running. */
void sigmote_verifier_free(sigmote_verifier *verifier);

/* Sets each verdict to 1 where `sigmote_verify` would give SIGMOTE_OK, and to 0 elsewhere: so it
 * accepts a high `s`. It cannot fail; without memory it is only slower. */
void sigmote_verify_batch(sigmote_verifier *verifier, uint8_t *verdicts,
                          const sigmote_verify_item *items, size_t count);

/* The same, having first set each item's digest to the SHA-256 of its message. */
void sigmote_verify_messages(sigmote_verifier *verifier, uint8_t *verdicts,
                             sigmote_verify_item *items, const sigmote_hash_message *messages,
                             size_t count);

/* As `sigmote_verify_batch`, but a verdict is 1 only where `sigmote_recover` would give the item's
 * key with the item's recovery id. That is what Ethereum asks of a signature. */
void sigmote_verify_recoverable(sigmote_verifier *verifier, uint8_t *verdicts,
                                const sigmote_verify_item *items, const uint8_t *recovery_ids,
                                size_t count);

sigmote_curve_id sigmote_verifier_curve(const sigmote_verifier *verifier);
sigmote_verifier_stats sigmote_verifier_stats_of(sigmote_verifier *verifier);

#ifdef __cplusplus
}
#endif
#endif
