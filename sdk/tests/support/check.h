/* What every C test shares: checks that stop the program, and a seeded generator. */
#ifndef SIGMOTE_TESTS_CHECK_H
#define SIGMOTE_TESTS_CHECK_H

#include <sigmote/status.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static inline void check_that(int holds, const char *what, const char *file, int line) {
    if (!holds) {
        (void)fprintf(stderr, "%s:%d: failed: %s\n", file, line, what);
        abort();
    }
}

static inline void check_status(sigmote_status got, sigmote_status want, const char *what,
                                const char *file, int line) {
    if (got != want) {
        (void)fprintf(stderr, "%s:%d: %s gave %s, not %s\n", file, line, what,
                      sigmote_status_name(got), sigmote_status_name(want));
        abort();
    }
}

#define CHECK(condition) check_that(!!(condition), #condition, __FILE__, __LINE__)
#define CHECK_STATUS(call, want) check_status((call), (want), #call, __FILE__, __LINE__)
#define CHECK_OK(call) CHECK_STATUS(call, SIGMOTE_OK)
#define CHECK_BYTES(got, want, size) CHECK(memcmp((got), (want), (size)) == 0)

/* SplitMix64: any seed is a good state. */
static inline uint64_t random_u64(uint64_t *state) {
    uint64_t z = (*state += 0x9e3779b97f4a7c15U);
    z = (z ^ (z >> 30)) * 0xbf58476d1ce4e5b9U;
    z = (z ^ (z >> 27)) * 0x94d049bb133111ebU;
    return z ^ (z >> 31);
}

static inline uint32_t random_below(uint64_t *state, uint32_t bound) {
    return (uint32_t)(((random_u64(state) >> 32) * bound) >> 32);
}

static inline void random_fill(uint64_t *state, uint8_t *out, size_t size) {
    for (size_t i = 0; i < size; i++) {
        out[i] = (uint8_t)random_u64(state);
    }
}

#endif
