/* The functions of limb.h on the compiler's integers of two limbs. */
#ifndef SIGMOTE_CRYPTO_EC_LIMB_LONG_H
#define SIGMOTE_CRYPTO_EC_LIMB_LONG_H

#if SIGMOTE_LIMB_BITS == 64
__extension__ typedef unsigned __int128 wide;
__extension__ typedef __int128 column;
#else
typedef uint64_t wide;
typedef int64_t column;
#endif

static inline limb multiply_low(limb a, limb b) {
    return a * b;
}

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

static inline limb add_carry(limb a, limb b, limb *carry) {
    wide sum = (wide)a + b + *carry;
    *carry = (limb)(sum >> LIMB_BITS);
    return (limb)sum;
}

static inline limb sub_borrow(limb a, limb b, limb *borrow) {
    wide difference = (wide)a - b - *borrow;
    *borrow = (limb)(difference >> LIMB_BITS) & 1;
    return (limb)difference;
}

static inline void column_add(column *sum, limb a) {
    *sum += a;
}

static inline void column_sub(column *sum, limb a) {
    *sum -= a;
}

static inline void column_add_product(column *sum, limb a, limb b) {
    *sum += (column)((wide)a * b);
}

static inline void column_add_signed_product(column *sum, signed_limb a, signed_limb b) {
    *sum += (column)a * b;
}

static inline limb column_low(column sum) {
    return (limb)sum;
}

static inline void column_shift(column *sum, unsigned bits) {
    *sum >>= bits;
}

#endif
