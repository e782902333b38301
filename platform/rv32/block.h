/* A driver for the papers' accelerators. Each function answers whether the device succeeded. */
#ifndef PLATFORM_BLOCK_H
#define PLATFORM_BLOCK_H

#include <sigmote/board.h>
#include <sigmote/ecdsa.h>
#include <sigmote/hash.h>

/* The first accelerator with that SIGMOTE_BLOCK_* function, or NULL. */
const board_device *block_find(uint32_t function);

/* Buffers are aligned to words. */
bool block_hash(const board_device *device, uint32_t function,
                const sigmote_hash_algorithm *algorithm, uint32_t *digest, const uint32_t *data,
                size_t size);
/* The key has `job.key_size` bytes. It writes whole blocks. */
bool block_encrypt(const board_device *device, uint32_t function, const uint32_t *key,
                   const uint32_t iv[4], uint32_t *out, const uint32_t *data, size_t size);

/* Sets the device's curve, once. */
void block_select_curve(const board_device *device, const sigmote_curve *curve);
/* The device multiplies the generator by the nonce; software does the rest, as in Kromes 2024. */
bool block_sign(const board_device *device, const sigmote_software_key *key, sigmote_signature *out,
                const uint8_t digest[32]);

#endif
