/* What a side gives the timer. */
#ifndef SIGMOTE_BENCH_HASHES_TIMER_H
#define SIGMOTE_BENCH_HASHES_TIMER_H

#include <stddef.h>
#include <stdint.h>

enum { MAX_BYTES = 1 << 16 }; /* Of an input, and of an output */

typedef struct operation {
    const char *name;
    void (*run)(uint8_t *out, const uint8_t *data, size_t size);
    size_t messages; /* How many one call handles */
} operation;

/* Ends with a null name. */
extern const operation operations[];

#endif
