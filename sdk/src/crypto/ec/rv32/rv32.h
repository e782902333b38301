/* The leaves for RV32IM. They take the place of the portable ones. */
#ifndef SIGMOTE_CRYPTO_EC_RV32_RV32_H
#define SIGMOTE_CRYPTO_EC_RV32_RV32_H

#include "crypto/ec/curve.h"

#if SIGMOTE_RV32
#define RV32_DECLARE(name)                                                \
    void sigmote_##name##_mul_rv32(num *out, const num *a, const num *b); \
    void sigmote_##name##_sqr_rv32(num *out, const num *a);               \
    void sigmote_##name##_add_rv32(num *out, const num *a, const num *b); \
    void sigmote_##name##_sub_rv32(num *out, const num *a, const num *b)

RV32_DECLARE(secp256k1);
RV32_DECLARE(p256);
lookup_function sigmote_point_lookup_rv32;

/* Finds a batch from the low digits of f and g, and returns the next delta. */
signed_limb sigmote_divsteps_rv32(transition *batch, signed_limb delta, signed_limb f,
                                  signed_limb g);

_Static_assert(offsetof(sigmote_curve, constants) == 0 && offsetof(curve_constants, p.value) == 0,
               "lookup_rv32.S finds p there");
#endif

#endif
