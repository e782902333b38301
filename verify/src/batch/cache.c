#ifndef _GNU_SOURCE
#define _GNU_SOURCE
#endif
#include "batch/cache.h"
#include <pthread.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <time.h>

/* Each width, and after how many signatures the one before it has cost as much more as it costs to
 * build. A wider one would save a few additions, but miss the CPU's caches at each of the rest. */
static const struct {
    unsigned width;
    uint64_t price;
} tiers[] = {{NARROWEST, 5}, {7, 128}, {10, 1024}, {13, 16384}};

enum { TIERS = sizeof tiers / sizeof *tiers, WAYS = 4, SETS = 8192, HUGE_PAGE = 2 << 20 };

typedef struct shared_table {
    point_table table; /* First, so that a pointer to either is one to both */
    size_t users;      /* Its key, while that keeps it, and each item that is being verified */
    size_t charge;     /* Against the cap */
} shared_table;

/* Times are counted in calls of `sigmote_cache_acquire`. */
typedef struct known_key {
    struct known_key *next_in_bucket, *newer, *older;
    uint64_t hash, last_used;
    uint64_t uses, since; /* Toward its next table */
    shared_table *table;  /* NULL only until the first is built */
    bool building;
    uint8_t key[65];
} known_key;

/* A key that has not earned a table. These have a fixed space of their own, so a flood of them
 * costs no memory and pushes out no table. */
typedef struct sighting {
    uint32_t fingerprint, uses;
    uint64_t since;
} sighting;

struct table_cache {
    pthread_mutex_t lock;
    pthread_cond_t built;
    size_t cap, bytes;
    unsigned builders; /* Threads that are building now */
    uint64_t seed, now, tables_built;
    known_key generator;
    known_key recency; /* The head of a ring: its `older` is the newest, its `newer` the oldest. */
    size_t bucket_mask;
    known_key **buckets;
    sighting sightings[SETS][WAYS];
};

static uint64_t mix(uint64_t value) {
    value = (value ^ value >> 32) * 0x9e3779b97f4a7c15U;
    return (value ^ value >> 29) * 0xbf58476d1ce4e5b9U;
}

/* Seeded, so that whoever picks the keys cannot aim them at one bucket. */
static uint64_t hash_of(const table_cache *cache, const uint8_t key[65]) {
    uint64_t x[4], hash = cache->seed + key[0] + (key[0] == 4 ? key[64] * 256U : 0);
    memcpy(x, key + 1, sizeof x);
    for (int i = 0; i < 4; i++) {
        hash = mix(hash ^ x[i]);
    }
    return hash ^ hash >> 32;
}

static known_key *find(const table_cache *cache, const uint8_t key[65], uint64_t hash) {
    known_key *k = cache->buckets[hash & cache->bucket_mask];
    while (k != NULL && (k->hash != hash || memcmp(k->key, key, key_size(key)) != 0)) {
        k = k->next_in_bucket;
    }
    return k;
}

static void leave_ring(known_key *k) {
    k->newer->older = k->older;
    k->older->newer = k->newer;
}

static void enter_ring(table_cache *cache, known_key *k) {
    k->last_used = cache->now;
    k->newer = &cache->recency;
    k->older = cache->recency.older;
    k->older->newer = cache->recency.older = k;
}

/* The widest fills whole huge pages, since look-ups go all over it. */
static size_t size_of(unsigned width) {
    size_t bytes = table_bytes(width);
    return bytes < HUGE_PAGE / 2 ? bytes : (bytes + HUGE_PAGE - 1) / HUGE_PAGE * HUGE_PAGE;
}

static shared_table *new_table(unsigned width) {
    size_t bytes = size_of(width);
    shared_table *t = malloc(sizeof *t);
    record *entries = aligned_alloc(bytes < HUGE_PAGE ? CACHE_LINE : HUGE_PAGE, bytes);
    if (t == NULL || entries == NULL) {
        free(t);
        free(entries);
        return NULL;
    }
#ifdef MADV_HUGEPAGE
    if (bytes >= HUGE_PAGE) {
        (void)madvise(entries, bytes, MADV_HUGEPAGE);
    }
#endif
    *t = (shared_table){.table = {width, entries}, .users = 1};
    return t;
}

static void drop_table(table_cache *cache, shared_table *t) {
    if (t != NULL && --t->users == 0) {
        cache->bytes -= t->charge;
        free(t->table.entries);
        free(t);
    }
}

