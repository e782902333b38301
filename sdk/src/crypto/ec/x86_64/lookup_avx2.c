#include "crypto/ec/x86_64/adx.h"

#if SIGMOTE_EC_ADX
#include <immintrin.h>

__attribute__((target("avx2"))) void sigmote_point_lookup_avx2(affine *out, const affine *table,
                                                               unsigned count, limb index) {
    const __m256i wanted = _mm256_set1_epi32((int)index), one = _mm256_set1_epi32(1);
    __m256i at = _mm256_setzero_si256(), x = at, y = at;
#pragma GCC unroll 4
    for (unsigned i = 0; i < count; i++) {
        __m256i mask = _mm256_cmpeq_epi32(at, wanted);
        x = _mm256_or_si256(x, _mm256_and_si256(mask, _mm256_loadu_si256((void *)&table[i].x)));
        y = _mm256_or_si256(y, _mm256_and_si256(mask, _mm256_loadu_si256((void *)&table[i].y)));
        at = _mm256_add_epi32(at, one);
    }
    _mm256_storeu_si256((void *)&out->x, x);
    _mm256_storeu_si256((void *)&out->y, y);
}
#endif
