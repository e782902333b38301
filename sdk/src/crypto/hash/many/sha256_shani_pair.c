/* Two messages on the SHA extensions: one message alone leaves them waiting half the time. Each
 * lane's eight words stand together. */
#include "base/config.h"

#if SIGMOTE_X86_64
#include "crypto/hash/many/engine.h"
#include "crypto/hash/x86_64/sha256_shani.h"

static SHANI void step(many_state *state, const uint8_t *const *blocks, unsigned fresh) {
    shani_state before[2], v[2];
    __m128i w[2][4];
    UNROLLED for (size_t lane = 0; lane < 2; lane++) {
        v[lane] = before[lane] =
            shani_load(fresh >> lane & 1 ? sigmote_sha256_iv : state->sha256 + 8 * lane);
    }
    UNROLLED for (size_t i = 0; i < 16; i++) {
        shani_rounds(&v[0], w[0], blocks[0], i);
        shani_rounds(&v[1], w[1], blocks[1], i);
    }
    UNROLLED for (size_t lane = 0; lane < 2; lane++) {
        shani_store(state->sha256 + 8 * lane, shani_add(before[lane], v[lane]));
    }
}

static SHANI void digest(const many_state *state, uint8_t out[MANY_DIGEST], size_t lane) {
    shani_digest(out, state->sha256 + 8 * lane);
}

static void alone(sigmote_cpu cpu, many_state *state, size_t lane, const uint8_t *blocks,
                  size_t count) {
    sigmote_sha256_blocks(cpu, state->sha256 + 8 * lane, blocks, count);
}

const many_engine sigmote_sha256_many_shani_pair = {2, 64, sigmote_sha256_pad, step, digest, alone};
#endif
