/* GHASH by carry-less multiplication, as POLYVAL (RFC 8452, appendix A): on byte-reversed blocks,
 * with the key times x, and Montgomery reduction. Eight blocks share one reduction. */
#include "crypto/aes/aes.h"

#if SIGMOTE_X86_64
#include <immintrin.h>

#define CLMUL __attribute__((target("pclmul,sse4.1")))
#define INLINE static inline __attribute__((always_inline)) CLMUL

enum { WIDE = 8 };

/* An unreduced sum of products, in Karatsuba's three parts. */
typedef struct products {
    __m128i low, sums, high;
} products;

INLINE __m128i reverse_bytes(__m128i x) {
    return _mm_shuffle_epi8(x, _mm_set_epi8(0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15));
}

INLINE __m128i load(const uint8_t *block) {
    return reverse_bytes(_mm_loadu_si128((const __m128i *)block));
}

INLINE __m128i swap_halves(__m128i x) {
    return _mm_shuffle_epi32(x, 0x4e);
}

INLINE __m128i times_x(__m128i a) {
    __m128i overflow = _mm_shuffle_epi32(_mm_srai_epi32(a, 31), 0xff);
    __m128i shifted = _mm_add_epi64(a, a) | _mm_slli_si128(_mm_srli_epi64(a, 63), 8);
    return shifted ^ (overflow & _mm_set_epi64x(AES_MODULUS_HIGH, 1));
}

INLINE void accumulate(products *sum, __m128i a, __m128i b) {
    sum->low ^= _mm_clmulepi64_si128(a, b, 0x00);
    sum->high ^= _mm_clmulepi64_si128(a, b, 0x11);
    sum->sums ^= _mm_clmulepi64_si128(a ^ swap_halves(a), b ^ swap_halves(b), 0x00);
}

INLINE __m128i divide_by_x64(__m128i a) {
    return swap_halves(a) ^ _mm_clmulepi64_si128(a, _mm_set_epi64x(0, AES_MODULUS_HIGH), 0x00);
}

INLINE __m128i reduce(const products *sum) {
    __m128i middle = sum->sums ^ sum->low ^ sum->high;
    return sum->high ^ divide_by_x64(middle ^ divide_by_x64(sum->low));
}

INLINE __m128i multiply(__m128i a, __m128i b) {
    products product = {0};
    accumulate(&product, a, b);
    return reduce(&product);
}

/* Those of `factor`, from the highest down to the first. */
INLINE void powers_of(__m128i *powers, size_t count, __m128i factor) {
    powers[count - 1] = factor;
    for (size_t i = 2; i <= count; i++) {
        powers[count - i] = multiply(powers[count - i / 2], powers[count - (i - i / 2)]);
    }
}

CLMUL void sigmote_clmul_ghash(sigmote_cpu cpu, uint8_t hash[16], const uint8_t key[16],
                               const uint8_t *in, size_t blocks) {
    __m128i factor = times_x(load(key));
    __m128i x = load(hash);
    if (cpu & SIGMOTE_CPU_VAES && blocks >= (size_t)4 * AES_WIDE_BLOCKS) {
        __m128i powers[AES_WIDE_BLOCKS];
        powers_of(powers, AES_WIDE_BLOCKS, factor);
        sigmote_aes_wide_ghash(&x, powers, in, blocks / AES_WIDE_BLOCKS);
        sigmote_wipe(powers, sizeof powers);
        in += (blocks - blocks % AES_WIDE_BLOCKS) * BLOCK;
        blocks %= AES_WIDE_BLOCKS;
    }
    if (blocks >= WIDE) {
        __m128i powers[WIDE];
        powers_of(powers, WIDE, factor);
        for (; blocks >= WIDE; blocks -= WIDE, in += WIDE * BLOCK) {
            products sum = {0};
            _Pragma("GCC unroll 8") for (size_t i = 1; i < WIDE; i++) {
                accumulate(&sum, load(in + i * BLOCK), powers[i]);
            }
            accumulate(&sum, x ^ load(in), powers[0]);
            x = reduce(&sum);
        }
        sigmote_wipe(powers, sizeof powers);
    }
    for (size_t i = 0; i < blocks; i++) {
        x = multiply(x ^ load(in + i * BLOCK), factor);
    }
    _mm_storeu_si128((__m128i *)hash, reverse_bytes(x));
}
#endif
