/* The sponge over Keccak-f[200] and Keccak-f[400], with Keccak's original padding. */
#include "crypto/hash/bits.h"
#include "crypto/hash/keccak.h"
#include <sigmote/hash.h>

typedef struct width {
    void (*permute)(uint8_t *bytes);
} width;

static const width f200 = {sigmote_keccak_f200};
static const width f400 = {sigmote_keccak_f400};

static void permute(sigmote_hash *hash) {
    const width *chosen = hash->algorithm->parameters;
    chosen->permute(hash->state.small_keccak.bytes);
    hash->state.small_keccak.used = 0;
}

static void init(sigmote_hash *hash, sigmote_cpu cpu) {
    (void)cpu;
    hash->state.small_keccak = (sigmote_small_keccak_context){0};
}

static void update(sigmote_hash *hash, const uint8_t *data, size_t size) {
    sigmote_small_keccak_context *sponge = &hash->state.small_keccak;
    for (size_t i = 0; i < size; i++) {
        sponge->bytes[sponge->used++] ^= data[i];
        if (sponge->used == hash->algorithm->block_size) {
            permute(hash);
        }
    }
}

static void final(sigmote_hash *hash, uint8_t *out, size_t size) {
    sigmote_small_keccak_context *sponge = &hash->state.small_keccak;
    size_t rate = hash->algorithm->block_size;
    sponge->bytes[sponge->used] ^= PADDING_KECCAK;
    sponge->bytes[rate - 1] ^= 0x80;
    for (size_t at = 0; at < size; at += rate) {
        permute(hash);
        copy_bytes(out + at, sponge->bytes, min_size(size - at, rate));
    }
    sigmote_wipe(sponge, sizeof *sponge);
}

#define ALGORITHM(rate, capacity, digest, permutation)                                   \
    const sigmote_hash_algorithm sigmote_hash_keccak_r##rate##c##capacity##_##digest = { \
        .name = "keccak-r" #rate "c" #capacity "-" #digest,                              \
        .digest_size = (digest) / 8,                                                     \
        .block_size = (rate) / 8,                                                        \
        .state_size = sizeof(sigmote_small_keccak_context),                              \
        .extendable = true,                                                              \
        .parameters = &(permutation),                                                    \
        .init = init,                                                                    \
        .update = update,                                                                \
        .final = final,                                                                  \
    }

ALGORITHM(72, 128, 64, f200);
ALGORITHM(40, 160, 80, f200);
ALGORITHM(40, 160, 160, f200);
ALGORITHM(144, 256, 128, f400);
ALGORITHM(240, 160, 160, f400);
