#include "crypto/ec/scalar.h"

limb sigmote_scalar_load(const sigmote_curve *curve, num *out, const uint8_t in[32]) {
    sigmote_num_load(out, in);
    return sigmote_num_is_below(out, &curve->constants->n.value) & ~sigmote_num_is_zero(out);
}

void sigmote_scalar_load_digest(const sigmote_curve *curve, num *out, const uint8_t digest[32]) {
    sigmote_num_load(out, digest);
    sigmote_mod_reduce_once(&curve->constants->n, out, out, 0);
}

uint8_t sigmote_scalar_from_point(const sigmote_curve *curve, num *r, const affine *point) {
    sigmote_field_store(curve, r, &point->y);
    limb odd = num_bit(r, 0);
    sigmote_field_store(curve, r, &point->x);
    return (uint8_t)(odd | (sigmote_mod_reduce_once(&curve->constants->n, r, r, 0) & 2));
}

uint8_t sigmote_scalar_make_low(const sigmote_curve *curve, num *s) {
    num negated;
    sigmote_num_sub(&negated, &curve->constants->n.value, s);
    limb high = sigmote_num_is_below(&negated, s);
    sigmote_num_copy_if(s, &negated, high);
    return (uint8_t)(high & 1);
}
