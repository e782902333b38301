/* Feeds the assembly two blocks at a time. */
#include "crypto/hash/x86_64/sha2_avx2.h"

#if SHA2_AVX2
#include "crypto/hash/sha256.h"
#include "crypto/hash/sha2_round.h"
#include "crypto/hash/sha512.h"

/* `table` is scratch space of twice the constants' size, and `second` may be NULL. */
typedef void pair_function(const void *constants, void *table, const uint8_t *first,
                           const uint8_t *second, void *state);
pair_function sigmote_sha256_avx2_pair, sigmote_sha512_avx2_pair;

typedef struct variant {
    size_t word, rounds;
    const void *iv, *constants;
    pair_function *pair;
} variant;

static const variant sha256 = {4, 64, sigmote_sha256_iv, sigmote_sha256_constants,
                               sigmote_sha256_avx2_pair};
static const variant sha512 = {8, 80, sigmote_sha512_iv, sigmote_sha512_constants,
                               sigmote_sha512_avx2_pair};

/* The `in_place` blocks of `data`, then the `padded` blocks of `tail`. */
ALWAYS_INLINE void compress(const variant *kind, void *state, const uint8_t *data, size_t in_place,
                            const uint8_t *tail, size_t padded) {
    _Alignas(32) uint64_t table[160];
    size_t block = 16 * kind->word, count = in_place + padded;
    for (size_t i = 0; i < count; i += 2) {
        const uint8_t *pair[2] = {NULL, NULL};
        for (size_t j = 0; j < 2 && i + j < count; j++) {
            pair[j] = i + j < in_place ? data + block * (i + j) : tail + block * (i + j - in_place);
        }
        kind->pair(kind->constants, table, pair[0], pair[1], state);
    }
    sigmote_wipe(table, 2 * kind->word * kind->rounds);
}

/* Here the padding can share a pair with the message's last block. */
ALWAYS_INLINE void hash(const variant *kind, void *state, const uint8_t *data, size_t size) {
    uint8_t tail[256];
    size_t block = 16 * kind->word, padded = sha2_pad(tail, block, data, size);
    memcpy(state, kind->iv, 8 * kind->word);
    compress(kind, state, data, size / block, tail, padded);
    sigmote_wipe(tail, block * padded);
}

void sigmote_sha256_blocks_avx2(uint32_t state[8], const uint8_t *data, size_t count) {
    compress(&sha256, state, data, count, NULL, 0);
}

void sigmote_sha512_blocks_avx2(uint64_t state[8], const uint8_t *data, size_t count) {
    compress(&sha512, state, data, count, NULL, 0);
}

void sigmote_sha256_avx2(uint8_t out[32], const uint8_t *data, size_t size) {
    uint32_t state[8];
    hash(&sha256, state, data, size);
    for (size_t i = 0; i < 8; i++) {
        uint32_t word = __builtin_bswap32(state[i]);
        memcpy(out + sizeof word * i, &word, sizeof word);
    }
    sigmote_wipe(state, sizeof state);
}

void sigmote_sha512_avx2(uint8_t out[64], const uint8_t *data, size_t size) {
    uint64_t state[8];
    hash(&sha512, state, data, size);
    for (size_t i = 0; i < 8; i++) {
        uint64_t word = __builtin_bswap64(state[i]);
        memcpy(out + sizeof word * i, &word, sizeof word);
    }
    sigmote_wipe(state, sizeof state);
}
#endif
