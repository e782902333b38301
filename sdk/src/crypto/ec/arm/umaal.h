/* The leaves for Thumb-2 with UMAAL. They take the place of the portable ones. */
#ifndef SIGMOTE_CRYPTO_EC_ARM_UMAAL_H
#define SIGMOTE_CRYPTO_EC_ARM_UMAAL_H

#include "crypto/ec/curve.h"

#if SIGMOTE_ARM
#define UMAAL_DECLARE(name)                                                \
    void sigmote_##name##_mul_umaal(num *out, const num *a, const num *b); \
    void sigmote_##name##_sqr_umaal(num *out, const num *a);               \
    void sigmote_##name##_add_umaal(num *out, const num *a, const num *b); \
    void sigmote_##name##_sub_umaal(num *out, const num *a, const num *b); \
    twice_function sigmote_##name##_twice_umaal;                           \
    add_affine_function sigmote_##name##_add_affine_umaal

UMAAL_DECLARE(secp256k1);
UMAAL_DECLARE(p256);
lookup_function sigmote_point_lookup_umaal;

/* The three parts of one batch of invert.c. */
void sigmote_divsteps_umaal(inversion *state);
void sigmote_transform_fg_umaal(inversion *state);
void sigmote_transform_de_umaal(inversion *state, signed_limb to_d, signed_limb to_e);

_Static_assert(offsetof(sigmote_curve, constants) == 0 && offsetof(curve_constants, p.value) == 0,
               "lookup_umaal.S finds p there");
_Static_assert(offsetof(inversion, f) == 36 && offsetof(inversion, d) == 108 &&
                   offsetof(inversion, delta) == 184 && offsetof(inversion, batch) == 188,
               "invert_umaal.S has these offsets");
#endif

#endif
