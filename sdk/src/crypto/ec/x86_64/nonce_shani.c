/* RFC 6979's first nonce on the SHA extensions. Each hash waits for the one before, so it pays to
 * hand digests on as words, and never as bytes. */
#include "crypto/ec/nonce.h"

#if SIGMOTE_X86_64
#include "crypto/hash/x86_64/sha256_shani.h"

/* Eight words: a digest, or half a block. */
typedef struct half {
    __m128i first, second;
} half;

typedef struct hmac_key {
    shani_state inner, outer;
} hmac_key;

static SHANI __attribute__((noinline)) void compress(shani_state *state, __m128i w0, __m128i w1,
                                                     __m128i w2, __m128i w3) {
    shani_state v = *state;
    __m128i w[4] = {w0, w1, w2, w3};
    UNROLLED for (size_t i = 0; i < 16; i++) {
        shani_rounds_on_words(&v, w, i);
    }
    *state = shani_add(*state, v);
}

ALWAYS_INLINE SHANI half words_of(const shani_state *state) {
    return (half){_mm_shuffle_epi32(_mm_unpackhi_epi64(state->cdgh, state->abef), 0x1b),
                  _mm_shuffle_epi32(_mm_unpacklo_epi64(state->cdgh, state->abef), 0x1b)};
}

/* Ends a hash of one block, which gave `start`, and 32 bytes more. */
ALWAYS_INLINE SHANI half finish(shani_state *work, const shani_state *start, half message) {
    *work = *start;
    compress(work, message.first, message.second, _mm_setr_epi32(INT32_MIN, 0, 0, 0),
             _mm_setr_epi32(0, 0, 0, (64 + 32) * 8));
    return words_of(work);
}

ALWAYS_INLINE SHANI half hmac(shani_state *work, const hmac_key *key, half message) {
    return finish(work, &key->outer, finish(work, &key->inner, message));
}

ALWAYS_INLINE SHANI void absorb_pad(shani_state *state, half key, char flip) {
    __m128i pad = _mm_set1_epi8(flip);
    *state = shani_load(sigmote_sha256_iv);
    compress(state, _mm_xor_si128(key.first, pad), _mm_xor_si128(key.second, pad), pad, pad);
}

SHANI void sigmote_nonce_first_shani(nonce_generator *generator, const uint8_t secret[32],
                                     const uint8_t digest[32]) {
    enum { BITS = (64 + 32 + 65) * 8 };
    /* What follows V in the message: the separator, the seed and the padding. */
    uint8_t rest[96] = {[65] = 0x80, [94] = BITS >> 8, [95] = BITS & 0xff};
    memcpy(rest + 1, secret, 32);
    memcpy(rest + 33, digest, 32);
    __m128i w[6];
    for (size_t i = 0; i < 6; i++) {
        w[i] = shani_swap_bytes(shani_words(rest + 16 * i));
    }

    hmac_key key = {shani_load(generator->inner), shani_load(generator->outer)};
    half v = {_mm_set1_epi8(1), _mm_set1_epi8(1)};
    shani_state work;
    for (int separator = 0; separator < 2; separator++) {
        work = key.inner;
        compress(&work, v.first, v.second, _mm_or_si128(w[0], _mm_cvtsi32_si128(separator << 24)),
                 w[1]);
        compress(&work, w[2], w[3], w[4], w[5]);
        half k = finish(&work, &key.outer, words_of(&work));
        absorb_pad(&key.inner, k, 0x36);
        absorb_pad(&key.outer, k, 0x5c);
        v = hmac(&work, &key, v);
    }
    v = hmac(&work, &key, v);

    _mm_storeu_si128((void *)generator->v, shani_swap_bytes(v.first));
    _mm_storeu_si128((void *)(generator->v + 16), shani_swap_bytes(v.second));
    shani_store(generator->inner, key.inner);
    shani_store(generator->outer, key.outer);
    sigmote_wipe(rest, sizeof rest);
    sigmote_wipe(w, sizeof w);
    sigmote_wipe(&key, sizeof key);
    sigmote_wipe(&work, sizeof work);
}
#endif
