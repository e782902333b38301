/* Inversion modulo a prime, in constant time. */
#ifndef SIGMOTE_CRYPTO_EC_INVERT_H
#define SIGMOTE_CRYPTO_EC_INVERT_H

#include "crypto/ec/modular.h"

/* A value to be replaced by its inverse; 0 stays 0. */
typedef struct invert_job {
    const modulus *m;
    num *value;
} invert_job;

/* Takes one job or two. A signature has two, and a wide CPU can run them side by side. */
typedef void invert_function(const invert_job *jobs, size_t count);
invert_function sigmote_invert;

/* The rest is for back ends, which bring their own division steps. */
enum {
    DIVSTEPS = LIMB_BITS == 64 ? 60 : 30, /* In one batch */
    BATCHES = 600 / DIVSTEPS,
    DIGITS = 256 / DIVSTEPS + 1
};

/* A signed number in digits of DIVSTEPS bits. Only the top digit has a sign. */
typedef struct digits {
    signed_limb v[DIGITS];
} digits;

/* What one batch does: (f, g) becomes (u f + v g, q f + r g) / 2^DIVSTEPS. Both |u| + |v| and
 * |q| + |r| are at most 2^DIVSTEPS. It depends only on delta and the low digits of f and g. */
typedef struct transition {
    signed_limb u, v, q, r;
} transition;

/* Throughout, f = d a and g = e a modulo m. At the end g is 0 and f is 1 or -1. */
typedef struct inversion {
    digits m, f, g, d, e;
    limb m_inverse;
    signed_limb delta; /* Twice the paper's */
    transition batch;
} inversion;

void sigmote_inversion_start(inversion *state, const invert_job *job);
/* Applies `batch`, which the caller has found, along with the next `delta`. */
void sigmote_inversion_apply(inversion *state);
/* Finds the next batch, and applies it. */
void sigmote_inversion_batch(inversion *state);
/* Wipes the state. */
void sigmote_inversion_finish(inversion *state, const invert_job *job);

/* The parts of one batch, as leaves. Thumb-2 and Xtensa have all three, and AArch64 the first. */
#define SIGMOTE_TUNED_TRANSFORM (SIGMOTE_ARM || SIGMOTE_XTENSA)
void sigmote_divsteps(inversion *state);
void sigmote_transform_fg(inversion *state);
void sigmote_transform_de(inversion *state, signed_limb to_d, signed_limb to_e);

#if SIGMOTE_TUNED_TRANSFORM
_Static_assert(offsetof(inversion, f) == 36 && offsetof(inversion, d) == 108 &&
                   offsetof(inversion, delta) == 184 && offsetof(inversion, batch) == 188,
               "the assembly has these offsets");
#endif

#endif
