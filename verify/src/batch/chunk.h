/* Up to CHUNK signatures, on one thread. */
#ifndef SIGMOTE_VERIFY_CHUNK_H
#define SIGMOTE_VERIFY_CHUNK_H

#include "batch/cache.h"

/* A back end, prepared for a curve. */
typedef struct batch_engine {
    const batch_backend *backend;
    const sigmote_curve *curve;
    void *constants;
} batch_engine;

/* What one thread works in: up to 2 MB, of which a small chunk touches little. */
typedef struct worker {
    const batch_engine *engine;
    struct worker *next_spare;
    job jobs[CHUNK];
    record workspace[];
} worker;

typedef struct chunk_counts {
    size_t with_table, exceptional;
} chunk_counts;

/* NULL without memory. `free` it. */
worker *sigmote_worker_new(const batch_engine *engine);
table_builder sigmote_worker_builder(worker *w);

/* `tables` are as `sigmote_cache_acquire` gives them. `recovery_ids` may be NULL. */
chunk_counts sigmote_verify_chunk(worker *w, uint8_t *verdicts, const sigmote_verify_item *items,
                                  const uint8_t *recovery_ids, const point_table *const *tables,
                                  size_t count);

/* By the SDK, whose additions have no exceptions. `recovery_id` may be NULL. */
bool sigmote_verify_plainly(const sigmote_curve *curve, const sigmote_verify_item *item,
                            const uint8_t *recovery_id);

/* SIGMOTE_ERR_UNSUPPORTED unless the back end gets a few signatures right on each of its paths. */
sigmote_status sigmote_self_test(worker *w, const uint8_t generator[65]);

/* `sigmote_verifier_new` on the first of `backends` that the CPU has and that passes its self-test.
 * The list ends with NULL. */
sigmote_status sigmote_verifier_new_on(sigmote_verifier **out, sigmote_curve_id curve,
                                       const sigmote_verifier_options *options,
                                       const batch_backend *const *backends);

#endif
