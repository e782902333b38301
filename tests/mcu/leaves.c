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
