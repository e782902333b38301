#include "base/config.h"

#if SIGMOTE_X86_64
#include "crypto/hash/sha2_round.h"
#include "crypto/hash/x86_64/sha256_shani.h"

ALWAYS_INLINE SHANI shani_state compress(shani_state sum, const uint8_t *data, size_t count) {
    for (; count > 0; count--, data += 64) {
        shani_state v = sum;
        __m128i w[4];
        UNROLLED for (size_t i = 0; i < 16; i++) {
            shani_rounds(&v, w, data, i);
        }
        sum = shani_add(sum, v);
    }
    return sum;
}

SHANI void sigmote_sha256_blocks_shani(uint32_t state[8], const uint8_t *data, size_t count) {
    shani_store(state, compress(shani_load(state), data, count));
}

/* Padding first, and the state in registers throughout, save a tenth on a short message. */
SHANI void sigmote_sha256_shani(uint8_t out[32], const uint8_t *data, size_t size) {
    uint8_t tail[128];
    uint32_t state[8];
    size_t padded = sha2_pad(tail, 64, data, size);
    shani_state sum = compress(shani_load(sigmote_sha256_iv), data, size / 64);
    shani_store(state, compress(sum, tail, padded));
    shani_digest(out, state);
    sigmote_wipe(tail, 64 * padded);
}
#endif
