/* A curve's back ends, and the choice between them. Each curve's file includes this once it has
 * defined `constants`, the portable `mul`, and LEAF, which names its tuned leaves. */
#include "crypto/ec/arm/umaal.h"
#include "crypto/ec/leaves.h"
#include "crypto/ec/rv32/rv32.h"
#include "crypto/ec/x86_64/adx.h"

static const sigmote_curve *on(sigmote_cpu cpu);

/* What every CPU of the target can run. */
#if SIGMOTE_ARM
static const sigmote_curve baseline = {
    .constants = &constants,
    .backend = "arm-umaal",
    .on = on,
    .mul = LEAF(mul_umaal),
    .sqr = LEAF(sqr_umaal),
    .add = LEAF(add_umaal),
    .sub = LEAF(sub_umaal),
    .add_affine = LEAF(add_affine_umaal),
    .twice = LEAF(twice_umaal),
    .lookup = sigmote_point_lookup_umaal,
    .invert = sigmote_invert,
};
#elif SIGMOTE_RV32
static const sigmote_curve baseline = {
    .constants = &constants,
    .backend = "rv32im",
    .on = on,
    .mul = LEAF(mul_rv32),
    .sqr = LEAF(sqr_rv32),
    .add = LEAF(add_rv32),
    .sub = LEAF(sub_rv32),
    .add_affine = sigmote_point_add_affine,
    .twice = sigmote_point_double,
    .lookup = sigmote_point_lookup_rv32,
    .invert = sigmote_invert,
};
#else
#if SIGMOTE_ARMV6M
#include "crypto/ec/armv6m/field.inc"
#elif SIGMOTE_XTENSA
#include "crypto/ec/xtensa/field.inc"
#elif SIGMOTE_EC_AARCH64
#include "crypto/ec/aarch64/field.inc"
#else
#define BACKEND "portable"

static void sqr(num *out, const num *a) {
    mul(out, a, a);
}
#endif

#ifndef FIELD_ADD
#define FIELD_ADD add
#define FIELD_SUB sub

static void add(num *out, const num *a, const num *b) {
    sigmote_mod_add(&constants.p, out, a, b);
}

static void sub(num *out, const num *a, const num *b) {
    sigmote_mod_sub(&constants.p, out, a, b);
}
#endif

#ifndef FIELD_MUL
#define FIELD_MUL mul
#endif
#ifndef FIELD_SQR
#define FIELD_SQR sqr
#endif

static const sigmote_curve baseline = {
    .constants = &constants,
    .backend = BACKEND,
    .on = on,
    .mul = FIELD_MUL,
    .sqr = FIELD_SQR,
    .add = FIELD_ADD,
    .sub = FIELD_SUB,
    .add_affine = sigmote_point_add_affine,
    .twice = sigmote_point_double,
    .lookup = sigmote_point_lookup,
    .invert = sigmote_invert,
};
#endif

#if SIGMOTE_EC_ADX
#define ADX_LEAVES                                                                            \
    .constants = &constants, .on = on, .mul = LEAF(mul_adx), .sqr = LEAF(sqr_adx),            \
    .add = LEAF(add_adx), .sub = LEAF(sub_adx), .add_affine = LEAF(add_affine_adx),           \
    .twice = LEAF(twice_adx), .lookup = sigmote_point_lookup_avx2,                            \
    .add_and_lookup = LEAF(add_and_lookup_adx)

static const sigmote_curve adx = {ADX_LEAVES, .backend = "adx-avx2", .invert = sigmote_invert_avx2};
#if SIGMOTE_EC_IFMA && defined(SUM_BLOCKS)
static const sigmote_curve ifma = {ADX_LEAVES, .backend = "adx-ifma",
                                   .invert = sigmote_invert_packed, .sum_blocks = SUM_BLOCKS};
#endif
#endif

static const sigmote_curve *on(sigmote_cpu cpu) {
#if SIGMOTE_EC_ADX
    if (cpu & SIGMOTE_CPU_ADX && cpu & SIGMOTE_CPU_AVX2) {
#if SIGMOTE_EC_IFMA && defined(SUM_BLOCKS)
        return cpu & SIGMOTE_CPU_IFMA ? &ifma : &adx;
#else
        return &adx;
#endif
    }
#endif
    (void)cpu;
    return &baseline;
}