static void forget(table_cache *cache, known_key *k) {
    known_key **link = &cache->buckets[k->hash & cache->bucket_mask];
    while (*link != k) {
        link = &(*link)->next_in_bucket;
    }
    *link = k->next_in_bucket;
    leave_ring(k);
    drop_table(cache, k->table);
    free(k);
}

/* Counts a key that is not known, and makes it known once it has earned a table. */
static known_key *sight(table_cache *cache, const uint8_t key[65], uint64_t hash) {
    sighting *set = cache->sightings[hash % SETS], *s = NULL;
    uint32_t fingerprint = (uint32_t)(hash >> 32) | 1;
    for (int way = 0; way < WAYS; way++) {
        if (set[way].fingerprint == fingerprint || (s == NULL && set[way].uses == 0)) {
            s = &set[way];
        }
    }
    s = s ? s : &set[(mix(hash + cache->now) >> 32) % WAYS];
    if (s->fingerprint != fingerprint) {
        *s = (sighting){fingerprint, 0, cache->now};
    }
    known_key *k = ++s->uses < tiers[0].price ? NULL : malloc(sizeof *k);
    if (k != NULL) {
        known_key **bucket = &cache->buckets[hash & cache->bucket_mask];
        *k = (known_key){*bucket, .hash = hash, .uses = s->uses, .since = s->since};
        memcpy(k->key, key, key_size(key));
        enter_ring(cache, k);
        *bucket = k;
        *s = (sighting){0};
    }
    return k;
}

static known_key *count_use(table_cache *cache, const uint8_t key[65], uint64_t hash) {
    known_key *k = find(cache, key, hash);
    if (k == NULL) {
        return cache->cap < size_of(NARROWEST) ? NULL : sight(cache, key, hash);
    }
    if (k->last_used != cache->now) {
        leave_ring(k);
        enter_ring(cache, k);
    }
    k->uses++;
    return k;
}

/* The width to build now, or 0. But for the narrowest, none may take over an eighth of the cap. */
static unsigned width_due(const table_cache *cache, const known_key *k) {
    unsigned width = 0;
    for (int i = 0; i < TIERS && k->uses >= tiers[i].price; i++) {
        width = i == 0 || size_of(tiers[i].width) <= cache->cap / 8 ? tiers[i].width : width;
    }
    return k->building || (k->table && k->table->table.width >= width) ? 0 : width;
}

/* Drops only keys that were idle all the while that this one earned its table. So when the busy
 * keys do not all fit, some keep their tables, rather than all rebuilding theirs by turns. The last
 * quarter of the cap is kept for first tables, which save by far the most for their size. */
static bool make_room(table_cache *cache, const known_key *k, unsigned width) {
    size_t limit = width == NARROWEST ? cache->cap : cache->cap / 4 * 3;
    for (known_key *oldest = cache->recency.newer; cache->bytes + size_of(width) > limit;) {
        if (oldest == &cache->recency || oldest->last_used >= k->since || oldest->building) {
            return false;
        }
        known_key *next = oldest->newer;
        forget(cache, oldest);
        oldest = next;
    }
    return true;
}

/* Unlocks while it builds. It may forget the key. */
static void build_if_due(table_cache *cache, known_key *k, const table_builder *builder,
                         bool widen) {
    unsigned width = width_due(cache, k);
    if (width == 0 || (k->table != NULL && !widen)) {
        return;
    }
    k->building = true;
    shared_table *t = make_room(cache, k, width) ? new_table(width) : NULL;
    bool built = false;
    if (t != NULL) {
        cache->bytes += t->charge = size_of(width);
        cache->builders++;
        pthread_mutex_unlock(&cache->lock);
        built = builder->build(builder->context, &t->table, k->key);
        pthread_mutex_lock(&cache->lock);
        cache->builders--;
        pthread_cond_broadcast(&cache->built);
    }
    k->building = false;
    k->since = cache->now;
    drop_table(cache, built ? k->table : t);
    if (built) {
        k->table = t;
        cache->tables_built++;
    } else if (k == &cache->generator || k->table != NULL) {
        k->uses = 0;
    } else {
        forget(cache, k);
    }
}

static bool awaits_first_table(const known_key *k) {
    return k != NULL && k->building && k->table == NULL;
}

