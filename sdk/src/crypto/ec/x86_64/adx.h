/* The leaves for x86-64 with ADX and AVX2. The assembly includes this file too. */
#ifndef SIGMOTE_CRYPTO_EC_X86_64_ADX_H
#define SIGMOTE_CRYPTO_EC_X86_64_ADX_H

#include "base/config.h"

/* The assembly is written for ELF and its calling convention, and for 64-bit limbs. */
#if SIGMOTE_X86_64 && defined(__ELF__) && defined(__LP64__) && SIGMOTE_LIMB_BITS != 32
#define SIGMOTE_EC_ADX 1
#else
#define SIGMOTE_EC_ADX 0
#endif

#if SIGMOTE_EC_ADX && !defined(__ASSEMBLER__)
#include "crypto/ec/curve.h"

#define SIGMOTE_EC_IFMA (SIGMOTE_CURVE_TABLE_KB == 85)

#define ADX_DECLARE(name)                                                \
    void sigmote_##name##_mul_adx(num *out, const num *a, const num *b); \
    void sigmote_##name##_sqr_adx(num *out, const num *a);               \
    void sigmote_##name##_add_adx(num *out, const num *a, const num *b); \
    void sigmote_##name##_sub_adx(num *out, const num *a, const num *b); \
    add_and_lookup_function sigmote_##name##_add_and_lookup_adx;         \
    twice_function sigmote_##name##_twice_adx;                           \
    add_affine_function sigmote_##name##_add_affine_adx

ADX_DECLARE(secp256k1);
ADX_DECLARE(p256);
sum_blocks_function sigmote_secp256k1_sum_blocks_ifma;
lookup_function sigmote_point_lookup_avx2;
invert_function sigmote_invert_avx2, sigmote_invert_packed;

_Static_assert(offsetof(sigmote_curve, constants) == 0 && offsetof(curve_constants, p.value) == 0,
               "lookup_avx2.S finds p there");
#endif

#endif
