/* SHA-256 on the x86 SHA extensions. */
#include "base/config.h"
#include "crypto/hash/bits.h"
#include "crypto/hash/sha256.h"

#if SIGMOTE_X86_64
#include <immintrin.h>

#define SHANI __attribute__((target("sha,sse4.1")))

ALWAYS_INLINE SHANI __m128i load(const void *from) {
    return _mm_loadu_si128(from);
}

/* The next four words of the schedule, from the last sixteen, oldest first. */
ALWAYS_INLINE SHANI __m128i schedule(__m128i w0, __m128i w4, __m128i w8, __m128i w12) {
    __m128i partial = _mm_add_epi32(_mm_sha256msg1_epu32(w0, w4), _mm_alignr_epi8(w12, w8, 4));
    return _mm_sha256msg2_epu32(partial, w12);
}

SHANI void sigmote_sha256_blocks_shani(uint32_t state[8], const uint8_t *data, size_t count) {
    const __m128i big_endian = _mm_set_epi64x(0x0c0d0e0f08090a0b, 0x0405060700010203);
    /* Vectors are named from their highest word down. */
    __m128i abcd = _mm_shuffle_epi32(load(state), 0x1b);
    __m128i efgh = _mm_shuffle_epi32(load(state + 4), 0x1b);
    __m128i abef = _mm_unpackhi_epi64(efgh, abcd);
    __m128i cdgh = _mm_unpacklo_epi64(efgh, abcd);
    for (; count > 0; count--, data += 64) {
        __m128i abef_before = abef, cdgh_before = cdgh;
        __m128i w[4];
        UNROLLED for (size_t i = 0; i < 16; i++) {
            w[i % 4] = i < 4 ? _mm_shuffle_epi8(load(data + 16 * i), big_endian)
                             : schedule(w[i % 4], w[(i + 1) % 4], w[(i + 2) % 4], w[(i + 3) % 4]);
            __m128i sum = _mm_add_epi32(w[i % 4], load(sigmote_sha256_constants + 4 * i));
            cdgh = _mm_sha256rnds2_epu32(cdgh, abef, sum);
            abef = _mm_sha256rnds2_epu32(abef, cdgh, _mm_shuffle_epi32(sum, 0x0e));
        }
        abef = _mm_add_epi32(abef, abef_before);
        cdgh = _mm_add_epi32(cdgh, cdgh_before);
    }
    abcd = _mm_unpackhi_epi64(cdgh, abef);
    efgh = _mm_unpacklo_epi64(cdgh, abef);
    _mm_storeu_si128((void *)state, _mm_shuffle_epi32(abcd, 0x1b));
    _mm_storeu_si128((void *)(state + 4), _mm_shuffle_epi32(efgh, 0x1b));
}
#endif
