/* SHA-3, SHAKE and the original Keccak behind the general interface. */
#include "crypto/hash/keccak.h"
#include <sigmote/hash.h>

static void init(sigmote_hash *hash, sigmote_cpu cpu) {
    const uint8_t *padding = hash->algorithm->parameters;
    sigmote_keccak_init(&hash->state.keccak, hash->algorithm->block_size, *padding);
    hash->state.keccak.cpu = cpu;
}

static void update(sigmote_hash *hash, const uint8_t *data, size_t size) {
    sigmote_keccak_update(&hash->state.keccak, data, size);
}

static void final(sigmote_hash *hash, uint8_t *out, size_t size) {
    sigmote_keccak_final(&hash->state.keccak, out, size);
}

#define ALGORITHM(id, text, digest_bits, capacity_bits, padding) \
    const sigmote_hash_algorithm sigmote_hash_##id = {           \
        text,                                                    \
        .digest_size = (digest_bits) / 8,                        \
        .block_size = (1600 - (capacity_bits)) / 8,              \
        .state_size = sizeof(sigmote_keccak_context),            \
        .extendable = (padding) == PADDING_SHAKE,                \
        .parameters = &(const uint8_t){padding},                 \
        .init = init,                                            \
        .update = update,                                        \
        .final = final,                                          \
    }

ALGORITHM(sha3_224, "sha3-224", 224, 448, PADDING_SHA3);
ALGORITHM(sha3_256, "sha3-256", 256, 512, PADDING_SHA3);
ALGORITHM(sha3_384, "sha3-384", 384, 768, PADDING_SHA3);
ALGORITHM(sha3_512, "sha3-512", 512, 1024, PADDING_SHA3);
ALGORITHM(shake128, "shake128", 256, 256, PADDING_SHAKE);
ALGORITHM(shake256, "shake256", 512, 512, PADDING_SHAKE);
ALGORITHM(keccak224, "keccak224", 224, 448, PADDING_KECCAK);
ALGORITHM(keccak256, "keccak256", 256, 512, PADDING_KECCAK);
ALGORITHM(keccak384, "keccak384", 384, 768, PADDING_KECCAK);
ALGORITHM(keccak512, "keccak512", 512, 1024, PADDING_KECCAK);
