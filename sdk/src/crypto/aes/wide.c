/* CTR and GHASH on four blocks a register, for long messages. clmul.c explains GHASH's form. */
#include "crypto/aes/aes.h"

#if SIGMOTE_X86_64
#include <immintrin.h>

#define WIDE __attribute__((target("avx512f,avx512bw,vaes,vpclmulqdq,pclmul")))
#define INLINE static inline __attribute__((always_inline)) WIDE
#define EACH(i, count) _Pragma("GCC unroll 8") for (size_t i = 0; (i) < (count); (i)++)

enum { VECTOR = 4 * BLOCK, VECTORS = AES_WIDE_BLOCKS / 4 };

INLINE __m512i four_of(const void *block) {
    return _mm512_broadcast_i32x4(_mm_loadu_si128(block));
}

INLINE __m512i reverse_bytes(__m512i x) {
    __m128i order = _mm_set_epi8(0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15);
    return _mm512_shuffle_epi8(x, _mm512_broadcast_i32x4(order));
}

WIDE void sigmote_aes_wide_ctr32(const sigmote_aes *aes, uint8_t counter[16], uint8_t *out,
                                 const uint8_t *in, size_t groups) {
    __m512i places = _mm512_set_epi64(0, 3, 0, 2, 0, 1, 0, 0);
    __m512i next = _mm512_add_epi32(reverse_bytes(four_of(counter)), places);
    for (; groups > 0; groups--, in += VECTORS * VECTOR, out += VECTORS * VECTOR) {
        __m512i x[VECTORS];
        EACH(i, VECTORS) {
            x[i] = reverse_bytes(next) ^ four_of(aes->round_keys);
            next = _mm512_add_epi32(next, _mm512_set_epi64(0, 4, 0, 4, 0, 4, 0, 4));
        }
        for (size_t round = 1; round < aes->rounds; round++) {
            EACH(i, VECTORS) {
                x[i] = _mm512_aesenc_epi128(x[i], four_of(aes->round_keys + 4 * round));
            }
        }
        EACH(i, VECTORS) {
            __m512i key = four_of(aes->round_keys + (size_t)4 * aes->rounds);
            key ^= _mm512_loadu_si512(in + i * VECTOR);
            _mm512_storeu_si512(out + i * VECTOR, _mm512_aesenclast_epi128(x[i], key));
        }
    }
    _mm_storeu_si128((__m128i *)counter, _mm512_castsi512_si128(reverse_bytes(next)));
}

INLINE __m512i swap_halves(__m512i x) {
    return _mm512_shuffle_epi32(x, (_MM_PERM_ENUM)0x4e);
}

INLINE __m512i divide_by_x64(__m512i a) {
    return swap_halves(a) ^ _mm512_clmulepi64_epi128(a, _mm512_set1_epi64(AES_MODULUS_HIGH), 0x00);
}

WIDE void sigmote_aes_wide_ghash(void *hash, const void *powers, const uint8_t *in, size_t groups) {
    __m512i factors[VECTORS];
    EACH(i, VECTORS) {
        factors[i] = _mm512_loadu_si512((const uint8_t *)powers + i * VECTOR);
    }
    __m128i x = _mm_loadu_si128(hash);
    for (; groups > 0; groups--, in += VECTORS * VECTOR) {
        __m512i low = {0}, sums = {0}, high = {0};
        EACH(step, VECTORS) { /* The first comes last, as only it waits for the hash so far. */
            size_t i = VECTORS - 1 - step;
            __m512i a = reverse_bytes(_mm512_loadu_si512(in + i * VECTOR)), b = factors[i];
            a ^= i == 0 ? _mm512_zextsi128_si512(x) : (__m512i){0};
            low ^= _mm512_clmulepi64_epi128(a, b, 0x00);
            high ^= _mm512_clmulepi64_epi128(a, b, 0x11);
            sums ^= _mm512_clmulepi64_epi128(a ^ swap_halves(a), b ^ swap_halves(b), 0x00);
        }
        __m512i four = high ^ divide_by_x64(sums ^ low ^ high ^ divide_by_x64(low));
        __m256i two = _mm512_castsi512_si256(four) ^ _mm512_extracti64x4_epi64(four, 1);
        x = _mm256_castsi256_si128(two) ^ _mm256_extracti128_si256(two, 1);
    }
    _mm_storeu_si128(hash, x);
}
#endif
