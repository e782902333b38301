/* HMAC (RFC 2104). Copy a context after `init` to use one key for many messages. */
#ifndef SIGMOTE_HMAC_H
#define SIGMOTE_HMAC_H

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

#ifdef __cplusplus
}
#endif
#endif
