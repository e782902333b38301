/* The hashes for Thumb-2, whose names ../armv6m and ../aarch64 use too. They take the place of the
 * portable ones.
 */
#ifndef SIGMOTE_CRYPTO_HASH_ARM_ARM_H
#define SIGMOTE_CRYPTO_HASH_ARM_ARM_H

#include <stdint.h>

/* The constants come as arguments, so that the assembly holds no address. */
void sigmote_sha256_compress_arm(uint32_t state[8], const uint8_t *block,
                                 const uint32_t constants[64]);
/* Only Thumb-2's tiny profile reads `moves`. */
void sigmote_keccak_f1600_arm(uint64_t lanes[25], const uint64_t constants[24],
                              const uint8_t moves[25 * 3]);

#endif
