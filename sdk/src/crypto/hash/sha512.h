/* What the back ends of SHA-512 share. */
#ifndef SIGMOTE_CRYPTO_HASH_SHA512_H
#define SIGMOTE_CRYPTO_HASH_SHA512_H

#include <sigmote/sha2.h>

extern const uint64_t sigmote_sha512_iv[8];
extern const uint64_t sigmote_sha512_constants[80];

#endif
