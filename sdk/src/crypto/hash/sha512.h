/* What the back ends of SHA-512 share. */
#ifndef SIGMOTE_CRYPTO_HASH_SHA512_H
#define SIGMOTE_CRYPTO_HASH_SHA512_H

#include "base/config.h"
#include <sigmote/sha2.h>

/* The assembly is written for ELF. */
#if SIGMOTE_X86_64 && defined(__ELF__)
#define SHA512_AVX2 1
#else
#define SHA512_AVX2 0
#endif

extern const uint64_t sigmote_sha512_iv[8];
extern const uint64_t sigmote_sha512_constants[80];

/* These need AVX2 and BMI. The second hashes a whole message. */
void sigmote_sha512_blocks_avx2(uint64_t state[8], const uint8_t *data, size_t count);
void sigmote_sha512_avx2(uint8_t out[64], const uint8_t *data, size_t size);

#endif
