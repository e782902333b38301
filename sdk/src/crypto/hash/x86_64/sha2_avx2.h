/* SHA-256 and SHA-512 on AVX2 and BMI. Those without `blocks` in their name hash a whole message.
 */
#ifndef SIGMOTE_CRYPTO_HASH_X86_64_SHA2_AVX2_H
#define SIGMOTE_CRYPTO_HASH_X86_64_SHA2_AVX2_H

#include "base/config.h"
#include <sigmote/sha2.h>
#include <stdbool.h>

/* The assembly is written for ELF. */
#if SIGMOTE_X86_64 && defined(__ELF__)
#define SHA2_AVX2 1
#else
#define SHA2_AVX2 0
#endif

static inline bool runs_sha2_avx2(sigmote_cpu cpu) {
    return cpu & SIGMOTE_CPU_AVX2 && cpu & SIGMOTE_CPU_ADX;
}

void sigmote_sha256_blocks_avx2(uint32_t state[8], const uint8_t *data, size_t count);
void sigmote_sha512_blocks_avx2(uint64_t state[8], const uint8_t *data, size_t count);
void sigmote_sha256_avx2(uint8_t out[32], const uint8_t *data, size_t size);
void sigmote_sha512_avx2(uint8_t out[64], const uint8_t *data, size_t size);

#endif
