/* A Keccak-256 engine at any vector width. Define VECTOR_BYTES (32 or 64), VECTOR_TARGET and the
 * name ENGINE; then include this, once in a file. It has no intrinsics, so a test can build the
 * widest form for any little-endian CPU. */
#include "base/bytes.h"
#include "crypto/hash/keccak.h"
#include "crypto/hash/many/engine.h"

enum { LANES = VECTOR_BYTES / 8 };
typedef uint64_t vector __attribute__((vector_size(VECTOR_BYTES), may_alias));

#define LANE vector
#define LANE_BITS 64
#define LANE_TARGET VECTOR_TARGET
#include "crypto/hash/keccak_round.h"

static VECTOR_TARGET void step(many_state *state, const uint8_t *const *blocks, unsigned fresh) {
    vector *words = (vector *)state->keccak, kept = {0}, spare[25];
    UNROLLED for (size_t lane = 0; lane < LANES; lane++) {
        kept[lane] = (uint64_t)(fresh >> lane & 1) - 1;
    }
    for (size_t i = 0; i < KECCAK256_RATE / 8; i++) {
        vector in = {0};
        UNROLLED for (size_t lane = 0; lane < LANES; lane++) {
            uint64_t word;
            memcpy(&word, blocks[lane] + 8 * i, 8);
            in[lane] = word;
        }
        words[i] = (words[i] & kept) ^ in;
    }
    for (size_t i = KECCAK256_RATE / 8; i < 25; i++) {
        words[i] &= kept;
    }
    for (size_t round = 0; round < 24; round += 2) {
        keccak_round(spare, words, sigmote_keccak_constants[round]);
        keccak_round(words, spare, sigmote_keccak_constants[round + 1]);
    }
}

static void digest(const many_state *state, uint8_t out[MANY_DIGEST], size_t lane) {
    for (size_t i = 0; i < MANY_DIGEST / 8; i++) {
        memcpy(out + 8 * i, &state->keccak[i * LANES + lane], 8);
    }
}

static void alone(sigmote_cpu cpu, many_state *state, size_t lane, const uint8_t *blocks,
                  size_t count) {
    sigmote_keccak_context context = {.rate = KECCAK256_RATE, .cpu = cpu};
    for (size_t i = 0; i < 25; i++) {
        context.lanes[i] = state->keccak[i * LANES + lane];
    }
    sigmote_keccak_update(&context, blocks, count * KECCAK256_RATE);
    for (size_t i = 0; i < 25; i++) {
        state->keccak[i * LANES + lane] = context.lanes[i];
    }
}

const many_engine ENGINE = {LANES, KECCAK256_RATE, sigmote_keccak256_pad, step, digest, alone};
