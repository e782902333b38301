/* The inversion of invert.c, free to branch: it takes each run of halvings at once, and stops
 * as soon as it is done. */
#include "crypto/ec/var.h"

#if SIGMOTE_TINY
void sigmote_invert_var(const modulus *m, num *value) {
    sigmote_invert(&(invert_job){m, value}, 1);
}
#else
static void divsteps_var(inversion *state) {
    limb f = (limb)state->f.v[0], g = (limb)state->g.v[0];
    limb u = 1, v = 0, q = 0, r = 1;
    /* This is negative where delta is positive, and flipping its bits negates delta. */
    signed_limb count = ~(state->delta >> 1), left = DIVSTEPS;
    for (signed_limb zeros; g != 0 && (zeros = trailing_zeros_var(g)) < left; left -= zeros) {
        g >>= zeros;
        u <<= zeros;
        v <<= zeros;
        count -= zeros;
        /* By masks, since no branch predictor could guess this. */
        limb swap = (limb)(count >> (LIMB_BITS - 1));
        limb sum = g + f;
        CONCEAL(limb, sum); /* It need not wait for the mask. */
        g = sum - (2 * f & swap);
        q += (u ^ swap) - swap;
        r += (v ^ swap) - swap;
        f += g & swap;
        u += q & swap;
        v += r & swap;
        count ^= (signed_limb)swap;
    }
    state->batch = (transition){(signed_limb)(u << left), (signed_limb)(v << left), (signed_limb)q,
                                (signed_limb)r};
    state->delta = ~(count - left) * 2 + 1;
}

void sigmote_invert_var(const modulus *m, num *value) {
    const invert_job task = {m, value};
    inversion state;
    sigmote_inversion_start(&state, &task);
    do {
        divsteps_var(&state);
        sigmote_inversion_apply(&state);
    } while (memcmp(&state.g, &(digits){{0}}, sizeof state.g) != 0);
    sigmote_inversion_finish(&state, &task);
}
#endif

void sigmote_field_invert_var(const sigmote_curve *curve, num *out, const num *a) {
    sigmote_field_store(curve, out, a);
    sigmote_invert_var(&curve->constants->p, out);
    sigmote_field_load(curve, out, out);
}
