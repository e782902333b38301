/* AES-NI. Eight blocks are in flight wherever the mode allows, to hide the latency of a round. */
#include "crypto/aes/aes.h"

#if SIGMOTE_X86_64
#include <immintrin.h>

#define AESNI __attribute__((target("aes,sse4.1")))
#define INLINE static inline __attribute__((always_inline)) AESNI
#define EACH(i, count) _Pragma("GCC unroll 8") for (size_t i = 0; (i) < (count); (i)++)

enum { WIDE = 8 };

typedef enum mode { ECB, CBC, CTR, XEX } mode;

INLINE __m128i load(const void *blocks, size_t index) {
    return _mm_loadu_si128((const __m128i *)blocks + index);
}

INLINE void store(void *blocks, size_t index, __m128i value) {
    _mm_storeu_si128((__m128i *)blocks + index, value);
}

INLINE __m128i reverse_bytes(__m128i x) {
    return _mm_shuffle_epi8(x, _mm_set_epi8(0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15));
}

/* `tops` has the top words of the mask's halves, swapped. It is doubled apart from the mask, so
 * that a group's carries need not wait for one another. */
INLINE __m128i next_mask(__m128i mask, __m128i *tops) {
    __m128i carries = _mm_srai_epi32(*tops, 31);
    *tops = _mm_add_epi32(*tops, *tops);
    return _mm_add_epi64(mask, mask) ^ (carries & _mm_set_epi32(0, 1, 0, 0x87));
}

/* With four equal columns, ShiftRows changes nothing. */
AESNI uint32_t sigmote_aesni_sub_word(uint32_t word) {
    __m128i columns = _mm_set1_epi32((int)word);
    return (uint32_t)_mm_cvtsi128_si32(_mm_aesenclast_si128(columns, _mm_setzero_si128()));
}

INLINE void middle_rounds(const sigmote_aes *aes, __m128i *x, size_t count, bool decrypt) {
#define ROUND(number)                                                               \
    EACH(i, count) {                                                                \
        __m128i key = load(aes->round_keys, number);                                \
        x[i] = decrypt ? _mm_aesdec_si128(x[i], key) : _mm_aesenc_si128(x[i], key); \
    }
    _Pragma("GCC unroll 9") for (size_t round = 1; round < 10; round++) {
        ROUND(round)
    }
    if (aes->rounds > 10) {
        EACH(round, 4) {
            ROUND(10 + round)
        }
    }
#undef ROUND
}

/* `count` blocks. `carried` is the mode's chain, byte-reversed counter or mask. Every mode ends in
 * an XOR, which joins the last round's key. */
INLINE void group(const sigmote_aes *aes, __m128i *carried, uint8_t *out, const uint8_t *in,
                  size_t count, mode kind, bool decrypt) {
    __m128i x[WIDE];
    __m128i masks[WIDE];
    __m128i tops = _mm_shuffle_epi32(*carried, 0x13);
    __m128i last_key = load(aes->round_keys, aes->rounds);
    EACH(i, count) {
        x[i] = kind == CTR ? reverse_bytes(*carried) : load(in, i);
        if (kind == CTR) {
            *carried = _mm_add_epi32(*carried, _mm_cvtsi32_si128(1));
        } else if (kind == XEX) {
            masks[i] = *carried;
            x[i] ^= *carried;
            *carried = next_mask(*carried, &tops);
        }
        x[i] ^= load(aes->round_keys, 0);
    }
    middle_rounds(aes, x, count, decrypt);
    EACH(i, count) {
        __m128i key = last_key;
        if (kind == CBC) {
            key ^= *carried;
            *carried = load(in, i);
        } else if (kind != ECB) {
            key ^= kind == XEX ? masks[i] : load(in, i);
        }
        store(out, i, decrypt ? _mm_aesdeclast_si128(x[i], key) : _mm_aesenclast_si128(x[i], key));
    }
}

