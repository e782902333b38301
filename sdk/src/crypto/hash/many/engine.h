/* An engine runs one hash in several lanes; a scheduler keeps its lanes full. */
#ifndef SIGMOTE_CRYPTO_HASH_MANY_ENGINE_H
#define SIGMOTE_CRYPTO_HASH_MANY_ENGINE_H

#include <sigmote/hash_many.h>

enum { MANY_MAX_LANES = 16, MANY_MAX_TAIL = 136, MANY_DIGEST = 32 };

/* Word i of lane l is at i * lanes + l, unless the engine says otherwise. */
typedef union many_state {
    _Alignas(64) uint64_t keccak[25 * 8];
    uint32_t sha256[8 * 16];
} many_state;

typedef struct many_engine {
    size_t lanes;
    size_t block_size;
    /* Copies the last `size % block_size` bytes of a message to `tail` and pads them. Returns the
     * number of blocks that they fill. */
    size_t (*pad)(uint8_t tail[MANY_MAX_TAIL], const sigmote_hash_message *message);
    /* Takes a block in every lane. Lanes whose bit is set in `fresh` start a new message. */
    void (*step)(many_state *state, const uint8_t *const *blocks, unsigned fresh);
    void (*digest)(const many_state *state, uint8_t out[MANY_DIGEST], size_t lane);
    /* Takes what is left of the last message, which runs faster alone. */
    void (*alone)(sigmote_cpu cpu, many_state *state, size_t lane, const uint8_t *blocks,
                  size_t count);
} many_engine;

void sigmote_hash_many_run(const many_engine *engine, sigmote_cpu cpu, uint8_t *out,
                           const sigmote_hash_message *messages, size_t count);

size_t sigmote_keccak256_pad(uint8_t tail[MANY_MAX_TAIL], const sigmote_hash_message *message);
size_t sigmote_sha256_pad(uint8_t tail[MANY_MAX_TAIL], const sigmote_hash_message *message);

extern const many_engine sigmote_keccak256_many_avx2, sigmote_keccak256_many_avx512;
extern const many_engine sigmote_sha256_many_avx2, sigmote_sha256_many_avx512,
    sigmote_sha256_many_shani_pair;

#endif
