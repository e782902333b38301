/* The functions of limb.h without any integer of two limbs. For those, a compiler may call a
 * routine that branches, take a long multiply that ends early, or find a carry by branching. */
#ifndef SIGMOTE_CRYPTO_EC_LIMB_SHORT_H
#define SIGMOTE_CRYPTO_EC_LIMB_SHORT_H

_Static_assert(LIMB_BITS == 32, "64-bit limbs need SIGMOTE_MULTIPLY=long");

/* The low limb of a b, where b has at most `bits` bits. */
static inline limb multiply_bits(limb a, limb b, unsigned bits) {
#if SIGMOTE_NO_MULTIPLY
    limb product = 0;
    for (unsigned i = 0; i < bits; i++, a <<= 1, b >>= 1) {
        product += a & mask_of(b & 1);
    }
    return product;
#elif defined(__xtensa__)
    /* MULL is an option of the core. Where it is absent this is refused, and `*` would be a loop.
     */
    (void)bits;
    __asm__("mull %0, %1, %2" : "=r"(a) : "r"(a), "r"(b));
    return a;
#else
    (void)bits;
    return a * b;
#endif
}

static inline limb multiply_low(limb a, limb b) {
    return multiply_bits(a, b, 32);
}

/* By halves. The product of two halves has room for two more, so no sum here carries. */
static inline limb multiply_add(limb a, limb b, limb c, limb *carry) {
    limb a_low = a & 0xffff, a_high = a >> 16, b_low = b & 0xffff, b_high = b >> 16;
    CONCEAL(limb, a_low);
    CONCEAL(limb, a_high);
    limb low = multiply_bits(a_low, b_low, 16) + (c & 0xffff) + (*carry & 0xffff);
    limb left = multiply_bits(a_high, b_low, 16) + (c >> 16) + (low >> 16);
    limb middle = multiply_bits(a_low, b_high, 16) + (*carry >> 16) + (left & 0xffff);
    *carry = multiply_bits(a_high, b_high, 16) + (left >> 16) + (middle >> 16);
    return middle << 16 | (low & 0xffff);
}

static inline limb add_carry(limb a, limb b, limb *carry) {
    limb sum = a + b + *carry;
    *carry = carry_of(sum, a, b);
    return sum;
}

/* The difference and b add up to a again, and carry just where this borrowed. */
static inline limb sub_borrow(limb a, limb b, limb *borrow) {
    limb difference = a - b - *borrow;
    *borrow = carry_of(a, difference, b);
    return difference;
}

typedef struct column {
    limb low, high;
} column;

static inline void column_add(column *sum, limb a) {
    limb carry = 0;
    sum->low = add_carry(sum->low, a, &carry);
    sum->high += carry;
}

static inline void column_sub(column *sum, limb a) {
    limb borrow = 0;
    sum->low = sub_borrow(sum->low, a, &borrow);
    sum->high -= borrow;
}

static inline void column_add_product(column *sum, limb a, limb b) {
    limb carry = 0;
    sum->low = multiply_add(a, b, sum->low, &carry);
    sum->high += carry;
}

#if SIGMOTE_ARMV6M
uint64_t sigmote_multiply_accumulate(uint64_t sum, signed_limb a, signed_limb b);

static inline void column_add_signed_product(column *sum, signed_limb a, signed_limb b) {
    uint64_t both = sigmote_multiply_accumulate((uint64_t)sum->high << 32 | sum->low, a, b);
    *sum = (column){(limb)both, (limb)(both >> 32)};
}
#else
/* Read as unsigned, a negative factor is too large by 2^32. */
static inline void column_add_signed_product(column *sum, signed_limb a, signed_limb b) {
    column_add_product(sum, (limb)a, (limb)b);
    sum->high -= ((limb)a & mask_if_negative(b)) + ((limb)b & mask_if_negative(a));
}
#endif

static inline limb column_low(column sum) {
    return sum.low;
}

static inline void column_shift(column *sum, unsigned bits) {
    sum->low = sum->low >> (bits - 1) >> 1 | sum->high << (LIMB_BITS - bits);
    sum->high = (limb)((signed_limb)sum->high >> (bits - 1) >> 1);
}

#endif
