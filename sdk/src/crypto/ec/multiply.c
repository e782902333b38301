/* Scalar multiplication in constant time. comb.h says why its additions are safe. */
#include "crypto/ec/comb.h"

/* The smallest chips lack the stack for a table of eight points. */
enum { WINDOW = SIGMOTE_TINY && SIGMOTE_THUMB1 ? 2 : 4, ODD_MULTIPLES = 1 << (WINDOW - 1) };

#define HAS_ONE_PASS (SIGMOTE_X86_64 && SIGMOTE_CURVE_TABLE_KB == 85)

#if HAS_ONE_PASS
enum { TEETH = 6, ENTRIES = 1 << (TEETH - 1), WHOLE_BLOCKS = 256 / TEETH };

/* The same additions in the same order as below, each made while the next term is looked up. It
 * leaves that of block 0 in `terms`. */
static void sum_in_turn(const sigmote_curve *curve, extended *sum, affine *terms,
                        const num *signs) {
    const affine *table = curve->constants->generator.table + (size_t)WHOLE_BLOCKS * ENTRIES;
    pick(curve, terms, &(comb){table, 256 % TEETH, 1}, signs, WHOLE_BLOCKS * TEETH);
    *sum = (extended){terms->x, terms->y, curve->constants->one, curve->constants->one};
    table -= ENTRIES;
    pick(curve, terms, &(comb){table, TEETH, 1}, signs, (WHOLE_BLOCKS - 1) * TEETH);
    for (unsigned block = WHOLE_BLOCKS - 1; block-- > 0;) {
        unsigned at = block * TEETH / LIMB_BITS, shift = block * TEETH % LIMB_BITS;
        limb bits = signs->v[at] >> shift;
        if (shift + TEETH > LIMB_BITS) {
            bits |= signs->v[at + 1] << (LIMB_BITS - shift);
        }
        limb negative = ~mask_of(bits >> (TEETH - 1) & 1);
        table -= ENTRIES;
        curve->add_and_lookup(table, sum, terms, (bits ^ negative) & (ENTRIES - 1), negative);
    }
}

static void comb_in_one_pass(const sigmote_curve *curve, jacobian *out, const num *signs) {
    extended sum;
    affine terms;
    if (curve->sum_blocks != NULL) {
        pick(curve, &terms, &curve->constants->generator, signs, 0);
        curve->sum_blocks(curve, &sum, signs);
    } else {
        sum_in_turn(curve, &sum, &terms, signs);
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
    const unsigned blocks = last_block(curve) + 1;
    for (unsigned pass = curve->constants->generator.spacing; pass-- > 0;) {
        if (!is_first) {
            curve->twice(curve, out);
        }
        for (unsigned i = blocks; i-- > 0; is_first = false) {
            add_block(curve, out, &terms, &signs, pass, i, is_first);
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
