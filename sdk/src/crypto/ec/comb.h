/* The steps of a scalar multiplication in constant time, by signed digits that are
 * never zero.
 *
 * The scalar is written as a sum of +-2^i for i from 0 to 255, and each addition brings in a few of
 * those terms. When an addition is made, the sum so far is A P and the addend E P, where A and E
 * hold different terms. The fast formula fails only if n divides A - E, and gives infinity only if
 * n divides A + E. Either number is a sum of distinct +-2^i, so it is not 0, and is smaller than
 * 2^256 < 2n: it would have to be n or -n, which are odd. But both are even, in the scale of the
 * final result, until the term of 2^0 comes in; and while doublings are still to come, they are
 * smaller than 2^255 < n. So that term is added last, by the complete formula. */
#ifndef SIGMOTE_CRYPTO_EC_COMB_H
#define SIGMOTE_CRYPTO_EC_COMB_H

#include "crypto/ec/curve.h"

/* Bit i of `signs` is set for +2^i and clear for -2^i. Such a sum is odd, so an even k is replaced
 * by k - n. The bits are those of (k + 2^256 - 1) / 2. */
static inline void recode(const sigmote_curve *curve, num *signs, const num *k) {
    limb odd = mask_of(k->v[0] & 1);
    sigmote_num_sub(signs, k, &curve->constants->n.value);
    sigmote_num_copy_if(signs, k, odd);
    sigmote_num_halve(signs, signs, odd & 1);
}

/* The point for the signs at `first`, `first + spacing` and so on. The table holds the half of the
 * patterns whose top sign is plus; the others are their negations. */
static inline void pick(const sigmote_curve *curve, affine *out, const comb *block,
                        const num *signs, unsigned first) {
    unsigned top = block->teeth - 1, count = 1U << top;
    limb index = 0;
    for (unsigned tooth = 0; tooth < top; tooth++) {
        index |= num_bit(signs, first + tooth * block->spacing) << tooth;
    }
    limb negative = ~mask_of(num_bit(signs, first + top * block->spacing));
    curve->lookup(curve, out, block->table, count, (index ^ negative) & (count - 1), negative);
}

/* Adds the terms whose lowest is 2^bit. The first of all starts the sum. */
static inline void accumulate(const sigmote_curve *curve, jacobian *sum, const affine *terms,
                              unsigned bit, bool is_first) {
    if (is_first) {
        sigmote_point_from_affine(curve, sum, terms);
    } else if (bit > 0) {
        curve->add_affine(curve, sum, terms);
    } else {
        sigmote_point_add_complete(curve, sum, terms);
    }
}

/* Each pass over the generator's table goes from this block down to 0. */
static inline unsigned last_block(const sigmote_curve *curve) {
    const comb *whole = &curve->constants->generator;
    return (256 / whole->spacing - 1) / whole->teeth;
}

/* The caller wipes `terms`. */
static inline void add_block(const sigmote_curve *curve, jacobian *sum, affine *terms,
                             const num *signs, unsigned pass, unsigned index, bool is_first) {
    const comb *whole = &curve->constants->generator;
    unsigned tooth = index * whole->teeth, bit = tooth * whole->spacing + pass;
    comb block = {whole->table + ((size_t)index << (whole->teeth - 1)), whole->teeth,
                  whole->spacing};
    /* The last block is short. Not every core divides. */
    while ((tooth + block.teeth) * block.spacing > 256) {
        block.teeth--;
    }
    pick(curve, terms, &block, signs, bit);
    accumulate(curve, sum, terms, bit, is_first);
}

#endif
