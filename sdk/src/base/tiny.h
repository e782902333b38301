/* The tiny profile does without 64-bit division and memmove, which take 1,100 bytes of library. */
#ifndef SIGMOTE_BASE_TINY_H
#define SIGMOTE_BASE_TINY_H

#include "base/config.h"
#include <stdint.h>
#include <string.h>

/* A bit at a time. `divisor` is from 1 to 2^31. */
uint64_t sigmote_divide_slowly(uint64_t number, uint32_t divisor);
void *sigmote_move_slowly(void *to, const void *from, size_t size);

static inline uint64_t divide(uint64_t number, uint32_t divisor) {
    return SIGMOTE_TINY_OR(sigmote_divide_slowly(number, divisor), number / divisor);
}

/* Rounds towards zero, as `/` does. */
static inline int64_t divide_signed(int64_t number, uint32_t divisor) {
    uint64_t size = divide(number < 0 ? 0 - (uint64_t)number : (uint64_t)number, divisor);
    return (int64_t)(number < 0 ? 0 - size : size);
}

static inline void move_bytes(void *to, const void *from, size_t size) {
    SIGMOTE_TINY_OR(sigmote_move_slowly, memmove)(to, from, size);
}

#endif
