/* Callers and helpers that share one verifier, whose cache is too small for their keys. */
#include "items.h"
#include <pthread.h>
#include <sys/wait.h>
#include <unistd.h>

enum { CALLERS = 4, CALLS = 6, KEYS = 24, MOST = 160 };

static sigmote_verifier *verifier;
static sigmote_verify_item samples[KEYS];

/* Half are cheap, with an s of zero: they count toward tables like any other. */
static void call_once(uint64_t *seed) {
    sigmote_verify_item items[MOST];
    uint8_t verdicts[MOST], expected[MOST];
    uint32_t count = 1 + random_below(seed, MOST), first_key = random_below(seed, KEYS - 3);
    for (uint32_t i = 0; i < count; i++) {
        uint32_t kind = random_below(seed, 8);
        items[i] = samples[first_key + random_below(seed, 4)];
        items[i].digest[0] ^= kind == 3;
        memset(items[i].signature + 32, 0, kind > 3 ? 32 : 0);
        expected[i] = kind < 3;
    }
    sigmote_verify_batch(verifier, verdicts, items, count);
    CHECK_BYTES(verdicts, expected, count);
}

static void *call_often(void *seed) {
    for (int i = 0; i < CALLS; i++) {
        call_once(seed);
        CHECK(sigmote_verifier_stats_of(verifier).cache_bytes <= 8 << 15);
    }
    return NULL;
}

/* The child has none of the helpers, and must neither wait for them nor join them. */
static void test_fork(uint64_t seed) {
    int status;
    pid_t child = fork();
    CHECK(child >= 0);
    if (child == 0) {
        call_once(&seed);
        call_once(&seed);
        sigmote_verifier_free(verifier);
        _exit(0);
    }
    CHECK(waitpid(child, &status, 0) == child && status == 0);
}

int main(void) {
    pthread_t callers[CALLERS];
    uint64_t seeds[CALLERS];
    for (int i = 0; i < KEYS; i++) {
        samples[i] = item_of(i);
    }
    verifier = verifier_with(3, 8 << 15);
    for (int i = 0; i < CALLERS; i++) {
        seeds[i] = i;
        CHECK(pthread_create(&callers[i], NULL, call_often, &seeds[i]) == 0);
    }
    for (int i = 0; i < CALLERS; i++) {
        CHECK(pthread_join(callers[i], NULL) == 0);
    }
    CHECK(sigmote_verifier_stats_of(verifier).tables_built > 8);
    test_fork(CALLERS);
    sigmote_verifier_free(verifier);
    return 0;
}
