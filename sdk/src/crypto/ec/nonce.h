/* The nonces of RFC 6979 with SHA-256, for a 256-bit order. */
#ifndef SIGMOTE_CRYPTO_EC_NONCE_H
#define SIGMOTE_CRYPTO_EC_NONCE_H

#include "base/config.h"
#include <sigmote/ecdsa.h>

/* All of it is secret. */
typedef struct nonce_generator {
    uint32_t inner[8], outer[8]; /* The RFC's K, as the hash's state after each of HMAC's pads */
    uint8_t v[32];
    sigmote_cpu cpu;
} nonce_generator;

/* Leaves the first candidate in `v`. `digest` is reduced already; `extra` may be NULL. */
void sigmote_nonce_first(nonce_generator *generator, const sigmote_software_key *key,
                         const uint8_t digest[32], const uint8_t *extra);

/* Its work on the SHA extensions, without `extra`, for a generator that holds the first key. */
void sigmote_nonce_first_shani(nonce_generator *generator, const uint8_t secret[32],
                               const uint8_t digest[32]);

/* Leaves another in `v`, after one that could not be used. */
void sigmote_nonce_next(nonce_generator *generator);

/* Signs with the given nonce, for known-answer tests and for nonces made elsewhere. A nonce that is
 * used twice or can be guessed gives the key away. SIGMOTE_ERR_RANGE: try another nonce. */
sigmote_status sigmote_sign_with_nonce(const sigmote_software_key *key, sigmote_signature *out,
                                       const uint8_t digest[32], const uint8_t nonce[32]);

#endif
