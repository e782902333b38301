/* Each operation, on an accelerator if the design has one and `job.offload` allows it, and else in
 * the SDK's software. Buffers are aligned to words. Each answers whether it succeeded. */
#ifndef PLATFORM_CRYPTO_H
#define PLATFORM_CRYPTO_H

#include <sigmote/board.h>
#include <sigmote/ecdsa.h>

#define CRYPTO_AES_GCM SIGMOTE_BLOCK_FUNCTION_COUNT /* Beside the SIGMOTE_BLOCK_* functions */

/* Made up, and known to the host: bytes 1 to 32, and 101 to 116. */
extern const uint32_t crypto_key[8], crypto_iv[4];

/* Makes the devices and the key ready, outside the measurement. NULL if that fails. */
sigmote_key *crypto_prepare(const sigmote_curve *curve);
/* What each job must first do for devices whose power was cut. */
bool crypto_restore(bool signing);
/* Sets `job.offload`, to anything but OFFLOAD_AUTO. */
void crypto_offload(sigmote_key *key, enum board_offload offload);

/* Returns the digest's size, or 0. */
size_t crypto_hash(uint32_t function, void *digest, const void *data, size_t size);

/* HMAC-SHA-256 under the key's second half. It may overwrite the bytes just before `data`. */
#define CRYPTO_HEADROOM 64
bool crypto_hmac(uint8_t tag[32], uint8_t *data, size_t size);

/* AES under the key's first `job.key_size` bytes. GCM's tag follows the ciphertext. */
bool crypto_encrypt(uint32_t function, void *out, const void *data, size_t size);

/* On the curve that was prepared. */
bool crypto_verify(const uint8_t public_key[65], const uint8_t digest[32],
                   const sigmote_signature *signature);

#endif
