/* P-256: y^2 = x^3 - 3x + b modulo p = 2^256 - 2^224 + 2^192 + 2^96 - 1. */
#include "crypto/ec/curve.h"

#include "crypto/ec/generated/p256.inc"

#if !SIGMOTE_ARM && !SIGMOTE_RV32 && !SIGMOTE_EC_LEAVES
#if SIGMOTE_LIMB_BITS == 32
/* Montgomery's reduction without multiplying. As p ends in -1, the multiple of p that clears a limb
 * is that limb itself; the other terms of p then add it 3, 6 and 8 limbs up, and take it off 7 up.
 */
static void reduce(num *out, limb product[2 * LIMBS]) {
    limb cleared[3 * LIMBS] = {0}; /* The multiples, with zeros on both sides */
    column sum = {0};
    for (size_t i = 0; i < 2 * LIMBS; i++) {
        limb *here = cleared + LIMBS + i;
        column_add(&sum, product[i]);
        column_add(&sum, here[-3]);
        column_add(&sum, here[-6]);
        column_sub(&sum, here[-7]);
        column_add(&sum, here[-8]);
        *(i < LIMBS ? here : &out->v[i - LIMBS]) = column_low(sum);
        column_shift(&sum, LIMB_BITS);
    }
    sigmote_mod_reduce_once(&constants.p, out, out, column_low(sum));
}
#else
static void reduce(num *out, limb product[2 * LIMBS]) {
    sigmote_mod_montgomery(&constants.p, out, product);
}
#endif

static void mul(num *out, const num *a, const num *b) {
    limb product[2 * LIMBS];
    sigmote_num_mul(product, a, b);
    reduce(out, product);
}
#endif

#define IS_P256
#define LEAF(name) sigmote_p256_##name
#include "crypto/ec/backends.inc"

#include "crypto/ec/generated/p256_var.inc"
#define SPLIT NULL
#include "crypto/ec/backends_var.inc"

const sigmote_curve *sigmote_p256(void) {
    return on(sigmote_cpu_detect());
}
