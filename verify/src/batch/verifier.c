/* Chooses a back end, and cuts each call into chunks for the threads. */
#include "batch/chunk.h"
#include "batch/pool.h"
#include <pthread.h>
#include <stdlib.h>

enum {
    LEAST_SHARE = 32, /* Fewer signatures are done before another thread has woken. */
    LAST_SHARE = 64,  /* Small enough that the threads end a long call together */
    MOST_THREADS = 1024,
    MOST_SPARES = 64 /* Workers that are kept, beyond one for each thread */
};

struct sigmote_verifier {
    batch_engine engine;
    sigmote_verifier_options options;
    table_cache *cache;
    thread_pool *pool;
    pthread_mutex_t lock; /* For what follows */
    worker *spares;
    unsigned spare_count;
    sigmote_verifier_stats stats;
};

static worker *take_worker(sigmote_verifier *v) {
    pthread_mutex_lock(&v->lock);
    worker *w = v->spares;
    if (w != NULL) {
        v->spares = w->next_spare;
        v->spare_count--;
    }
    pthread_mutex_unlock(&v->lock);
    return w ? w : sigmote_worker_new(&v->engine);
}

static void return_worker(sigmote_verifier *v, worker *w, size_t signatures, chunk_counts counts) {
    pthread_mutex_lock(&v->lock);
    v->stats.signatures += signatures;
    v->stats.with_table += counts.with_table;
    v->stats.exceptional += counts.exceptional;
    if (w != NULL && v->spare_count < v->options.threads + MOST_SPARES) {
        w->next_spare = v->spares;
        v->spares = w;
        v->spare_count++;
        w = NULL;
    }
    pthread_mutex_unlock(&v->lock);
    free(w);
}

typedef struct call {
    sigmote_verifier *verifier;
    uint8_t *verdicts;
    const sigmote_verify_item *items;
    size_t count;
    sigmote_verify_item *to_hash; /* The same items, if there are messages */
    const sigmote_hash_message *messages;
    size_t chunks, share;        /* So many whole chunks come first, and the rest goes in shares. */
    const uint8_t *recovery_ids; /* Or NULL */
} call;

static void hash_messages(const call *c, size_t first, size_t count) {
    uint8_t digests[CHUNK * 32];
    sigmote_sha256_many(c->verifier->options.cpu, digests, c->messages + first, count);
    for (size_t i = 0; i < count; i++) {
        memcpy(c->to_hash[first + i].digest, digests + 32 * i, 32);
    }
}

static void run_share(void *context, size_t part) {
    const call *c = context;
    sigmote_verifier *v = c->verifier;
    size_t chunks = part < c->chunks ? part : c->chunks, most = part < c->chunks ? CHUNK : c->share;
    size_t first = chunks * CHUNK + (part - chunks) * c->share, left = c->count - first;
    size_t count = left < most ? left : most;
    const sigmote_verify_item *items = c->items + first;
    const uint8_t *ids = c->recovery_ids ? c->recovery_ids + first : NULL;
    if (c->to_hash != NULL) {
        hash_messages(c, first, count);
    }
    chunk_counts counts = {0};
    worker *w = take_worker(v);
    if (w != NULL) {
        const point_table *tables[CHUNK + 1];
        table_builder builder = sigmote_worker_builder(w);
        bool late = c->chunks > 0 && part >= c->chunks;
        sigmote_cache_acquire(v->cache, tables, items, count, &builder, late);
        counts = sigmote_verify_chunk(w, c->verdicts + first, items, ids, tables, count);
        sigmote_cache_release(v->cache, tables, count);
    } else {
        for (size_t i = 0; i < count; i++) {
            c->verdicts[first + i] =
                sigmote_verify_plainly(v->engine.curve, &items[i], ids ? &ids[i] : NULL);
        }
    }
    return_worker(v, w, count, counts);
}

static size_t divide_up(size_t a, size_t b) {
    return (a + b - 1) / b;
}

/* Equal shares of whole vectors, as large as may be, and the same number for each thread. In a long
 * call the threads drift apart, so it ends in small shares. */
static void run(call *c) {
    if (c->count == 0) {
        return;
    }
    size_t threads = c->verifier->options.threads;
    size_t parts = divide_up(c->count, CHUNK * threads) * threads;
    c->share = divide_up(c->count, parts * 8) * 8;
    c->share = c->share < LEAST_SHARE ? LEAST_SHARE : c->share;
    if (threads > 1 && parts > 2 * threads) {
        c->chunks = c->count / CHUNK - threads;
        c->share = LAST_SHARE;
    }
    parts = c->chunks + divide_up(c->count - c->chunks * CHUNK, c->share);
    sigmote_pool_run(c->verifier->pool, run_share, c, parts);
}

void sigmote_verify_batch(sigmote_verifier *verifier, uint8_t *verdicts,
                          const sigmote_verify_item *items, size_t count) {
    run(&(call){verifier, verdicts, items, count, NULL, NULL, 0, 0, NULL});
}

