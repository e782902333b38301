/* Which keys have tables, and how wide. A table is built once the signatures that its key has
 * brought would have paid for it, so no pattern of keys can make building the larger cost. */
#ifndef SIGMOTE_VERIFY_CACHE_H
#define SIGMOTE_VERIFY_CACHE_H

#include "batch/backend.h"
#include <sigmote/verifier.h>

typedef struct table_cache table_cache;

/* Fills in a table's entries. False if the key is no point of the curve. */
typedef struct table_builder {
    bool (*build)(void *context, const point_table *table, const uint8_t key[65]);
    void *context;
} table_builder;

static inline size_t key_size(const uint8_t key[65]) {
    return key[0] == 4 ? 65 : 33;
}

/* Builds the generator's first table, which is outside the cap. NULL without memory. */
table_cache *sigmote_cache_new(size_t cap, const uint8_t generator[65],
                               const table_builder *builder);
void sigmote_cache_free(table_cache *cache);

/* Counts up to CHUNK items, builds the tables that are then due, and gives each item's table or
 * NULL, followed by the generator's. They stay until released, even if the cache drops them.
 * When `late`, other threads are about to run out of work and would wait while this one built. So
 * it leaves wider tables to a later call, unless one of them is building already. */
void sigmote_cache_acquire(table_cache *cache, const point_table **tables,
                           const sigmote_verify_item *items, size_t count,
                           const table_builder *builder, bool late);
void sigmote_cache_release(table_cache *cache, const point_table *const *tables, size_t count);

/* Sets `tables_built` and `cache_bytes`. */
void sigmote_cache_report(table_cache *cache, sigmote_verifier_stats *stats);

#endif
