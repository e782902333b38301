/* Unsigned 256-bit numbers. Everything here runs in constant time. */
#ifndef SIGMOTE_CRYPTO_EC_NUM_H
#define SIGMOTE_CRYPTO_EC_NUM_H

#include "base/bytes.h"
#include "base/config.h"
#include <stdbool.h>

/* Tests set 32 on a 64-bit host, to run the code that a microcontroller runs. */
#ifndef SIGMOTE_LIMB_BITS
#ifdef __SIZEOF_INT128__
#define SIGMOTE_LIMB_BITS 64
#else
#define SIGMOTE_LIMB_BITS 32
#endif
#endif

#if SIGMOTE_LIMB_BITS == 64
typedef uint64_t limb;
typedef int64_t signed_limb;
__extension__ typedef unsigned __int128 wide;
__extension__ typedef __int128 signed_wide;
#define WORD(x) x
#else
typedef uint32_t limb;
typedef int32_t signed_limb;
typedef uint64_t wide;
typedef int64_t signed_wide;
#define WORD(x) (limb)(x), (limb)((uint64_t)(x) >> 32)
#endif

enum { LIMB_BITS = SIGMOTE_LIMB_BITS, LIMBS = 256 / LIMB_BITS };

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

/* A mask is a limb of all ones or all zeros. This hides which from the compiler, which might
 * otherwise turn its use into a branch. */
static inline limb mask_of(limb bit) {
    limb mask = 0 - bit;
#ifdef __GNUC__
    __asm__("" : "+r"(mask));
#endif
    return mask;
}

static inline limb mask_if_zero(limb value) {
    return mask_of((~value & (value - 1)) >> (LIMB_BITS - 1));
}

/* Returns the low limb of a b + c + *carry, which cannot overflow, and leaves the high one. */
static inline limb multiply_add(limb a, limb b, limb c, limb *carry) {
#if SIGMOTE_ARM
    __asm__("umaal %0, %1, %2, %3" : "+r"(c), "+r"(*carry) : "r"(a), "r"(b));
    return c;
#else
    wide sum = (wide)a * b + c + *carry;
    *carry = (limb)(sum >> LIMB_BITS);
    return (limb)sum;
#endif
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

/* These return masks. */
limb sigmote_num_is_zero(const num *a);
limb sigmote_num_is_below(const num *a, const num *b);

#endif
