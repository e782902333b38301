/* Inversion by division steps: Bernstein and Yang, "Fast constant-time gcd computation and modular
 * inversion", 2019. With delta starting at 1/2, 590 steps are enough for any 256-bit input
 * (Wuille's bound); we take 600. Signed numbers are assumed to shift arithmetically. */
#include "crypto/ec/invert.h"
#include "crypto/ec/rv32/rv32.h"
#include <sigmote/io.h>

#define DIGIT_MASK (((limb)1 << DIVSTEPS) - 1)

static limb negate_if(limb value, limb mask) {
    return (value ^ mask) - mask;
}

#if SIGMOTE_TUNED_TRANSFORM || SIGMOTE_EC_AARCH64
#define divsteps sigmote_divsteps
#elif SIGMOTE_RV32
static void divsteps(inversion *state) {
    state->delta = sigmote_divsteps_rv32(&state->batch, state->delta, state->f.v[0], state->g.v[0]);
}
#else
/* One step: where g is odd, add f to it, or, if delta is positive too, take f from it and let the
 * old g be the new f. Then halve g. The rows (u, v) and (q, r) follow f and g; doubling the first
 * stands for halving the second. */
static void divsteps(inversion *state) {
    limb f = (limb)state->f.v[0], g = (limb)state->g.v[0];
    signed_limb delta = state->delta;
    limb u = 1, v = 0, q = 0, r = 1;
    for (int i = 0; i < DIVSTEPS; i++) {
        limb odd = mask_of(g & 1);
        limb swap = odd & ~mask_if_negative(delta);
        g += negate_if(f & odd, swap);
        q += negate_if(u & odd, swap);
        r += negate_if(v & odd, swap);
        f += g & swap;
        u = (u + (q & swap)) * 2;
        v = (v + (r & swap)) * 2;
        g /= 2;
        delta = (signed_limb)negate_if((limb)delta, swap) + 2;
    }
    state->batch = (transition){(signed_limb)u, (signed_limb)v, (signed_limb)q, (signed_limb)r};
    state->delta = delta;
}
#endif

static void to_digits(digits *out, const num *a) {
    for (size_t i = 0; i < DIGITS; i++) {
        size_t at = i * DIVSTEPS / LIMB_BITS, shift = i * DIVSTEPS % LIMB_BITS;
        limb above = at + 1 < LIMBS && shift > 0 ? a->v[at + 1] << (LIMB_BITS - shift) : 0;
        out->v[i] = (signed_limb)((a->v[at] >> shift | above) & DIGIT_MASK);
    }
}

/* Limb i starts within digit i, and ends within the next. */
static void from_digits(num *out, const digits *a) {
    for (size_t i = 0; i < LIMBS; i++) {
        size_t shift = i * (LIMB_BITS - DIVSTEPS);
        out->v[i] = (limb)a->v[i] >> shift | (limb)a->v[i + 1] << (DIVSTEPS - shift);
    }
}

static signed_limb low_digit(limb sum) {
    return (signed_limb)(sum & DIGIT_MASK);
}

#if !SIGMOTE_TUNED_TRANSFORM
/* (a, b) = (t (a, b) + (to_a m, to_b m)) / 2^DIVSTEPS, which must be exact. NULL stands for 0. */
static inline void transform(digits *a, digits *b, const transition *t, const digits *m,
                             signed_limb to_a, signed_limb to_b) {
    column sum_a = {0}, sum_b = {0};
#if SIGMOTE_EC_AARCH64
#pragma GCC unroll 5
#endif
    for (size_t i = 0; i < DIGITS; i++) {
        column_add_signed_product(&sum_a, t->u, a->v[i]);
        column_add_signed_product(&sum_a, t->v, b->v[i]);
        column_add_signed_product(&sum_b, t->q, a->v[i]);
        column_add_signed_product(&sum_b, t->r, b->v[i]);
        if (m != NULL) {
            column_add_signed_product(&sum_a, to_a, m->v[i]);
            column_add_signed_product(&sum_b, to_b, m->v[i]);
        }
        if (i > 0) {
            a->v[i - 1] = low_digit(column_low(sum_a));
            b->v[i - 1] = low_digit(column_low(sum_b));
        }
        column_shift(&sum_a, DIVSTEPS);
        column_shift(&sum_b, DIVSTEPS);
    }
    a->v[DIGITS - 1] = (signed_limb)column_low(sum_a);
    b->v[DIGITS - 1] = (signed_limb)column_low(sum_b);
}
#endif

/* The multiple of m that makes x d + y e divisible by 2^DIVSTEPS and keeps the quotient in
 * (-2m, m): as if m were first added to a negative d or e, and less than 2^DIVSTEPS m taken off. */
static signed_limb multiple(const inversion *state, signed_limb x, signed_limb y) {
    limb raised = ((limb)x & mask_if_negative(state->d.v[DIGITS - 1])) +
                  ((limb)y & mask_if_negative(state->e.v[DIGITS - 1]));
    limb low =
        multiply_low((limb)x, (limb)state->d.v[0]) + multiply_low((limb)y, (limb)state->e.v[0]);
    return (signed_limb)(raised - ((raised - multiply_low(low, state->m_inverse)) & DIGIT_MASK));
}

/* Negates `a` under the mask, and adds m if that is then negative or a negated zero. */
static void lift(digits *a, const digits *m, limb negate) {
    limb add = mask_if_negative(a->v[DIGITS - 1]) ^ negate;
    signed_limb sum = 0;
    for (size_t i = 0; i < DIGITS; i++) {
        sum += (signed_limb)(negate_if((limb)a->v[i], negate) + ((limb)m->v[i] & add));
        a->v[i] = i + 1 < DIGITS ? low_digit((limb)sum) : sum;
        sum >>= DIVSTEPS;
    }
}

void sigmote_inversion_start(inversion *state, const invert_job *job) {
    *state = (inversion){.e = {{1}}, .m_inverse = job->m->inverse, .delta = 1};
    to_digits(&state->m, &job->m->value);
    to_digits(&state->g, job->value);
    state->f = state->m;
}

void sigmote_inversion_apply(inversion *state) {
    const transition t = state->batch;
#if SIGMOTE_TUNED_TRANSFORM
    sigmote_transform_fg(state);
    sigmote_transform_de(state, multiple(state, t.u, t.v), multiple(state, t.q, t.r));
#else
    transform(&state->f, &state->g, &t, NULL, 0, 0);
    transform(&state->d, &state->e, &t, &state->m, multiple(state, t.u, t.v),
              multiple(state, t.q, t.r));
#endif
}

void sigmote_inversion_batch(inversion *state) {
    divsteps(state);
    sigmote_inversion_apply(state);
}

void sigmote_inversion_finish(inversion *state, const invert_job *job) {
    lift(&state->d, &state->m, 0);
    lift(&state->d, &state->m, mask_if_negative(state->f.v[DIGITS - 1]));
    from_digits(job->value, &state->d);
    sigmote_wipe(state, sizeof *state);
}

void sigmote_invert(const invert_job *jobs, size_t count) {
    for (const invert_job *job = jobs; job < jobs + count; job++) {
        inversion state;
        sigmote_inversion_start(&state, job);
        for (int i = 0; i < BATCHES; i++) {
            divsteps(&state);
            sigmote_inversion_apply(&state);
        }
        sigmote_inversion_finish(&state, job);
    }
}
