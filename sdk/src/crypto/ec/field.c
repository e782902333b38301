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

static void square_times(const sigmote_curve *curve, num *a, unsigned count) {
    while (count-- > 0) {
        curve->sqr(a, a);
    }
}

/* Both primes are 3 modulo 4, so the root is a^((p + 1) / 4). That exponent starts with 32 ones,
 * and has its other ones in a few runs. */
void sigmote_field_sqrt(const sigmote_curve *curve, num *out, const num *a) {
    enum { LONGEST = 5 };
    num ones[LONGEST + 1], exponent; /* ones[i] is `a` to the power of 2^i ones. */
    sigmote_num_add_if(&exponent, &curve->constants->p.value, &(num){{1}}, ~(limb)0);
    *out = ones[0] = *a;
    for (unsigned i = 0; i < LONGEST; i++) {
        square_times(curve, out, 1U << i);
        curve->mul(out, out, &ones[i]);
        ones[i + 1] = *out;
    }
    for (unsigned left = 256 - (1U << LONGEST); left > 2;) {
        unsigned run = 0, i = 0;
        while (run < 1U << LONGEST && num_bit(&exponent, left - 1 - run)) {
            run++;
        }
        while (2U << i <= run) {
            i++;
        }
        square_times(curve, out, 1U << i);
        if (run > 0) {
            curve->mul(out, out, &ones[i]);
        }
        left -= 1U << i;
    }
}
