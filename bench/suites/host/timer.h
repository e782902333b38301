/* The frame of each timed program: `PROGRAM OPERATION KEY DIGEST DATA`, the last three in hex.
 * It prints the microseconds of one call, from its best burst, and the result of call 0 in hex. */
#ifndef SIGMOTE_BENCH_HOST_TIMER_H
#define SIGMOTE_BENCH_HOST_TIMER_H

#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

enum { BURSTS = 10, CALLS = 50 };

typedef struct bytes {
    uint8_t data[512];
    size_t size;
} bytes;

typedef struct inputs {
    bytes key, digest;
    bytes data; /* Call data, or a signature with its recovery id */
} inputs;

/* Each call of a burst has another number, and another digest and signature with it, so that the
 * branch predictor cannot learn one verification by heart. */
typedef struct operation {
    const char *name;
    void (*call)(bytes *out, const inputs *in, uint8_t number);
} operation;

static inline void require(int holds) {
    if (!holds) {
        (void)fputs("an operation failed\n", stderr);
        exit(1);
    }
}

static inline void parse(bytes *out, const char *hex) {
    out->size = strlen(hex) / 2;
    require(out->size <= sizeof out->data);
    for (size_t i = 0; i < out->size; i++) {
        out->data[i] = (uint8_t)strtoul((char[]){hex[2 * i], hex[2 * i + 1], 0}, NULL, 16);
    }
}

static inline void vary(uint8_t digest[32], const inputs *in, uint8_t number) {
    memcpy(digest, in->digest.data, 32);
    digest[31] ^= number;
}

/* The signature that is given for call 0, and one that `sign` makes for each other call. */
static inline void gather(bytes signatures[CALLS], const inputs *in,
                          void (*sign)(bytes *out, const inputs *in, uint8_t number)) {
    signatures[0] = in->data;
    for (int number = 1; number < CALLS; number++) {
        sign(&signatures[number], in, (uint8_t)number);
    }
}

static inline double microseconds(void) {
    struct timespec now;
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
    return (double)now.tv_sec * 1e6 + (double)now.tv_nsec / 1e3;
}

/* `operations` ends with a zeroed one. `prepare` does what an application would do only once. */
static inline int run(int count, char **words, void (*prepare)(const inputs *in),
                      const operation *operations) {
    inputs in = {0};
    require(count == 5);
    parse(&in.key, words[2]);
    parse(&in.digest, words[3]);
    parse(&in.data, words[4]);
    while (operations->name != NULL && strcmp(operations->name, words[1]) != 0) {
        operations++;
    }
    require(operations->name != NULL);
    prepare(&in);

    bytes out = {0};
    double best = 1e9;
    for (int burst = 0; burst < BURSTS; burst++) {
        double start = microseconds();
        for (int number = CALLS - 1; number >= 0; number--) {
            operations->call(&out, &in, (uint8_t)number);
        }
        double each = (microseconds() - start) / CALLS;
        best = each < best ? each : best;
    }
    printf("%f ", best);
    for (size_t i = 0; i < out.size; i++) {
        printf("%02x", out.data[i]);
    }
    return 0;
}

#endif
