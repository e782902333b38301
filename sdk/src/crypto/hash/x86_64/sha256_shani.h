/* SHA-256 on the x86 SHA extensions, in steps that two messages can interleave. */
#ifndef SIGMOTE_CRYPTO_HASH_X86_64_SHA256_SHANI_H
#define SIGMOTE_CRYPTO_HASH_X86_64_SHA256_SHANI_H

#include "crypto/hash/bits.h"
#include "crypto/hash/sha256.h"
#include <immintrin.h>

#define SHANI __attribute__((target("sha,sse4.1")))

/* The working variables as the instructions want them, named from the highest word down. */
typedef struct shani_state {
    __m128i abef, cdgh;
} shani_state;

ALWAYS_INLINE SHANI __m128i shani_words(const void *from) {
    return _mm_loadu_si128(from);
}

ALWAYS_INLINE SHANI __m128i shani_swap_bytes(__m128i words) {
    return _mm_shuffle_epi8(words, _mm_set_epi64x(0x0c0d0e0f08090a0b, 0x0405060700010203));
}

ALWAYS_INLINE SHANI shani_state shani_load(const uint32_t state[8]) {
    __m128i abcd = _mm_shuffle_epi32(shani_words(state), 0x1b);
    __m128i efgh = _mm_shuffle_epi32(shani_words(state + 4), 0x1b);
    return (shani_state){_mm_unpackhi_epi64(efgh, abcd), _mm_unpacklo_epi64(efgh, abcd)};
}

ALWAYS_INLINE SHANI void shani_store(uint32_t state[8], shani_state from) {
    __m128i abcd = _mm_unpackhi_epi64(from.cdgh, from.abef);
    __m128i efgh = _mm_unpacklo_epi64(from.cdgh, from.abef);
    _mm_storeu_si128((void *)state, _mm_shuffle_epi32(abcd, 0x1b));
    _mm_storeu_si128((void *)(state + 4), _mm_shuffle_epi32(efgh, 0x1b));
}

ALWAYS_INLINE SHANI shani_state shani_add(shani_state a, shani_state b) {
    return (shani_state){_mm_add_epi32(a.abef, b.abef), _mm_add_epi32(a.cdgh, b.cdgh)};
}

ALWAYS_INLINE SHANI void shani_digest(uint8_t out[32], const uint32_t state[8]) {
    _mm_storeu_si128((void *)out, shani_swap_bytes(shani_words(state)));
    _mm_storeu_si128((void *)(out + 16), shani_swap_bytes(shani_words(state + 4)));
}

/* Rounds 4i to 4i + 3. `w` holds the last sixteen words of the schedule. */
ALWAYS_INLINE SHANI void shani_rounds_on_words(shani_state *v, __m128i w[4], size_t i) {
    if (i >= 4) {
        __m128i early = _mm_sha256msg1_epu32(w[i % 4], w[(i + 1) % 4]);
        __m128i middle = _mm_alignr_epi8(w[(i + 3) % 4], w[(i + 2) % 4], 4);
        w[i % 4] = _mm_sha256msg2_epu32(_mm_add_epi32(early, middle), w[(i + 3) % 4]);
    }
    __m128i sum = _mm_add_epi32(w[i % 4], shani_words(sigmote_sha256_constants + 4 * i));
    v->cdgh = _mm_sha256rnds2_epu32(v->cdgh, v->abef, sum);
    v->abef = _mm_sha256rnds2_epu32(v->abef, v->cdgh, _mm_shuffle_epi32(sum, 0x0e));
}

ALWAYS_INLINE SHANI void shani_rounds(shani_state *v, __m128i w[4], const uint8_t *block,
                                      size_t i) {
    if (i < 4) {
        w[i] = shani_swap_bytes(shani_words(block + 16 * i));
    }
    shani_rounds_on_words(v, w, i);
}

#endif
