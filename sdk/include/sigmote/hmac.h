/* HMAC (RFC 2104). Copy a context after `init` to use one key for many messages. */
#ifndef SIGMOTE_HMAC_H
#define SIGMOTE_HMAC_H

#include <sigmote/hash.h>
#include <sigmote/sha2.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef struct sigmote_hmac_sha256_context {
    sigmote_sha256_context inner; /* Its `cpu` also serves the outer hash. */
    uint32_t outer[8];
} sigmote_hmac_sha256_context;

void sigmote_hmac_sha256_init(sigmote_hmac_sha256_context *context, const void *key,
                              size_t key_size);
void sigmote_hmac_sha256_update(sigmote_hmac_sha256_context *context, const void *data,
                                size_t size);
/* Wipes the context. */
void sigmote_hmac_sha256_final(sigmote_hmac_sha256_context *context, uint8_t out[32]);
void sigmote_hmac_sha256(uint8_t out[32], const void *key, size_t key_size, const void *data,
                         size_t size);

/* HMAC over any hash. */
typedef struct sigmote_hmac {
    sigmote_hash inner, outer;
} sigmote_hmac;

/* SIGMOTE_ERR_UNSUPPORTED for a hash whose block is shorter than its digest, such as PHOTON. */
sigmote_status sigmote_hmac_init(sigmote_hmac *hmac, const sigmote_hash_algorithm *algorithm,
                                 sigmote_cpu cpu, const void *key, size_t key_size);
void sigmote_hmac_update(sigmote_hmac *hmac, const void *data, size_t size);
/* Writes the hash's `digest_size` bytes and wipes the state. */
void sigmote_hmac_final(sigmote_hmac *hmac, uint8_t *out);

#ifdef __cplusplus
}
#endif
#endif
