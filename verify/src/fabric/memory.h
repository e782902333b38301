/* Values of one size, kept by a pair of byte strings. */
#ifndef SIGMOTE_FABRIC_MEMORY_H
#define SIGMOTE_FABRIC_MEMORY_H

#include "fabric/wire.h"

typedef struct memory {
    size_t value_size;
    size_t hashed_tail; /* Only so many bytes at the end of each string choose the bucket. */
    uint64_t seed;
    size_t bytes, count, bucket_count;
    struct entry **buckets;
    struct slab *slab;
} memory;

void sigmote_memory_init(memory *table, size_t value_size, size_t hashed_tail);

/* The value for this pair, made zeroed if there was none. It stays where it is until the table is
 * cleared. NULL without memory. */
void *sigmote_memory_find(memory *table, bool *is_new, span first, span second);

/* Of a value: its pair as one string, and a hash of it that outlasts a clearing. */
span sigmote_memory_key(const memory *table, const void *value);
uint64_t sigmote_memory_hash(const void *value);

void sigmote_memory_clear(memory *table);

#endif
