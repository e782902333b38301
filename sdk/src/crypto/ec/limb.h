/* Arithmetic on single limbs, in constant time. The curve code multiplies secrets, and carries from
 * one limb to the next, only through these. base/config.h says what the processor is trusted with.
 */
#ifndef SIGMOTE_CRYPTO_EC_LIMB_H
#define SIGMOTE_CRYPTO_EC_LIMB_H

#include "base/secret.h"

/* Tests set 32 on a 64-bit host, to run the code that a microcontroller runs. */
#ifndef SIGMOTE_LIMB_BITS
#if defined(__SIZEOF_INT128__) && SIGMOTE_LONG_MULTIPLY
#define SIGMOTE_LIMB_BITS 64
#else
#define SIGMOTE_LIMB_BITS 32
#endif
#endif

#if SIGMOTE_LIMB_BITS == 64
typedef uint64_t limb;
typedef int64_t signed_limb;
#else
typedef uint32_t limb;
typedef int32_t signed_limb;
#endif

/* Whether the back end is one of those in leaves.h. */
#define SIGMOTE_EC_AARCH64 (SIGMOTE_AARCH64 && SIGMOTE_LIMB_BITS == 64)
#define SIGMOTE_EC_LEAVES (SIGMOTE_ARMV6M || SIGMOTE_XTENSA || SIGMOTE_EC_AARCH64)

enum { LIMB_BITS = SIGMOTE_LIMB_BITS };

/* A mask is a limb of all ones or all zeros. */
static inline limb mask_of(limb bit) {
    limb mask = 0 - bit;
    CONCEAL(limb, mask);
    return mask;
}

static inline limb mask_if_zero(limb value) {
    limb less = value - 1;
    CONCEAL(limb, less); /* Or the whole would be taken for a comparison. */
    return mask_of((~value & less) >> (LIMB_BITS - 1));
}

static inline limb mask_if_negative(signed_limb value) {
    return mask_of((limb)value >> (LIMB_BITS - 1));
}

/* Each of the two files below has these:
 *
 *   multiply_low(a, b)              the low limb of a b
 *   multiply_add(a, b, c, &carry)   the low limb of a b + c + carry, which cannot overflow; it
 *                                   leaves the high one
 *   add_carry(a, b, &carry)         a + b + carry, where a carry is 0 or 1
 *   sub_borrow(a, b, &borrow)       a - b - borrow, likewise
 *   column                          a signed sum of two limbs, which starts as {0}, and:
 *   column_add, column_sub          a limb
 *   column_add_product              of two limbs, if it is small enough to be positive
 *   column_add_signed_product       of two signed limbs
 *   column_low                      its low limb
 *   column_shift                    right, by 1 to LIMB_BITS bits */
#if SIGMOTE_LONG_MULTIPLY
#include "crypto/ec/limb_long.h"
#else
#include "crypto/ec/limb_short.h"
#endif

#endif
