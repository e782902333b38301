/* Division steps with f, u and v packed in one register, and g, q and r in another. A step then
 * costs one addition and one shift for all six. */
#include "crypto/ec/x86_64/adx.h"

#if SIGMOTE_EC_ADX

/* After a run of STEPS, a register holds f - 2^21 u - 2^42 v, and no field passes 2^20 in size. */
enum { STEPS = 20, FIELD = STEPS + 1 };

static inline void unpack(int64_t *first, int64_t *second, int64_t packed) {
    int64_t both = (((int64_t)1 << (FIELD - 1)) - packed) >> FIELD;
    *second = (both + ((int64_t)1 << (FIELD - 1)) - 1) >> FIELD;
    *first = both - *second * ((int64_t)1 << FIELD);
}

static inline transition run(int64_t *delta, uint64_t f_low, uint64_t g_low) {
    const uint64_t low = ((uint64_t)1 << STEPS) - 1;
    int64_t f = (int64_t)(f_low & low) - ((int64_t)1 << (FIELD + STEPS));
    int64_t g = (int64_t)(g_low & low) - ((int64_t)1 << (2 * FIELD + STEPS));
    int64_t d = *delta;
#pragma GCC unroll 20
    for (int i = 0; i < STEPS; i++) {
        int64_t sum = g + f, difference = g - f, negated = 2 - d, kept = 2 + d, old_g = g;
        uint64_t positive = (uint64_t)-d >> 63;
        __asm__("test $1, %b[g]\n\t"
                "cmovnz %[sum], %[g]\n\t"
                "test %[positive], %[old_g]\n\t"
                "cmovnz %[difference], %[g]\n\t"
                "cmovnz %[old_g], %[f]\n\t"
                "cmovnz %[negated], %[kept]"
                : [g] "+&r"(g), [f] "+&r"(f), [kept] "+&r"(kept)
                : [sum] "r"(sum), [difference] "r"(difference), [negated] "r"(negated),
                  [positive] "r"(positive), [old_g] "r"(old_g)
                : "cc");
        g >>= 1;
        d = kept;
    }
    *delta = d;
    transition t;
    unpack(&t.u, &t.v, f);
    unpack(&t.q, &t.r, g);
    return t;
}

signed_limb sigmote_divsteps_adx(transition *out, signed_limb delta, limb f, limb g) {
    transition all = {1, 0, 0, 1};
#pragma GCC unroll 3
    for (int done = 0; done < DIVSTEPS; done += STEPS) {
        transition t = run(&delta, f, g);
        limb next_f = ((limb)t.u * f + (limb)t.v * g) >> STEPS;
        g = ((limb)t.q * f + (limb)t.r * g) >> STEPS;
        f = next_f;
        all = (transition){t.u * all.u + t.v * all.q, t.u * all.v + t.v * all.r,
                           t.q * all.u + t.r * all.q, t.q * all.v + t.r * all.r};
    }
    *out = all;
    return delta;
}
#endif
