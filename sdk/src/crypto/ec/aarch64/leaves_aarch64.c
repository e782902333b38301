/* The leaves on AArch64 that serve both curves. */
#include "crypto/ec/leaves.h"

#if SIGMOTE_EC_AARCH64
#include "crypto/ec/aarch64/chains.h"

limb sigmote_num_add_if(num *out, const num *a, const num *b, limb mask) {
    limb t[LIMBS];
    copy_limbs(t, a->v);
    limb carry =
        add_carrying(t, FOUR(b->v[0] & mask, b->v[1] & mask, b->v[2] & mask, b->v[3] & mask), 0);
    copy_limbs(out->v, t);
    return carry;
}

limb sigmote_num_sub(num *out, const num *a, const num *b) {
    limb t[LIMBS];
    copy_limbs(t, a->v);
    limb borrow = sub_borrowing(t, b->v) & 1;
    copy_limbs(out->v, t);
    return borrow;
}

void sigmote_num_mul(limb product[2 * LIMBS], const num *a, const num *b) {
    limb t[2 * LIMBS];
    multiply_limbs(t, a->v, b->v);
    copy_limbs(product, t);
    copy_limbs(product + LIMBS, t + LIMBS);
}

/* v0 to v3 gather the entry. v4 is the index less the entries read, and v5 is 1. */
#define ENTRY                                    \
    "ld1 {v16.16b - v19.16b}, [%[table]], #64\n" \
    "cmeq v6.16b, v4.16b, #0\n"                  \
    "sub v4.16b, v4.16b, v5.16b\n"               \
    "bit v0.16b, v16.16b, v6.16b\n"              \
    "bit v1.16b, v17.16b, v6.16b\n"              \
    "bit v2.16b, v18.16b, v6.16b\n"              \
    "bit v3.16b, v19.16b, v6.16b\n"

void sigmote_point_scan(affine *out, const affine *table, unsigned count, limb index) {
    __asm__ volatile("dup v4.16b, %w[index]\n movi v5.16b, #1\n"
                     "1:" ENTRY ENTRY ENTRY ENTRY "subs %w[count], %w[count], #4\n b.ne 1b\n"
                     "st1 {v0.16b - v3.16b}, [%[out]]"
                     : [table] "+&r"(table), [count] "+&r"(count)
                     : [index] "r"(index), [out] "r"(out)
                     : "v0", "v1", "v2", "v3", "v4", "v5", "v6", "v16", "v17", "v18", "v19", "cc",
                       "memory");
}

/* A batch of invert.c is three runs of 20 steps. In a run, the low bits of f or g and its row of
 * the matrix fit one register, as f - 2^21 u - 2^42 v. The rows start at 2^20 times the identity,
 * so that g's can be halved along with it. An entry is above -2^20 and at most 2^20. */
enum { RUN = 20, FIELD = RUN + 1 };

/* The flags say whether g is odd. CCMP makes them say whether f and g swap. */
#define STEP                        \
    "csel %[term], %[f], xzr, ne\n" \
    "ccmp %[delta], xzr, #8, ne\n"  \
    "cneg %[delta], %[delta], ge\n" \
    "cneg %[term], %[term], ge\n"   \
    "csel %[f], %[g], %[f], ge\n"   \
    "add %[g], %[g], %[term]\n"     \
    "add %[delta], %[delta], #2\n"  \
    "tst %[g], #2\n"                \
    "asr %[g], %[g], #1\n"
#define FIVE(text) text text text text text

ALWAYS_INLINE void unpack(signed_limb *left, signed_limb *right, limb row) {
    row += (limb)1 << RUN | (limb)1 << (FIELD + RUN);
    *left = ((signed_limb)1 << RUN) - (signed_limb)(row >> FIELD & (((limb)1 << FIELD) - 1));
    *right = -((signed_limb)row >> 2 * FIELD);
}

void sigmote_divsteps(inversion *state) {
    limb f = (limb)state->f.v[0], g = (limb)state->g.v[0];
    signed_limb delta = state->delta;
    transition all = {1, 0, 0, 1}, t;
    UNROLLED for (int run = 0; run < DIVSTEPS / RUN; run++) {
        const limb unit = (limb)1 << RUN;
        limb f_row = f % unit - (unit << FIELD), g_row = g % unit - (unit << 2 * FIELD), term;
        __asm__("tst %[g], #1\n" FIVE(STEP STEP STEP STEP)
                : [f] "+r"(f_row), [g] "+r"(g_row), [delta] "+r"(delta), [term] "=&r"(term)
                :
                : "cc");
        unpack(&t.u, &t.v, f_row);
        unpack(&t.q, &t.r, g_row);
        limb next_f = ((limb)t.u * f + (limb)t.v * g) >> RUN;
        g = ((limb)t.q * f + (limb)t.r * g) >> RUN;
        f = next_f;
        all = (transition){t.u * all.u + t.v * all.q, t.u * all.v + t.v * all.r,
                           t.q * all.u + t.r * all.q, t.q * all.v + t.r * all.r};
    }
    state->batch = all;
    state->delta = delta;
}
#endif