void sigmote_verify_recoverable(sigmote_verifier *verifier, uint8_t *verdicts,
                                const sigmote_verify_item *items, const uint8_t *recovery_ids,
                                size_t count) {
    run(&(call){verifier, verdicts, items, count, NULL, NULL, 0, 0, recovery_ids});
}

void sigmote_verify_messages(sigmote_verifier *verifier, uint8_t *verdicts,
                             sigmote_verify_item *items, const sigmote_hash_message *messages,
                             size_t count) {
    run(&(call){verifier, verdicts, items, count, items, messages, 0, 0, NULL});
}

sigmote_curve_id sigmote_verifier_curve(const sigmote_verifier *verifier) {
    return sigmote_curve_id_of(verifier->engine.curve);
}

sigmote_verifier_stats sigmote_verifier_stats_of(sigmote_verifier *verifier) {
    pthread_mutex_lock(&verifier->lock);
    sigmote_verifier_stats stats = verifier->stats;
    pthread_mutex_unlock(&verifier->lock);
    sigmote_cache_report(verifier->cache, &stats);
    return stats;
}

sigmote_verifier_options sigmote_verifier_defaults(void) {
    return (sigmote_verifier_options){sigmote_cpu_detect(), sigmote_core_count(), 256 << 20};
}

/* SIGMOTE_ERR_UNSUPPORTED if the back end fails its self-test. */
static sigmote_status start_on(sigmote_verifier *v, const batch_backend *backend) {
    free(v->engine.constants);
    v->engine.backend = backend;
    v->engine.constants =
        aligned_alloc(CACHE_LINE, divide_up(backend->constants_size, CACHE_LINE) * CACHE_LINE);
    worker *w = v->engine.constants ? sigmote_worker_new(&v->engine) : NULL;
    if (w == NULL) {
        return SIGMOTE_ERR_SPACE;
    }
    backend->prepare(v->engine.constants, v->engine.curve);

    sigmote_software_key one;
    (void)sigmote_software_key_init(&one, v->engine.curve, (const uint8_t[32]){[31] = 1});
    sigmote_status status = sigmote_self_test(w, one.key.public_key);
    if (status != SIGMOTE_OK) {
        free(w);
        return status;
    }
    table_builder builder = sigmote_worker_builder(w);
    v->cache = sigmote_cache_new(v->options.cache_bytes, one.key.public_key, &builder);
    v->pool = sigmote_pool_new(v->options.threads - 1);
    v->stats.backend = backend->name;
    return_worker(v, w, 0, (chunk_counts){0});
    return v->cache && v->pool ? SIGMOTE_OK : SIGMOTE_ERR_SPACE;
}

sigmote_status sigmote_verifier_new_on(sigmote_verifier **out, sigmote_curve_id curve,
                                       const sigmote_verifier_options *options,
                                       const batch_backend *const *backends) {
    *out = NULL;
    if ((curve != SIGMOTE_P256 && curve != SIGMOTE_SECP256K1) ||
        (options != NULL && options->threads == 0)) {
        return SIGMOTE_ERR_ARGUMENT;
    }
    sigmote_verifier *v = calloc(1, sizeof *v);
    if (v == NULL) {
        return SIGMOTE_ERR_SPACE;
    }
    pthread_mutex_init(&v->lock, NULL);
    v->options = options ? *options : sigmote_verifier_defaults();
    v->options.cpu &= sigmote_cpu_detect();
    v->options.threads = v->options.threads < MOST_THREADS ? v->options.threads : MOST_THREADS;
    v->engine.curve = sigmote_curve_on(curve == SIGMOTE_P256 ? sigmote_p256() : sigmote_secp256k1(),
                                       v->options.cpu);
    sigmote_status status = SIGMOTE_ERR_UNSUPPORTED;
    for (; *backends != NULL && status == SIGMOTE_ERR_UNSUPPORTED; backends++) {
        if (((*backends)->needs & ~v->options.cpu) == 0) {
            status = start_on(v, *backends);
        }
    }
    if (status != SIGMOTE_OK) {
        sigmote_verifier_free(v);
        return status;
    }
    *out = v;
    return SIGMOTE_OK;
}

sigmote_status sigmote_verifier_new(sigmote_verifier **out, sigmote_curve_id curve,
                                    const sigmote_verifier_options *options) {
    static const batch_backend *const backends[] = {
#if SIGMOTE_VERIFY_X86_64
        &sigmote_verify_ifma, &sigmote_verify_avx512, &sigmote_verify_avx2,
#elif SIGMOTE_AARCH64
        &sigmote_verify_neon,
#endif
        &sigmote_verify_portable, NULL};
    return sigmote_verifier_new_on(out, curve, options, backends);
}

void sigmote_verifier_free(sigmote_verifier *verifier) {
    if (verifier == NULL) {
        return;
    }
    sigmote_pool_free(verifier->pool);
    sigmote_cache_free(verifier->cache);
    for (worker *w = verifier->spares, *next; w != NULL; w = next) {
        next = w->next_spare;
        free(w);
    }
    pthread_mutex_destroy(&verifier->lock);
    free(verifier->engine.constants);
    free(verifier);
}
