/* Words that hold secrets, on compilers that would rather branch. */
#ifndef SIGMOTE_BASE_SECRET_H
#define SIGMOTE_BASE_SECRET_H

#include "base/config.h"
#include <stdint.h>

/* Makes the compiler forget what it knows of a variable that fits a register. It then cannot turn a
 * mask into a branch, nor narrow products into a long one. */
#ifdef __GNUC__
#define CONCEAL(type, variable) __asm__("" : "+r"(variable))
#else
#define CONCEAL(type, variable) ((variable) = *(volatile type *)&(variable))
#endif

/* All ones if the top bit of `word` is set, and otherwise zero. */
static inline uint32_t mask_of_top_bit(uint32_t word) {
    uint32_t mask = 0 - (word >> 31);
    CONCEAL(uint32_t, mask);
    return mask;
}

/* All ones if a < b, where both are below 2^31. */
static inline uint32_t mask_if_below(uint32_t a, uint32_t b) {
    uint32_t difference = a - b;
#ifdef __x86_64__ /* There loops over this become vector code, which Valgrind checks. */
    return 0 - (difference >> 31);
#else
    CONCEAL(uint32_t, difference); /* Or the whole would be taken for a comparison. */
    return mask_of_top_bit(difference);
#endif
}

/* The carry out of `sum`, which is a + b and perhaps a carry in. A processor without a carry flag
 * would find it by a comparison, which may be a branch. */
static inline uint32_t carry_of(uint32_t sum, uint32_t a, uint32_t b) {
    CONCEAL(uint32_t, sum);
    uint32_t carry = (((a ^ b) & ~sum) | (a & b)) >> 31;
    CONCEAL(uint32_t, carry);
    return carry;
}

#if SIGMOTE_LONG_MULTIPLY
#define secret_add64(a, b) ((a) + (b))
#else
static inline uint64_t secret_add64(uint64_t a, uint64_t b) {
    uint32_t low = (uint32_t)a + (uint32_t)b;
    uint32_t high = (uint32_t)(a >> 32) + (uint32_t)(b >> 32);
    return (uint64_t)(high + carry_of(low, (uint32_t)a, (uint32_t)b)) << 32 | low;
}
#endif

#endif