/* The keys of the equivalent inverse cipher (FIPS 197, 5.3.5). */
INLINE void invert_keys(sigmote_aes *inverse, const sigmote_aes *aes) {
    size_t rounds = inverse->rounds = aes->rounds;
    for (size_t i = 0; i <= rounds; i++) {
        __m128i key = load(aes->round_keys, rounds - i);
        store(inverse->round_keys, i, i == 0 || i == rounds ? key : _mm_aesimc_si128(key));
    }
}

INLINE __m128i run(const sigmote_aes *aes, __m128i carried, uint8_t *out, const uint8_t *in,
                   size_t blocks, mode kind, bool decrypt) {
    sigmote_aes inverse;
    if (decrypt) {
        invert_keys(&inverse, aes);
        aes = &inverse;
    }
    size_t done = 0;
    for (; blocks - done >= WIDE; done += WIDE) {
        group(aes, &carried, out + done * BLOCK, in + done * BLOCK, WIDE, kind, decrypt);
    }
    for (; done < blocks; done++) {
        group(aes, &carried, out + done * BLOCK, in + done * BLOCK, 1, kind, decrypt);
    }
    if (decrypt) {
        sigmote_wipe(&inverse, sizeof inverse);
    }
    return carried;
}

AESNI void sigmote_aesni_encrypt(const sigmote_aes *aes, uint8_t *out, const uint8_t *in,
                                 size_t blocks) {
    run(aes, _mm_setzero_si128(), out, in, blocks, ECB, false);
}

AESNI void sigmote_aesni_decrypt(const sigmote_aes *aes, uint8_t *out, const uint8_t *in,
                                 size_t blocks) {
    run(aes, _mm_setzero_si128(), out, in, blocks, ECB, true);
}

AESNI void sigmote_aesni_unchain(const sigmote_aes *aes, uint8_t chain[16], uint8_t *out,
                                 const uint8_t *in, size_t blocks) {
    store(chain, 0, run(aes, load(chain, 0), out, in, blocks, CBC, true));
}

AESNI void sigmote_aesni_ctr32(const sigmote_aes *aes, uint8_t counter[16], uint8_t *out,
                               const uint8_t *in, size_t blocks) {
    size_t groups = aes->cpu & SIGMOTE_CPU_VAES ? blocks / AES_WIDE_BLOCKS : 0;
    if (groups > 0) {
        sigmote_aes_wide_ctr32(aes, counter, out, in, groups);
        out += groups * AES_WIDE_BLOCKS * BLOCK;
        in += groups * AES_WIDE_BLOCKS * BLOCK;
        blocks %= AES_WIDE_BLOCKS;
    }
    __m128i reversed = reverse_bytes(load(counter, 0));
    store(counter, 0, reverse_bytes(run(aes, reversed, out, in, blocks, CTR, false)));
}

AESNI void sigmote_aesni_xex(const sigmote_aes *aes, uint8_t tweak[16], uint8_t *out,
                             const uint8_t *in, size_t blocks, bool decrypt) {
    __m128i mask = load(tweak, 0);
    store(tweak, 0,
          decrypt ? run(aes, mask, out, in, blocks, XEX, true)
                  : run(aes, mask, out, in, blocks, XEX, false));
}

AESNI void sigmote_aesni_chain(const sigmote_aes *aes, uint8_t chain[16], uint8_t *out,
                               const uint8_t *in, size_t blocks) {
    __m128i x = load(chain, 0);
    for (size_t i = 0; i < blocks; i++) {
        __m128i whitened = load(in, i) ^ load(aes->round_keys, 0);
        __asm__("" : "+x"(whitened)); /* Keeps this XOR off the path that sets the pace. */
        x ^= whitened;
        middle_rounds(aes, &x, 1, false);
        x = _mm_aesenclast_si128(x, load(aes->round_keys, aes->rounds));
        if (out != NULL) {
            store(out, i, x);
        }
    }
    store(chain, 0, x);
}
#endif
