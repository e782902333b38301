/* What the rules have answered about identities and scopes, kept by their bytes. */
#ifndef SIGMOTE_FABRIC_MEMORY_H
#define SIGMOTE_FABRIC_MEMORY_H

#include "fabric/wire.h"

enum { MEMORY_BUCKETS = 1 << 14, KEPT_PRINCIPALS = 512 };

/* It stays where it is until its memory is cleared. */
typedef struct sigmote_block_entry {
    struct sigmote_block_entry *next;
    uint64_t hash;
    size_t sizes[2];
    union {
        sigmote_block_policy policy;
        struct {
            sigmote_block_signer signer;
            uint64_t asked[KEPT_PRINCIPALS / 64], is[KEPT_PRINCIPALS / 64];
        };
    };
    uint8_t key[];
} entry;

typedef struct memory {
    size_t bytes;
    entry *buckets[MEMORY_BUCKETS];
} memory;

/* The entry for this pair, made zeroed if there was none. NULL without memory. */
entry *sigmote_memory_find(memory *table, bool *is_new, span first, span second);
void sigmote_memory_clear(memory *table);

#endif
