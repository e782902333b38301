/* The functions of FIPS 180-4, section 4.1, for words and for vectors of words. E is the capital
 * sigma of the rounds, S the small sigma of the message schedule. */
#ifndef SIGMOTE_CRYPTO_HASH_SHA2_ROUND_H
#define SIGMOTE_CRYPTO_HASH_SHA2_ROUND_H

#include "crypto/hash/bits.h"

#define SHA2_CHOOSE(e, f, g) ((((f) ^ (g)) & (e)) ^ (g))
#define SHA2_MAJORITY(a, b, c) ((((a) ^ (b)) & ((b) ^ (c))) ^ (b))

#define SHA256_E0(x) (ROTATE_RIGHT32(x, 2) ^ ROTATE_RIGHT32(x, 13) ^ ROTATE_RIGHT32(x, 22))
#define SHA256_E1(x) (ROTATE_RIGHT32(x, 6) ^ ROTATE_RIGHT32(x, 11) ^ ROTATE_RIGHT32(x, 25))
#define SHA256_S0(x) (ROTATE_RIGHT32(x, 7) ^ ROTATE_RIGHT32(x, 18) ^ (x) >> 3)
#define SHA256_S1(x) (ROTATE_RIGHT32(x, 17) ^ ROTATE_RIGHT32(x, 19) ^ (x) >> 10)

#define SHA512_E0(x) (ROTATE_RIGHT64(x, 28) ^ ROTATE_RIGHT64(x, 34) ^ ROTATE_RIGHT64(x, 39))
#define SHA512_E1(x) (ROTATE_RIGHT64(x, 14) ^ ROTATE_RIGHT64(x, 18) ^ ROTATE_RIGHT64(x, 41))
#define SHA512_S0(x) (ROTATE_RIGHT64(x, 1) ^ ROTATE_RIGHT64(x, 8) ^ (x) >> 7)
#define SHA512_S1(x) (ROTATE_RIGHT64(x, 19) ^ ROTATE_RIGHT64(x, 61) ^ (x) >> 6)

/* Writes the part of a whole message that fills no block, padded, to `tail`, which has room for two
 * blocks. Returns how many it fills. */
static inline size_t sha2_pad(uint8_t *tail, size_t block, const uint8_t *data, size_t size) {
    size_t rest = size % block, length_field = block / 8;
    size_t count = rest < block - length_field ? 1 : 2;
    UNROLLED for (size_t at = 0; at < 2 * block; at += 32) {
        if (at < count * block) {
            memset(tail + at, 0, 32);
        }
    }
    if (rest > 0) {
        copy_bytes(tail, data + size - rest, rest);
    }
    tail[rest] = 0x80;
    store_be64(tail + count * block - 8, (uint64_t)size * 8);
    return count;
}

#endif
