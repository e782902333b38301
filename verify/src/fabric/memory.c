#include "fabric/memory.h"
#include <stdlib.h>
#include <time.h>

enum { SLAB_BYTES = 64 << 10, FIRST_BUCKETS = 256, WORD = sizeof(uint64_t) };

/* Its value follows it, and then its pair. */
typedef struct entry {
    uint64_t hash;
    struct entry *next;
    uint32_t sizes[2];
} entry;

typedef struct slab {
    struct slab *older;
    size_t used, size;
    uint64_t words[];
} slab;

static uint64_t stir(uint64_t hash, uint64_t word) {
    hash = (hash ^ word) * 0x9e3779b97f4a7c15;
    hash = (hash ^ hash >> 32) * 0xbf58476d1ce4e5b9;
    return hash ^ hash >> 29;
}

static uint64_t absorb(uint64_t hash, span key, size_t tail) {
    size_t at = key.size > tail ? key.size - tail : 0;
    uint64_t word;
    for (; at + WORD <= key.size; at += WORD) {
        memcpy(&word, key.data + at, WORD);
        hash = stir(hash, word);
    }
    for (word = key.size; at < key.size; at++) {
        word = word << 8 | key.data[at];
    }
    return stir(hash, word);
}

void sigmote_memory_init(memory *table, size_t value_size, size_t hashed_tail) {
    /* Seeded, so that whoever picks the keys cannot aim them at one bucket. */
    uint64_t seed = stir(stir((uintptr_t)table, (uint64_t)time(NULL)), (uint64_t)clock());
    *table = (memory){.value_size = value_size, .hashed_tail = hashed_tail, .seed = seed};
}

static bool spread(memory *table) {
    size_t count = table->bucket_count > 0 ? 4 * table->bucket_count : FIRST_BUCKETS;
    entry **buckets = (entry **)calloc(count, sizeof(entry *));
    if (buckets == NULL) {
        return false;
    }
    for (size_t i = 0; i < table->bucket_count; i++) {
        for (entry *each = table->buckets[i], *next; each != NULL; each = next) {
            next = each->next;
            each->next = buckets[each->hash & (count - 1)];
            buckets[each->hash & (count - 1)] = each;
        }
    }
    free((void *)table->buckets);
    table->bytes += (count - table->bucket_count) * sizeof(entry *);
    table->buckets = buckets, table->bucket_count = count;
    return true;
}

static entry *allocate(memory *table, size_t size) {
    size = (size + WORD - 1) / WORD * WORD;
    if (table->slab == NULL || size > table->slab->size - table->slab->used) {
        size_t room = size > SLAB_BYTES ? size : SLAB_BYTES;
        slab *added = calloc(1, sizeof *added + room);
        if (added == NULL) {
            return NULL;
        }
        added->older = table->slab, added->size = room;
        table->slab = added, table->bytes += room;
    }
    table->slab->used += size;
    return (entry *)(table->slab->words + (table->slab->used - size) / WORD);
}

span sigmote_memory_key(const memory *table, const void *value) {
    const entry *own = (const entry *)value - 1;
    return (span){(const uint8_t *)value + table->value_size,
                  (size_t)own->sizes[0] + own->sizes[1]};
}

uint64_t sigmote_memory_hash(const void *value) {
    return ((const entry *)value - 1)->hash;
}

void *sigmote_memory_find(memory *table, bool *is_new, span first, span second) {
    *is_new = false;
    if (table->count == table->bucket_count && !spread(table)) {
        return NULL;
    }
    uint64_t hash =
        absorb(absorb(table->seed, first, table->hashed_tail), second, table->hashed_tail);
    entry **bucket = &table->buckets[hash & (table->bucket_count - 1)];
    for (entry *each = *bucket; each != NULL; each = each->next) {
        const uint8_t *key = (const uint8_t *)(each + 1) + table->value_size;
        if (each->hash == hash && span_equals(first, (span){key, each->sizes[0]}) &&
            span_equals(second, (span){key + first.size, each->sizes[1]})) {
            return each + 1;
        }
    }
    entry *added = allocate(table, sizeof *added + table->value_size + first.size + second.size);
    if (added == NULL) {
        return NULL;
    }
    *added = (entry){hash, *bucket, {(uint32_t)first.size, (uint32_t)second.size}};
    span_copy(span_copy((uint8_t *)(added + 1) + table->value_size, first), second);
    *bucket = added, *is_new = true;
    table->count++;
    return added + 1;
}

void sigmote_memory_clear(memory *table) {
    while (table->slab != NULL) {
        slab *gone = table->slab;
        table->slab = gone->older;
        free(gone);
    }
    free((void *)table->buckets);
    table->buckets = NULL;
    table->bytes = table->count = table->bucket_count = 0;
}
