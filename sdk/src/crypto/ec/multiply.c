/* Scalar multiplication in constant time, by signed digits that are never zero.
 *
 * The scalar is written as a sum of +-2^i for i from 0 to 255, and each addition brings in a few of
 * those terms. When an addition is made, the sum so far is A P and the addend E P, where A and E
 * hold different terms. The fast formula fails only if n divides A - E, and gives infinity only if
 * n divides A + E. Either number is a sum of distinct +-2^i, so it is not 0, and is smaller than
 * 2^256 < 2n: it would have to be n or -n, which are odd. But both are even, in the scale of the
 * final result, until the term of 2^0 comes in; and while doublings are still to come, they are
 * smaller than 2^255 < n. So that term is added last, by the complete formula. */
#include "crypto/ec/curve.h"

enum { WINDOW = 4, ODD_MULTIPLES = 1 << (WINDOW - 1) };

/* Bit i of `signs` is set for +2^i and clear for -2^i. Such a sum is odd, so an even k is replaced
 * by k - n. The bits are those of (k + 2^256 - 1) / 2. */
static void recode(const sigmote_curve *curve, num *signs, const num *k) {
    limb odd = mask_of(k->v[0] & 1);
    sigmote_num_sub(signs, k, &curve->constants->n.value);
    sigmote_num_copy_if(signs, k, odd);
    sigmote_num_halve(signs, signs, odd & 1);
}

/* The point for the signs at `first`, `first + spacing` and so on. The table holds the half of the
 * patterns whose top sign is plus; the others are their negations. */
static void pick(const sigmote_curve *curve, affine *out, const comb *block, const num *signs,
                 unsigned first) {
    unsigned top = block->teeth - 1, count = 1U << top;
    limb index = 0;
    for (unsigned tooth = 0; tooth < top; tooth++) {
        index |= num_bit(signs, first + tooth * block->spacing) << tooth;
    }
    limb negative = ~mask_of(num_bit(signs, first + top * block->spacing));
    curve->lookup(curve, out, block->table, count, (index ^ negative) & (count - 1), negative);
}

/* Adds the terms whose lowest is 2^bit. The first of all starts the sum. */
static void accumulate(const sigmote_curve *curve, jacobian *sum, const affine *terms, unsigned bit,
                       bool is_first) {
    if (is_first) {
        sigmote_point_from_affine(curve, sum, terms);
    } else if (bit > 0) {
        curve->add_affine(curve, sum, terms);
    } else {
        sigmote_point_add_complete(curve, sum, terms);
    }
}

#define HAS_ONE_PASS (SIGMOTE_X86_64 && SIGMOTE_CURVE_TABLE_KB == 85)

#if HAS_ONE_PASS
/* The same additions in the same order as below, each made while the next term is looked up. */
static void comb_in_one_pass(const sigmote_curve *curve, jacobian *out, const num *signs) {
    enum { TEETH = 6, ENTRIES = 1 << (TEETH - 1), WHOLE_BLOCKS = 256 / TEETH };
    const affine *table = curve->constants->generator.table + (size_t)WHOLE_BLOCKS * ENTRIES;
    affine terms;
    pick(curve, &terms, &(comb){table, 256 % TEETH, 1}, signs, WHOLE_BLOCKS * TEETH);
    extended sum = {terms.x, terms.y, curve->constants->one, curve->constants->one};
    table -= ENTRIES;
    pick(curve, &terms, &(comb){table, TEETH, 1}, signs, (WHOLE_BLOCKS - 1) * TEETH);
    for (unsigned block = WHOLE_BLOCKS - 1; block-- > 0;) {
        unsigned at = block * TEETH / LIMB_BITS, shift = block * TEETH % LIMB_BITS;
        limb bits = signs->v[at] >> shift;
        if (shift + TEETH > LIMB_BITS) {
            bits |= signs->v[at + 1] << (LIMB_BITS - shift);
        }
        limb negative = ~mask_of(bits >> (TEETH - 1) & 1);
        table -= ENTRIES;
        curve->add_and_lookup(table, &sum, &terms, (bits ^ negative) & (ENTRIES - 1), negative);
    }
    curve->mul(&out->x, &sum.x, &sum.zz);
    curve->mul(&out->y, &sum.y, &sum.zzz);
    out->z = sum.zz;
    sigmote_point_add_complete(curve, out, &terms);
    sigmote_wipe(&sum, sizeof sum);
    sigmote_wipe(&terms, sizeof terms);
}
#endif

