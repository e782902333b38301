/* Feeds SHA-512's assembly two blocks at a time. */
#include "crypto/hash/sha512.h"

#if SHA512_AVX2
#include "crypto/hash/sha2_round.h"

enum { BLOCK = 128 };

/* In sha512_avx2_pair.S. `table` is scratch space, and `second` may be NULL. */
void sigmote_sha512_avx2_pair(const uint64_t constants[80], uint64_t table[160],
                              const uint8_t *first, const uint8_t *second, uint64_t state[8]);

/* The `in_place` blocks of `data`, then the `padded` blocks of `tail`. */
static void compress(uint64_t state[8], const uint8_t *data, size_t in_place, const uint8_t *tail,
                     size_t padded) {
    _Alignas(32) uint64_t table[160];
    size_t count = in_place + padded;
    for (size_t i = 0; i < count; i += 2) {
        const uint8_t *pair[2] = {NULL, NULL};
        for (size_t j = i; j < min_size(i + 2, count); j++) {
            pair[j - i] = j < in_place ? data + BLOCK * j : tail + BLOCK * (j - in_place);
        }
        sigmote_sha512_avx2_pair(sigmote_sha512_constants, table, pair[0], pair[1], state);
    }
    sigmote_wipe(table, sizeof table);
}

void sigmote_sha512_blocks_avx2(uint64_t state[8], const uint8_t *data, size_t count) {
    compress(state, data, count, NULL, 0);
}

void sigmote_sha512_avx2(uint8_t out[64], const uint8_t *data, size_t size) {
    uint8_t tail[2 * BLOCK];
    uint64_t state[8];
    size_t padded = sha2_pad(tail, BLOCK, data, size);
    memcpy(state, sigmote_sha512_iv, sizeof state);
    compress(state, data, size / BLOCK, tail, padded);
    for (size_t i = 0; i < 8; i++) {
        uint64_t word = __builtin_bswap64(state[i]);
        memcpy(out + 8 * i, &word, 8);
    }
    sigmote_wipe(tail, BLOCK * padded);
    sigmote_wipe(state, sizeof state);
}
#endif
