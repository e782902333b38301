/* SHA-2 (FIPS 180-4). A context may be copied at any point, and `final` wipes it. */
#ifndef SIGMOTE_SHA2_H
#define SIGMOTE_SHA2_H

#include <sigmote/cpu.h>
#include <sigmote/io.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef struct sigmote_sha256_context {
    uint32_t state[8];
    uint8_t block[64];
    uint64_t size;
    sigmote_cpu cpu; /* `init` detects it; clear bits afterwards to force a back end. */
} sigmote_sha256_context;

void sigmote_sha256_init(sigmote_sha256_context *context);
void sigmote_sha256_update(sigmote_sha256_context *context, const void *data, size_t size);
void sigmote_sha256_final(sigmote_sha256_context *context, uint8_t out[32]);
void sigmote_sha256(uint8_t out[32], const void *data, size_t size);

/* A sink that updates `context`, which the caller has started and will finish. */
sigmote_sink sigmote_sha256_sink(sigmote_sha256_context *context);

/* SHA-224 takes its data through `sigmote_sha256_update`. */
void sigmote_sha224_init(sigmote_sha256_context *context);
void sigmote_sha224_final(sigmote_sha256_context *context, uint8_t out[28]);

typedef struct sigmote_sha512_context {
    uint64_t state[8];
    uint8_t block[128];
    uint64_t size;
    sigmote_cpu cpu;
} sigmote_sha512_context;

void sigmote_sha512_init(sigmote_sha512_context *context);
void sigmote_sha512_update(sigmote_sha512_context *context, const void *data, size_t size);
void sigmote_sha512_final(sigmote_sha512_context *context, uint8_t out[64]);
void sigmote_sha512(uint8_t out[64], const void *data, size_t size);
sigmote_sink sigmote_sha512_sink(sigmote_sha512_context *context);

/* SHA-384 takes its data through `sigmote_sha512_update`. */
void sigmote_sha384_init(sigmote_sha512_context *context);
void sigmote_sha384_final(sigmote_sha512_context *context, uint8_t out[48]);

#ifdef __cplusplus
}
#endif
#endif