/* The comb of Hamburg, "Fast and compact elliptic-curve cryptography", 2012. */
void sigmote_multiply_generator(const sigmote_curve *curve, jacobian *out, const num *k) {
    const comb *whole = &curve->constants->generator;
    const unsigned all_teeth = 256 / whole->spacing, last_block = (all_teeth - 1) / whole->teeth;
    num signs;
    affine terms;
    bool is_first = true;
    recode(curve, &signs, k);
#if HAS_ONE_PASS
    if (curve->add_and_lookup != NULL) {
        comb_in_one_pass(curve, out, &signs);
        sigmote_wipe(&signs, sizeof signs);
        return;
    }
#endif
    for (unsigned pass = whole->spacing; pass-- > 0;) {
        if (!is_first) {
            curve->twice(curve, out);
        }
        for (unsigned i = last_block + 1; i-- > 0; is_first = false) {
            unsigned tooth = i * whole->teeth, bit = tooth * whole->spacing + pass;
            comb block = {whole->table + ((size_t)i << (whole->teeth - 1)),
                          i < last_block ? whole->teeth : all_teeth - tooth, whole->spacing};
            pick(curve, &terms, &block, &signs, bit);
            accumulate(curve, out, &terms, bit, is_first);
        }
    }
    sigmote_wipe(&signs, sizeof signs);
    sigmote_wipe(&terms, sizeof terms);
}

/* P, 3P, ... 15P. They share one inversion: that of the product of their z coordinates. */
static void odd_multiples(const sigmote_curve *curve, affine table[ODD_MULTIPLES],
                          const affine *point) {
    jacobian sum;
    affine twice;
    sigmote_point_from_affine(curve, &sum, point);
    curve->twice(curve, &sum);
    sigmote_point_to_affine(curve, &twice, &sum);

    num z[ODD_MULTIPLES], product = curve->constants->one;
    table[0] = *point;
    sigmote_point_from_affine(curve, &sum, point);
    for (size_t i = 1; i < ODD_MULTIPLES; i++) {
        curve->add_affine(curve, &sum, &twice);
        /* The entry is kept as if its z were the product so far. */
        sigmote_point_scale(curve, &table[i], &sum.x, &sum.y, &product);
        z[i] = sum.z;
        curve->mul(&product, &product, &sum.z);
    }
    sigmote_field_invert(curve, &product, &product);
    for (size_t i = ODD_MULTIPLES - 1; i > 0; i--) {
        sigmote_point_scale(curve, &table[i], &table[i].x, &table[i].y, &product);
        curve->mul(&product, &product, &z[i]);
    }
}

void sigmote_multiply(const sigmote_curve *curve, jacobian *out, const affine *point,
                      const num *k) {
    affine table[ODD_MULTIPLES], terms;
    const comb window = {table, WINDOW, 1};
    num signs;
    odd_multiples(curve, table, point);
    recode(curve, &signs, k);
    for (unsigned bit = 256; bit > 0;) {
        bool is_first = bit == 256;
        for (unsigned i = 0; i < WINDOW && !is_first; i++) {
            curve->twice(curve, out);
        }
        bit -= WINDOW;
        pick(curve, &terms, &window, &signs, bit);
        accumulate(curve, out, &terms, bit, is_first);
    }
    sigmote_wipe(&signs, sizeof signs);
    sigmote_wipe(&terms, sizeof terms);
}
