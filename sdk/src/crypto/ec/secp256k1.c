/* secp256k1: y^2 = x^3 + 7 modulo p = 2^256 - 2^32 - 977. */
#include "crypto/ec/curve.h"

#include "crypto/ec/generated/secp256k1.inc"

#if !SIGMOTE_ARM && !SIGMOTE_RV32 && !SIGMOTE_EC_LEAVES
/* out = low + high * (2^32 + 977), which is what high * 2^256 comes to. `high` has `count` limbs.
 * Returns the part above 256 bits. */
static inline uint64_t fold(num *out, const limb low[LIMBS], const limb *high, size_t count) {
#if SIGMOTE_LIMB_BITS == 64
    limb carry = 0;
    for (size_t i = 0; i < LIMBS; i++) {
        out->v[i] = multiply_add(i < count ? high[i] : 0, 0x1000003d1, low[i], &carry);
    }
    return carry;
#else
    column sum = {0};
    for (size_t i = 0; i < LIMBS; i++) {
        limb factor = i < count ? high[i] : 0;
        column_add(&sum, low[i]);
        column_add_product(&sum, factor, 977);
        out->v[i] = column_low(sum);
        column_shift(&sum, LIMB_BITS);
        column_add(&sum, factor);
    }
    limb next = column_low(sum);
    column_shift(&sum, LIMB_BITS);
    return (uint64_t)column_low(sum) << 32 | next;
#endif
}

static void mul(num *out, const num *a, const num *b) {
    limb product[2 * LIMBS];
    sigmote_num_mul(product, a, b);
    uint64_t above = fold(out, product, product + LIMBS, LIMBS); /* Below 2^34 */
    const limb high[] = {WORD(above)};
    above = fold(out, out->v, high, 64 / LIMB_BITS); /* Now the whole is below 2p. */
    sigmote_mod_reduce_once(&constants.p, out, out, (limb)above);
}
#endif

#define LEAF(name) sigmote_secp256k1_##name
#define SUM_BLOCKS sigmote_secp256k1_sum_blocks_ifma
#include "crypto/ec/backends.inc"

#include "crypto/ec/generated/secp256k1_var.inc"
#define SPLIT &split
#include "crypto/ec/backends_var.inc"

const sigmote_curve *sigmote_secp256k1(void) {
    return on(sigmote_cpu_detect());
}
