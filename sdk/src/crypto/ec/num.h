/* Unsigned 256-bit numbers. Everything here runs in constant time. */
#ifndef SIGMOTE_CRYPTO_EC_NUM_H
#define SIGMOTE_CRYPTO_EC_NUM_H

#include "base/bytes.h"
#include "crypto/ec/limb.h"
#include <stdbool.h>

#if SIGMOTE_LIMB_BITS == 64
#define WORD(x) x
#else
#define WORD(x) (limb)(x), (limb)((uint64_t)(x) >> 32)
#endif

enum { LIMBS = 256 / LIMB_BITS };

typedef struct num {
    limb v[LIMBS]; /* Least significant first */
} num;

/* An initialiser from four 64-bit words, most significant first. */
#define NUM(a, b, c, d)                        \
    {                                          \
        {                                      \
            WORD(d), WORD(c), WORD(b), WORD(a) \
        }                                      \
    }

static inline limb num_bit(const num *a, unsigned index) {
    return a->v[index / LIMB_BITS] >> (index % LIMB_BITS) & 1;
}

/* Big-endian bytes. */
void sigmote_num_load(num *out, const uint8_t in[32]);
void sigmote_num_store(uint8_t out[32], const num *a);

/* Here and in all the curve code, an output may be one of the inputs unless a comment says not. */

/* a + (b & mask), and the carry. */
limb sigmote_num_add_if(num *out, const num *a, const num *b, limb mask);
/* a - b, and the borrow. */
limb sigmote_num_sub(num *out, const num *a, const num *b);
void sigmote_num_copy_if(num *out, const num *a, limb mask);
/* Shifts right by one, and `top_bit` comes in. */
void sigmote_num_halve(num *out, const num *a, limb top_bit);
void sigmote_num_mul(limb product[2 * LIMBS], const num *a, const num *b);

/* sum += factor a, and the limb that carries out. */
#if SIGMOTE_XTENSA
#define num_add_multiple sigmote_num_add_multiple
limb num_add_multiple(limb sum[LIMBS], const num *a, limb factor);
#else
static inline limb num_add_multiple(limb sum[LIMBS], const num *a, limb factor) {
    limb carry = 0;
    for (size_t j = 0; j < LIMBS; j++) {
        sum[j] = multiply_add(factor, a->v[j], sum[j], &carry);
    }
    return carry;
}
#endif

/* These return masks. */
limb sigmote_num_is_zero(const num *a);
limb sigmote_num_is_below(const num *a, const num *b);

#endif
