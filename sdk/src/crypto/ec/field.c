/* What is built on a back end's field multiplication. */
#include "crypto/ec/curve.h"

void sigmote_field_load(const sigmote_curve *curve, num *out, const num *a) {
    curve->mul(out, a, &curve->constants->p.r_squared);
}

void sigmote_field_store(const sigmote_curve *curve, num *out, const num *a) {
    curve->mul(out, a, &(num){{1}});
}

void sigmote_field_negate(const sigmote_curve *curve, num *out, const num *a) {
    curve->sub(out, &(num){{0}}, a);
}

void sigmote_field_invert(const sigmote_curve *curve, num *out, const num *a) {
    sigmote_field_store(curve, out, a);
    curve->invert(&(invert_job){&curve->constants->p, out}, 1);
    sigmote_field_load(curve, out, out);
}

/* Both primes are 3 modulo 4, so the root is a^((p + 1) / 4) = a * a^(p >> 2). */
void sigmote_field_sqrt(const sigmote_curve *curve, num *out, const num *a) {
    *out = curve->constants->one;
    for (unsigned bit = 255; bit >= 2; bit--) {
        curve->sqr(out, out);
        if (num_bit(&curve->constants->p.value, bit)) {
            curve->mul(out, out, a);
        }
    }
    curve->mul(out, out, a);
}
