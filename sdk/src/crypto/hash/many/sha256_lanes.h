/* A SHA-256 engine at any vector width, used as keccak256_lanes.h is. */
#include "base/bytes.h"
#include "crypto/hash/many/engine.h"
#include "crypto/hash/sha256.h"
#include "crypto/hash/sha2_round.h"

enum { LANES = VECTOR_BYTES / 4 };
typedef uint32_t vector __attribute__((vector_size(VECTOR_BYTES), may_alias));

/* Sixteen rounds. The working variables stay in place while their names move. */
ALWAYS_INLINE VECTOR_TARGET void rounds(vector v[8], const vector w[16],
                                        const uint32_t *constants) {
    UNROLLED for (size_t i = 0; i < 16; i++) {
        vector a = v[(16 - i) % 8], b = v[(17 - i) % 8], c = v[(18 - i) % 8];
        vector e = v[(20 - i) % 8], f = v[(21 - i) % 8], g = v[(22 - i) % 8];
        vector t = v[(23 - i) % 8] + w[i] + constants[i] + SHA2_CHOOSE(e, f, g) + SHA256_E1(e);
        v[(19 - i) % 8] += t;
        v[(23 - i) % 8] = t + SHA256_E0(a) + SHA2_MAJORITY(a, b, c);
    }
}

static VECTOR_TARGET void step(many_state *state, const uint8_t *const *blocks, unsigned fresh) {
    vector *words = (vector *)state->sha256, kept = {0}, v[8], w[16];
    UNROLLED for (size_t lane = 0; lane < LANES; lane++) {
        kept[lane] = (fresh >> lane & 1) - 1;
    }
    UNROLLED for (size_t i = 0; i < 8; i++) {
        v[i] = words[i] = (words[i] & kept) | (sigmote_sha256_iv[i] & ~kept);
    }
    for (size_t i = 0; i < 16; i++) {
        vector in = {0};
        UNROLLED for (size_t lane = 0; lane < LANES; lane++) {
            in[lane] = load_be32(blocks[lane] + 4 * i);
        }
        w[i] = in;
    }
    for (size_t done = 0; done < 64; done += 16) {
        if (done > 0) {
            UNROLLED for (size_t i = 0; i < 16; i++) {
                w[i] += SHA256_S0(w[(i + 1) % 16]) + w[(i + 9) % 16] + SHA256_S1(w[(i + 14) % 16]);
            }
        }
        rounds(v, w, sigmote_sha256_constants + done);
    }
    UNROLLED for (size_t i = 0; i < 8; i++) {
        words[i] += v[i];
    }
}

static void digest(const many_state *state, uint8_t out[MANY_DIGEST], size_t lane) {
    for (size_t i = 0; i < 8; i++) {
        store_be32(out + 4 * i, state->sha256[i * LANES + lane]);
    }
}

static void alone(sigmote_cpu cpu, many_state *state, size_t lane, const uint8_t *blocks,
                  size_t count) {
    uint32_t words[8];
    for (size_t i = 0; i < 8; i++) {
        words[i] = state->sha256[i * LANES + lane];
    }
    sigmote_sha256_blocks(cpu, words, blocks, count);
    for (size_t i = 0; i < 8; i++) {
        state->sha256[i * LANES + lane] = words[i];
    }
}

const many_engine ENGINE = {LANES, 64, sigmote_sha256_pad, step, digest, alone};