static void build_all_due(table_cache *cache, known_key **keys, const sigmote_verify_item *items,
                          const uint64_t *hashes, size_t count, const table_builder *builder,
                          bool widen) {
    /* The generator's is the largest, so it starts first. */
    build_if_due(cache, &cache->generator, builder, widen);
    /* Other threads may forget a key whenever the lock is open, so each loop finds it anew. */
    for (size_t i = 0; i < count; i++) {
        known_key *k = find(cache, items[i].public_key, hashes[i]);
        if (k != NULL) {
            build_if_due(cache, k, builder, widen);
        }
    }
    /* Waiting for a first table that another thread is building is quicker than doing without. */
    for (size_t i = 0; i < count; i++) {
        while (awaits_first_table(find(cache, items[i].public_key, hashes[i]))) {
            pthread_cond_wait(&cache->built, &cache->lock);
        }
    }
    for (size_t i = 0; i < count; i++) {
        keys[i] = find(cache, items[i].public_key, hashes[i]);
    }
}

void sigmote_cache_acquire(table_cache *cache, const point_table **tables,
                           const sigmote_verify_item *items, size_t count,
                           const table_builder *builder, bool late) {
    uint64_t hashes[CHUNK];
    known_key *keys[CHUNK + 1];
    for (size_t i = 0; i < count; i++) {
        hashes[i] = hash_of(cache, items[i].public_key);
    }
    pthread_mutex_lock(&cache->lock);
    cache->now++;
    cache->generator.uses += count;
    bool any_due = width_due(cache, &cache->generator) != 0;
    for (size_t i = 0; i < count; i++) {
        keys[i] = count_use(cache, items[i].public_key, hashes[i]);
        any_due |= keys[i] != NULL && (keys[i]->table == NULL || width_due(cache, keys[i]) != 0);
    }
    if (any_due) {
        build_all_due(cache, keys, items, hashes, count, builder, !late || cache->builders > 0);
    }
    keys[count] = &cache->generator;
    for (size_t i = 0; i <= count; i++) {
        shared_table *t = keys[i] ? keys[i]->table : NULL;
        tables[i] = t ? &t->table : NULL;
        if (t != NULL) {
            t->users++;
        }
    }
    pthread_mutex_unlock(&cache->lock);
}

void sigmote_cache_release(table_cache *cache, const point_table *const *tables, size_t count) {
    pthread_mutex_lock(&cache->lock);
    for (size_t i = 0; i <= count; i++) {
        drop_table(cache, (shared_table *)tables[i]);
    }
    pthread_mutex_unlock(&cache->lock);
}

void sigmote_cache_report(table_cache *cache, sigmote_verifier_stats *stats) {
    pthread_mutex_lock(&cache->lock);
    stats->tables_built = cache->tables_built;
    stats->cache_bytes = cache->bytes;
    pthread_mutex_unlock(&cache->lock);
}

table_cache *sigmote_cache_new(size_t cap, const uint8_t generator[65],
                               const table_builder *builder) {
    table_cache *cache = calloc(1, sizeof *cache);
    if (cache == NULL) {
        return NULL;
    }
    struct timespec time = {0};
    (void)clock_gettime(CLOCK_REALTIME, &time);
    cache->seed = mix(mix((uintptr_t)cache) + (uint64_t)time.tv_nsec);
    cache->cap = cap;
    cache->recency.newer = cache->recency.older = &cache->recency;
    pthread_mutex_init(&cache->lock, NULL);
    pthread_cond_init(&cache->built, NULL);
    while (cache->bucket_mask + 1 < cap / size_of(NARROWEST) && cache->bucket_mask < 1 << 20) {
        cache->bucket_mask = 2 * cache->bucket_mask + 1;
    }
    cache->buckets = (known_key **)calloc(cache->bucket_mask + 1, sizeof *cache->buckets);
    memcpy(cache->generator.key, generator, 65);
    cache->generator.table = new_table(NARROWEST);
    if (cache->buckets == NULL || cache->generator.table == NULL ||
        !builder->build(builder->context, &cache->generator.table->table, generator)) {
        sigmote_cache_free(cache);
        return NULL;
    }
    return cache;
}

void sigmote_cache_free(table_cache *cache) {
    if (cache == NULL) {
        return;
    }
    for (known_key *k = cache->recency.newer, *next; k != &cache->recency; k = next) {
        next = k->newer;
        drop_table(cache, k->table);
        free(k);
    }
    drop_table(cache, cache->generator.table);
    pthread_cond_destroy(&cache->built);
    pthread_mutex_destroy(&cache->lock);
    free((void *)cache->buckets);
    free(cache);
}
