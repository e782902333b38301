/* Each operation, on an accelerator if the design has one and `job.offload` allows it, and else in
 * the SDK's software. Buffers are aligned to words. Each answers whether it succeeded. */
#ifndef PLATFORM_CRYPTO_H
#define PLATFORM_CRYPTO_H

#include "board.h"
#include <sigmote/ecdsa.h>

#define CRYPTO_AES_GCM SIGMOTE_BLOCK_FUNCTION_COUNT /* Beside the SIGMOTE_BLOCK_* functions */

/* Makes the devices and the key ready, outside the measurement. */
sigmote_key *crypto_prepare(const sigmote_curve *curve, const uint8_t secret[32]);

/* Returns the digest's size, or 0. */
size_t crypto_hash(uint32_t function, void *digest, const void *data, size_t size);

/* AES-128 under a key of zeros, from an IV of zeros. GCM's tag follows the ciphertext. */
bool crypto_encrypt(uint32_t function, void *out, const void *data, size_t size);

/* On the curve that was prepared. */
bool crypto_verify(const uint8_t public_key[65], const uint8_t digest[32],
                   const sigmote_signature *signature);

#endif
