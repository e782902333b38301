/* A curve's field on AArch64. The compiler knows `constants`, and keeps only that curve's part. */
#include "crypto/ec/aarch64/chains.h"

#define BACKEND "aarch64"
#define FIELD_ADD add
#define FIELD_SUB sub
#define PRIME constants.p.value.v

/* Stores t + 2^256 `carry`, which is below 2p, reduced. */
ALWAYS_INLINE void store_reduced(num *out, limb t[LIMBS], limb carry) {
    add_masked(t, PRIME, sub_borrowing(t, PRIME) + carry);
    copy_limbs(out->v, t);
}

/* 2^256 is C. The second fold has one C too many, so it carries just where p should come off, and
 * then has taken it off. Otherwise p goes back in. */
ALWAYS_INLINE void fold(num *out, limb t[2 * LIMBS]) {
    const limb c = 0 - PRIME[0];
    multiply_row(t, c, FOUR(t[4], t[5], t[6], t[7]), true);
    limb above = t[4] + 1;
    add_masked(t, PRIME, add_carrying(t, FOUR(above * c, multiply_high(above, c), 0, 0), ~(limb)0));
    copy_limbs(out->v, t);
}

/* As P-256's prime ends in -1, the multiple of it that clears the lowest limb is that limb. */
ALWAYS_INLINE void montgomery(num *out, limb t[2 * LIMBS]) {
    EACH_LIMB {
        limb q = t[0];
        copy_limbs(t, FOUR(t[1], t[2], t[3], 0));
        add_wrapping(t, FOUR(q << 32, q >> 32, q * PRIME[3], multiply_high(q, PRIME[3])));
    }
    store_reduced(out, t, add_carrying(t, t + LIMBS, 0));
}

ALWAYS_INLINE void reduce(num *out, limb t[2 * LIMBS]) {
    if (constants.id == SIGMOTE_P256) {
        montgomery(out, t);
    } else {
        fold(out, t);
    }
}

static void mul(num *out, const num *a, const num *b) {
    limb t[2 * LIMBS];
    multiply_limbs(t, a->v, b->v);
    reduce(out, t);
}

static void sqr(num *out, const num *a) {
    limb t[2 * LIMBS + 1];
    square_limbs(t, a->v);
    reduce(out, t);
}

static void add(num *out, const num *a, const num *b) {
    limb t[LIMBS];
    copy_limbs(t, a->v);
    store_reduced(out, t, add_carrying(t, b->v, 0));
}

static void sub(num *out, const num *a, const num *b) {
    limb t[LIMBS];
    copy_limbs(t, a->v);
    add_masked(t, PRIME, sub_borrowing(t, b->v));
    copy_limbs(out->v, t);
}
