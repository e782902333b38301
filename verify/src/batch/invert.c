/* The SDK's inversion by division steps, free to branch: it takes each run of halvings at once, and stops
 * as soon as it is done. */
#include "batch/backend.h"

static void divsteps_var(inversion *state) {
    limb f = (limb)state->f.v[0], g = (limb)state->g.v[0];
    limb u = 1, v = 0, q = 0, r = 1;
    signed_limb delta = state->delta, left = DIVSTEPS;
    for (;;) {
        signed_limb zeros = __builtin_ctzll(g | (limb)1 << left);
        g >>= zeros;
        u <<= zeros;
        v <<= zeros;
        delta += 2 * zeros;
        left -= zeros;
        if (left == 0) {
            break;
        }
        /* By masks, since no branch predictor could guess this. */
        limb swap = mask_of((limb)-delta >> (LIMB_BITS - 1));
        g += (f ^ swap) - swap;
        q += (u ^ swap) - swap;
        r += (v ^ swap) - swap;
        f += g & swap;
        u += q & swap;
        v += r & swap;
        delta = (signed_limb)(((limb)delta ^ swap) - swap);
    }
    state->batch = (transition){(signed_limb)u, (signed_limb)v, (signed_limb)q, (signed_limb)r};
    state->delta = delta;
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
