/* The group law in Jacobian coordinates, in constant time. */
#include "crypto/ec/leaves.h"

void sigmote_point_add_affine(const sigmote_curve *curve, jacobian *sum, const affine *q) {
    num h, r, hhh, v;
    curve->sqr(&h, &sum->z);
    curve->mul(&r, &h, &sum->z);
    curve->mul(&h, &h, &q->x);
    curve->mul(&r, &r, &q->y);
    curve->sub(&h, &h, &sum->x); /* The difference in x */
    curve->sub(&r, &r, &sum->y); /* The difference in y */

    curve->sqr(&v, &h);
    curve->mul(&sum->z, &sum->z, &h);
    curve->mul(&hhh, &v, &h);
    curve->mul(&v, &v, &sum->x);

    curve->sqr(&sum->x, &r); /* x = r^2 - h^3 - 2v */
    curve->sub(&sum->x, &sum->x, &hhh);
    curve->sub(&sum->x, &sum->x, &v);
    curve->sub(&sum->x, &sum->x, &v);

    curve->mul(&hhh, &hhh, &sum->y); /* y = r (v - x) - y h^3 */
    curve->sub(&v, &v, &sum->x);
    curve->mul(&v, &v, &r);
    curve->sub(&sum->y, &v, &hhh);
}

void sigmote_point_add_complete(const sigmote_curve *curve, jacobian *sum, const affine *q) {
    jacobian doubled = *sum;
    curve->twice(curve, &doubled);
    curve->add_affine(curve, sum, q);
    limb were_equal = sigmote_num_is_zero(&sum->x) & sigmote_num_is_zero(&sum->z);
    sigmote_num_copy_if(&sum->x, &doubled.x, were_equal);
    sigmote_num_copy_if(&sum->y, &doubled.y, were_equal);
    sigmote_num_copy_if(&sum->z, &doubled.z, were_equal);
    sigmote_wipe(&doubled, sizeof doubled);
}

/* 3 x^2 + a z^4 */
static void tangent_slope(const sigmote_curve *curve, num *out, const jacobian *point) {
    num t;
    if (curve->constants->a_is_zero) {
        curve->sqr(&t, &point->x);
    } else {
        curve->sqr(&t, &point->z);
        curve->add(out, &point->x, &t);
        curve->sub(&t, &point->x, &t);
        curve->mul(&t, &t, out);
    }
    curve->add(out, &t, &t);
    curve->add(out, out, &t);
}

void sigmote_point_double(const sigmote_curve *curve, jacobian *point) {
    num slope, s, t;
    curve->add(&s, &point->y, &point->y);
    curve->mul(&t, &s, &point->y);
    tangent_slope(curve, &slope, point);
    curve->mul(&point->z, &point->z, &s);
    curve->add(&s, &t, &t);
    curve->mul(&t, &t, &s);        /* 8 y^4 */
    curve->mul(&s, &s, &point->x); /* 4 x y^2 */

    curve->sqr(&point->x, &slope);
    curve->sub(&point->x, &point->x, &s);
    curve->sub(&point->x, &point->x, &s);

    curve->sub(&s, &s, &point->x);
    curve->mul(&s, &s, &slope);
    curve->sub(&point->y, &s, &t);
}

void sigmote_point_lookup(const sigmote_curve *curve, affine *out, const affine *table,
                          unsigned count, limb index, limb negate) {
#if SIGMOTE_EC_LEAVES
    affine found;
    sigmote_point_scan(out, table, count, index);
#else
    affine found = {0};
    for (unsigned i = 0; i < count; i++) {
        limb wanted = mask_if_zero(i ^ index);
        for (size_t j = 0; j < LIMBS; j++) {
            found.x.v[j] |= table[i].x.v[j] & wanted;
            found.y.v[j] |= table[i].y.v[j] & wanted;
        }
    }
    *out = found;
#endif
    sigmote_num_sub(&found.y, &curve->constants->p.value, &out->y);
    sigmote_num_copy_if(&out->y, &found.y, negate);
}

void sigmote_point_from_affine(const sigmote_curve *curve, jacobian *out, const affine *point) {
    *out = (jacobian){point->x, point->y, curve->constants->one};
}

void sigmote_point_scale(const sigmote_curve *curve, affine *out, const num *x, const num *y,
                         const num *z_inverse) {
    num power;
    curve->sqr(&power, z_inverse);
    curve->mul(&out->x, x, &power);
    curve->mul(&power, &power, z_inverse);
    curve->mul(&out->y, y, &power);
    sigmote_wipe(&power, sizeof power);
}

void sigmote_point_to_affine(const sigmote_curve *curve, affine *out, const jacobian *point) {
    num z_inverse;
    sigmote_field_invert(curve, &z_inverse, &point->z);
    sigmote_point_scale(curve, out, &point->x, &point->y, &z_inverse);
    sigmote_wipe(&z_inverse, sizeof z_inverse);
}
