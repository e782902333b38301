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

_Static_assert(offsetof(sigmote_curve, constants) == 0 && offsetof(curve_constants, p.value) == 0,
               "lookup_umaal.S finds p there");
#endif

#endif
