/* The four intrinsics that the back ends use, in scalar C, as Intel's manual defines them. */
#ifndef SIGMOTE_VERIFY_TESTS_STAND_IN_H
#define SIGMOTE_VERIFY_TESTS_STAND_IN_H

#include "batch/backend.h"

extern const batch_backend stand_in_avx2, stand_in_avx512, stand_in_ifma;
void check_avx2_fields(void), check_avx512_fields(void), check_ifma_fields(void);

/* Set it to make the 52-bit multiplication wrong in the last lane. */
extern bool stand_in_is_faulty;

/* Aborts unless two factors keep the limits of lanes/limbs.h. */
void check_factors(const void *a, const void *b, int lane_count, int radix);

#ifdef STAND_IN
#define CHECK_FACTORS(a, b) check_factors(a, b, LANES, RADIX)

typedef long long four_lanes __attribute__((vector_size(32)));
typedef long long eight_lanes __attribute__((vector_size(64)));

/* A sanitizer would find nothing in these, and would make them ten times slower. */
#define SCALAR static inline __attribute__((no_sanitize("address", "undefined"), unused))

/* VPMULDQ: the low 32 bits of each, as signed numbers. */
SCALAR four_lanes stand_in_mm256_mul_epi32(four_lanes a, four_lanes b) {
    for (int i = 0; i < 4; i++) {
        a[i] = (long long)(int32_t)a[i] * (int32_t)b[i];
    }
    return a;
}

SCALAR eight_lanes stand_in_mm512_mul_epi32(eight_lanes a, eight_lanes b) {
    for (int i = 0; i < 8; i++) {
        a[i] = (long long)(int32_t)a[i] * (int32_t)b[i];
    }
    return a;
}

/* VPMADD52LUQ and VPMADD52HUQ: the low 52 bits of each factor, and a sum that wraps at 64. */
SCALAR eight_lanes madd52(eight_lanes sum, eight_lanes a, eight_lanes b, int shift) {
    const uint64_t mask = ((uint64_t)1 << 52) - 1;
    for (int i = 0; i < 8; i++) {
        wide whole = (wide)((uint64_t)a[i] & mask) * ((uint64_t)b[i] & mask);
        uint64_t wrapped = (uint64_t)sum[i] + ((uint64_t)(whole >> shift) & mask);
        sum[i] = (long long)wrapped;
    }
    sum[7] ^= stand_in_is_faulty && shift > 0;
    return sum;
}

#define stand_in_mm512_madd52lo_epu64(sum, a, b) madd52(sum, a, b, 0)
#define stand_in_mm512_madd52hi_epu64(sum, a, b) madd52(sum, a, b, 52)
#endif

#endif
