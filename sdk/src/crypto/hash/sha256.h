/* SHA-256 below its padding, for callers that keep states of their own. */
#ifndef SIGMOTE_CRYPTO_HASH_SHA256_H
#define SIGMOTE_CRYPTO_HASH_SHA256_H

#include <sigmote/sha2.h>

extern const uint32_t sigmote_sha256_iv[8];
extern const uint32_t sigmote_sha256_constants[64];

/* Compresses `count` blocks of 64 bytes into `state`, on the best back end that `cpu` allows. */
void sigmote_sha256_blocks(sigmote_cpu cpu, uint32_t state[8], const uint8_t *data, size_t count);

void sigmote_sha256_compress_rv32(uint32_t state[8], const uint8_t *block);
void sigmote_sha256_compress_xtensa(uint32_t state[8], const uint8_t *block,
                                    const uint32_t constants[64]);

/* These need the SHA extensions. The last hashes a whole message. */
void sigmote_sha256_blocks_armv8(uint32_t state[8], const uint8_t *data, size_t count);
void sigmote_sha256_blocks_shani(uint32_t state[8], const uint8_t *data, size_t count);
void sigmote_sha256_shani(uint8_t out[32], const uint8_t *data, size_t size);

#endif
