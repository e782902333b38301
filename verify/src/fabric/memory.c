#include "fabric/memory.h"
#include <stdlib.h>

/* Certificates differ in their last lines, which hold the CA's signature. */
enum { HASHED_TAIL = 96 };

static uint64_t mix(uint64_t hash, span key) {
    const uint64_t odd = 0x9e3779b97f4a7c15;
    size_t at = key.size > HASHED_TAIL ? key.size - HASHED_TAIL : 0;
    for (uint64_t word; at + sizeof word <= key.size; at += sizeof word) {
        memcpy(&word, key.data + at, sizeof word);
        hash = (hash ^ hash >> 32 ^ word) * odd;
    }
    for (; at < key.size; at++) {
        hash = (hash ^ key.data[at]) * odd;
    }
    return hash;
}

entry *sigmote_memory_find(memory *table, bool *is_new, span first, span second) {
    uint64_t hash = mix(mix(first.size, first), second);
    entry **bucket = &table->buckets[(hash >> 40) % MEMORY_BUCKETS];
    *is_new = false;
    for (entry *each = *bucket; each != NULL; each = each->next) {
        if (each->hash == hash && span_equals(first, (span){each->key, each->sizes[0]}) &&
            span_equals(second, (span){each->key + first.size, each->sizes[1]})) {
            return each;
        }
    }
    size_t size = sizeof(entry) + first.size + second.size;
    entry *added = calloc(1, size);
    if (added == NULL) {
        return NULL;
    }
    added->next = *bucket, added->hash = hash;
    added->sizes[0] = first.size, added->sizes[1] = second.size;
    if (first.size > 0) {
        memcpy(added->key, first.data, first.size);
    }
    if (second.size > 0) {
        memcpy(added->key + first.size, second.data, second.size);
    }
    table->bytes += size;
    *is_new = true;
    return *bucket = added;
}

void sigmote_memory_clear(memory *table) {
    for (size_t i = 0; i < MEMORY_BUCKETS && table->bytes > 0; i++) {
        while (table->buckets[i] != NULL) {
            entry *gone = table->buckets[i];
            table->buckets[i] = gone->next;
            table->bytes -= sizeof(entry) + gone->sizes[0] + gone->sizes[1];
            free(gone);
        }
    }
}
