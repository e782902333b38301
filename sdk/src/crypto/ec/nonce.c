/* HMAC is spelled out on the compression function: each key serves several short messages, and the
 * first key is always zero, so the usual 22 compressions come down to 16. */
#include "crypto/ec/nonce.h"
#include "base/bytes.h"
#include "crypto/hash/sha256.h"

enum { BLOCK = 64, SEPARATOR = 32, SEED = 33, MESSAGE_BLOCKS = 3 };

static const nonce_generator zero_key = {
    .inner = {0xf454dead, 0x9725214f, 0x90daf2a0, 0xdf1228ea, 0x64e5750f, 0xa3924181, 0x824a932b,
              0xf8e04e32},
    .outer = {0xd385480f, 0x7abb6477, 0x37c9c538, 0x5dd82467, 0x8e043a72, 0x753434b0, 0xdeb82818,
              0x361d45a6},
};

/* Finishes a hash whose first block gave `start`. Pads `message` in place. */
static inline void hash_rest(sigmote_cpu cpu, uint8_t out[32], const uint32_t start[8],
                             uint8_t *message, size_t size) {
    size_t blocks = (size + 8) / BLOCK + 1;
    memset(message + size, 0, blocks * BLOCK - size);
    message[size] = 0x80;
    store_be32(message + blocks * BLOCK - 4, (uint32_t)(BLOCK + size) * 8);
    uint32_t state[8];
    memcpy(state, start, sizeof state);
    sigmote_sha256_blocks(cpu, state, message, blocks);
    for (size_t i = 0; i < 8; i++) {
        store_be32(out + 4 * i, state[i]);
    }
    sigmote_wipe(state, sizeof state);
}

/* Leaves the tag at the start of `block`, which may be `message`. */
static inline void hmac(const nonce_generator *generator, uint8_t block[BLOCK], uint8_t *message,
                        size_t size) {
    hash_rest(generator->cpu, block, generator->inner, message, size);
    hash_rest(generator->cpu, block, generator->outer, block, 32);
}

static void absorb_pad(sigmote_cpu cpu, uint32_t state[8], uint8_t block[BLOCK], uint8_t flip) {
    for (size_t i = 0; i < BLOCK; i++) {
        block[i] ^= flip;
    }
    memcpy(state, sigmote_sha256_iv, sizeof sigmote_sha256_iv);
    sigmote_sha256_blocks(cpu, state, block, 1);
}

/* V = HMAC(K, V) */
static void step(nonce_generator *generator) {
    uint8_t block[BLOCK];
    memcpy(block, generator->v, 32);
    hmac(generator, block, block, 32);
    memcpy(generator->v, block, 32);
    sigmote_wipe(block, sizeof block);
}

/* K = HMAC(K, V || separator || seed), then a step. The seed is in `message` already. */
static void rekey(nonce_generator *generator, uint8_t *message, size_t size, uint8_t separator) {
    uint8_t block[BLOCK];
    memcpy(message, generator->v, 32);
    message[SEPARATOR] = separator;
    hmac(generator, block, message, size);
    memset(block + 32, 0, BLOCK - 32);
    absorb_pad(generator->cpu, generator->inner, block, 0x36);
    absorb_pad(generator->cpu, generator->outer, block, 0x36 ^ 0x5c);
    sigmote_wipe(block, sizeof block);
    step(generator);
}

void sigmote_nonce_first(nonce_generator *generator, const sigmote_software_key *key,
                         const uint8_t digest[32], const uint8_t *extra) {
#if SIGMOTE_X86_64
    if (extra == NULL && key->cpu & SIGMOTE_CPU_SHA) {
        *generator = zero_key;
        generator->cpu = key->cpu;
        sigmote_nonce_first_shani(generator, key->secret, digest);
        return;
    }
#endif
    uint8_t message[MESSAGE_BLOCKS * BLOCK];
    size_t size = SEED + 64;
    memcpy(message + SEED, key->secret, 32);
    memcpy(message + SEED + 32, digest, 32);
    if (extra != NULL) {
        memcpy(message + size, extra, 32);
        size += 32;
    }
    *generator = zero_key;
    generator->cpu = key->cpu;
    memset(generator->v, 1, sizeof generator->v);
    rekey(generator, message, size, 0);
    rekey(generator, message, size, 1);
    step(generator);
    sigmote_wipe(message, sizeof message);
}

void sigmote_nonce_next(nonce_generator *generator) {
    uint8_t message[BLOCK];
    rekey(generator, message, SEED, 0);
    step(generator);
    sigmote_wipe(message, sizeof message);
}
