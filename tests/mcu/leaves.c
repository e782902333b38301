/* Each leaf of a curve's back end, on raw limbs, for test_leaves.py. */
#include "crypto/ec/curve.h"
#include "crypto/hash/keccak.h"

/* In `values`: a and b, then a + b, a - b, a b / R and a^2 / R. The last three work in place. */
void field(const sigmote_curve *curve, num values[6]) {
    const num *a = &values[0], *b = &values[1];
    values[3] = values[5] = *a;
    values[4] = *b;
    curve->add(&values[2], a, b);
    curve->sub(&values[3], &values[3], b);
    curve->mul(&values[4], a, &values[4]);
    curve->sqr(&values[5], &values[5]);
}

void inverses(const sigmote_curve *curve, num values[2]) {
    const curve_constants *constants = curve->constants;
    curve->invert((invert_job[]){{&constants->p, &values[0]}, {&constants->n, &values[1]}}, 2);
}

void points(const sigmote_curve *curve, jacobian both[2], const affine *q) {
    curve->add_affine(curve, &both[0], q);
    curve->twice(curve, &both[1]);
}

void lookup(const sigmote_curve *curve, affine *out, const affine *table, unsigned count,
            limb index, limb negate) {
    curve->lookup(curve, out, table, count, index, negate);
}

/* In `values`: a and b, then the halves of a b, a + b, a - b, the carry plus twice the borrow, and
 * a b modulo n. */
void products(const sigmote_curve *curve, num values[8]) {
    const modulus *n = &curve->constants->n;
    num a = values[0], b = values[1];
    limb product[2 * LIMBS];
    sigmote_num_mul(product, &a, &b);
    memcpy(&values[2], product, sizeof product);
    values[6].v[0] = sigmote_num_add_if(&values[4], &a, &b, ~(limb)0);
    values[6].v[0] += 2 * sigmote_num_sub(&values[5], &a, &b);
    sigmote_mod_reduce_once(n, &a, &a, 0);
    sigmote_mod_reduce_once(n, &b, &b, 0);
    sigmote_mod_mul(n, &values[7], &a, &b);
}
