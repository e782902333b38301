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

void sigmote_invert_avx2(const invert_job *jobs, size_t count) {
    inversion states[2];
    for (size_t i = 0; i < count; i++) {
        sigmote_inversion_start(&states[i], &jobs[i]);
    }
    for (int batch = 0; batch < BATCHES; batch++) {
        divsteps(&states[0], &states[count - 1]);
        for (size_t i = 0; i < count; i++) {
            sigmote_inversion_apply(&states[i]);
        }
    }
    for (size_t i = 0; i < count; i++) {
        sigmote_inversion_finish(&states[i], &jobs[i]);
    }
}
#endif
