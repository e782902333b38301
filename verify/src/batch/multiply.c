/* One point times one scalar, on the SDK's field arithmetic but free to branch. That is quicker
 * than a vector with a single lane in use. */
#include "batch/backend.h"

enum { WIDTH = 5, MULTIPLES = 1 << (WIDTH - 2) };

/* P, 3 P, 5 P and so on. They are summed on the curve that is scaled until 2 P is affine. */
static void odd_multiples(const sigmote_curve *curve, affine out[MULTIPLES], const affine *point) {
    jacobian twice, sum;
    num z[MULTIPLES], before[MULTIPLES], product = curve->constants->one;
    sigmote_point_from_affine(curve, &twice, point);
    curve->twice(curve, &twice);
    sigmote_point_scale(curve, &out[0], &point->x, &point->y, &twice.z);
    sigmote_point_from_affine(curve, &sum, &out[0]);
    out[0] = *point;
    for (int i = 1; i < MULTIPLES; i++) {
        curve->add_affine(curve, &sum, &(affine){twice.x, twice.y});
        out[i] = (affine){sum.x, sum.y};
        curve->mul(&z[i], &sum.z, &twice.z);
        before[i] = product;
        curve->mul(&product, &product, &z[i]);
    }
    sigmote_field_store(curve, &product, &product);
    sigmote_invert_var(&curve->constants->p, &product);
    sigmote_field_load(curve, &product, &product);
    for (int i = MULTIPLES - 1; i > 0; i--) {
        curve->mul(&before[i], &before[i], &product);
        curve->mul(&product, &product, &z[i]);
        sigmote_point_scale(curve, &out[i], &out[i].x, &out[i].y, &before[i]);
    }
}

/* Odd signed digits with at least WIDTH - 1 zeros between them. Gives the place of the highest. */
static int recode(int out[256 + WIDTH], const num *k) {
    int top = 0, carry = 0;
    memset(out, 0, (256 + WIDTH) * sizeof *out);
    for (int at = 0; at <= 256; at++) {
        if ((at < 256 ? (int)num_bit(k, at) : 0) == carry) {
            continue;
        }
        int digit = carry;
        for (int i = 0; i < WIDTH && at + i < 256; i++) {
            digit += (int)num_bit(k, at + i) << i;
        }
        carry = digit >> (WIDTH - 1);
        out[at] = digit - (carry << WIDTH);
        top = at;
        at += WIDTH - 1;
    }
    return top;
}

void sigmote_multiply_var(const sigmote_curve *curve, jacobian *out, const affine *point,
                          const num *k) {
    affine multiples[MULTIPLES];
    int signed_digits[256 + WIDTH], at = recode(signed_digits, k);
    odd_multiples(curve, multiples, point);
    sigmote_point_from_affine(curve, out, &multiples[signed_digits[at] / 2]);
    while (at-- > 0) {
        int digit = signed_digits[at];
        curve->twice(curve, out);
        if (digit != 0) {
            affine term = multiples[(digit < 0 ? -digit : digit) / 2];
            if (digit < 0) {
                sigmote_field_negate(curve, &term.y, &term.y);
            }
            curve->add_affine(curve, out, &term);
        }
    }
}
