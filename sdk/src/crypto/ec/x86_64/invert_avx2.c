/* Two inversions at once. Each division step waits for the last, so the second is almost free. */
#include "crypto/ec/x86_64/adx.h"

#if SIGMOTE_EC_ADX
#include <immintrin.h>

#define AVX2 __attribute__((target("avx2")))

/* Lanes 0 and 1 serve one inversion, and lanes 2 and 3 the other. */
typedef __v4du lanes;

AVX2 static inline lanes spread(signed_limb first, signed_limb second) {
    return (lanes){(limb)first, (limb)first, (limb)second, (limb)second};
}

AVX2 static inline lanes choose(lanes mask, lanes if_set, lanes if_clear) {
    return (lanes)_mm256_blendv_pd((__m256d)if_clear, (__m256d)if_set, (__m256d)mask);
}

/* The steps of invert.c, but f is doubled in place of halving g, so g's low bit moves up. */
AVX2 static void divsteps(inversion *a, inversion *b) {
    lanes f = spread(a->f.v[0], b->f.v[0]), g = spread(a->g.v[0], b->g.v[0]);
    lanes uv = {1, 0, 1, 0}, qr = {0, 1, 0, 1}, bit = {1, 1, 1, 1};
    /* This is negative where delta is positive, and flipping its bits negates delta. */
    lanes count = ~spread(a->delta >> 1, b->delta >> 1);
#pragma GCC unroll 6
    for (int i = 0; i < DIVSTEPS; i++) {
        lanes positive = (lanes)((__v4di)count < 0), odd = (lanes)((g & bit) == bit);
        lanes swap = positive & odd;
        lanes next_f = choose(swap, g, f), next_uv = choose(swap, qr, uv);
        g += ((f ^ positive) - positive) & odd;
        qr += ((uv ^ positive) - positive) & odd;
        f = next_f + next_f;
        uv = next_uv + next_uv;
        count = (count ^ swap) - 1;
        bit += bit;
    }
    inversion *const both[] = {a, b};
    for (size_t i = 0; i < 2; i++) {
        both[i]->delta = (signed_limb)(~count[2 * i] * 2 + 1);
        both[i]->batch = (transition){(signed_limb)uv[2 * i], (signed_limb)uv[2 * i + 1],
                                      (signed_limb)qr[2 * i], (signed_limb)qr[2 * i + 1]};
    }
}

/* The same steps in general registers, for CPUs that have more of those units than vector ones. For
 * a quarter of a batch, f and its row fit one word, and g and its row another. */
enum { QUARTER = DIVSTEPS / 4, FIELD = 20 };

typedef struct packed {
    signed_limb f, g, count;
} packed;

static inline packed pack(limb f, limb g, signed_limb count) {
    const limb low = (1 << QUARTER) - 1;
    return (packed){(signed_limb)(f & low) + (1LL << (FIELD + QUARTER)),
                    (signed_limb)(g & low) + (1LL << (2 * FIELD + QUARTER)), count};
}

static inline void step(packed *s) {
    signed_limb swap = s->count >> 63, addend = (s->f ^ swap) - swap;
    __asm__("testb $1, %b[g]\n\tcmovz %[zero], %[addend]\n\tcmovz %[zero], %[swap]\n\t"
            "test %[swap], %[swap]\n\tcmovnz %[g], %[f]"
            : [addend] "+&r"(addend), [swap] "+&r"(swap), [f] "+&r"(s->f)
            : [g] "r"(s->g), [zero] "r"(0LL)
            : "cc");
    s->g = (s->g + addend) >> 1;
    s->count = (s->count ^ swap) - 1;
}

/* Takes the quarter into the low digits `f` and `g`, and into the whole batch's transition. */
static inline void unpack(transition *t, limb *f, limb *g, const packed *s) {
    const signed_limb half = 1 << (FIELD - 1);
    signed_limb uv = (s->f + half) >> FIELD, qr = (s->g + half) >> FIELD;
    signed_limb v = (uv + half) >> FIELD, r = (qr + half) >> FIELD;
    signed_limb u = uv - v * (1 << FIELD), q = qr - r * (1 << FIELD);
    limb next_f = ((limb)u * *f + (limb)v * *g) >> QUARTER;
    *g = ((limb)q * *f + (limb)r * *g) >> QUARTER;
    *f = next_f;
    *t = (transition){u * t->u + v * t->q, u * t->v + v * t->r, q * t->u + r * t->q,
                      q * t->v + r * t->r};
}

static void divsteps_packed(inversion *a, inversion *b) {
    limb f[] = {(limb)a->f.v[0], (limb)b->f.v[0]}, g[] = {(limb)a->g.v[0], (limb)b->g.v[0]};
    packed one = {.count = ~(a->delta >> 1)}, other = {.count = ~(b->delta >> 1)};
    transition t[] = {{1, 0, 0, 1}, {1, 0, 0, 1}};
#pragma GCC unroll 4
    for (int quarter = 0; quarter < 4; quarter++) {
        one = pack(f[0], g[0], one.count);
        other = pack(f[1], g[1], other.count);
#pragma GCC unroll 15
        for (int i = 0; i < QUARTER; i++) {
            step(&one);
            step(&other);
        }
        unpack(&t[0], &f[0], &g[0], &one);
        unpack(&t[1], &f[1], &g[1], &other);
    }
    a->delta = ~one.count * 2 + 1;
    b->delta = ~other.count * 2 + 1;
    a->batch = t[0];
    b->batch = t[1];
}

static inline void invert(const invert_job *jobs, size_t count,
                          void (*steps)(inversion *, inversion *)) {
    inversion states[2];
    for (size_t i = 0; i < count; i++) {
        sigmote_inversion_start(&states[i], &jobs[i]);
    }
    for (int batch = 0; batch < BATCHES; batch++) {
        steps(&states[0], &states[count - 1]);
        for (size_t i = 0; i < count; i++) {
            sigmote_inversion_apply(&states[i]);
        }
    }
    for (size_t i = 0; i < count; i++) {
        sigmote_inversion_finish(&states[i], &jobs[i]);
    }
}

void sigmote_invert_avx2(const invert_job *jobs, size_t count) {
    invert(jobs, count, divsteps);
}

void sigmote_invert_packed(const invert_job *jobs, size_t count) {
    invert(jobs, count, divsteps_packed);
}
#endif
