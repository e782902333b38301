/* The Keccak-f[1600] sponge. A context may be copied at any point. */
#ifndef SIGMOTE_KECCAK_H
#define SIGMOTE_KECCAK_H

#include <sigmote/cpu.h>
#include <sigmote/io.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef struct sigmote_keccak_context {
    uint64_t lanes[25];
    uint8_t rate;    /* Bytes in a block */
    uint8_t used;    /* Bytes of this block taken so far */
    uint8_t padding; /* The first byte after the message */
    sigmote_cpu cpu; /* `init` detects it; clear bits afterwards to force a back end. */
} sigmote_keccak_context;

/* Keccak-256 as Ethereum uses it, which pads differently from SHA3-256. `final` wipes the context.
 * <sigmote/hash.h> has SHA-3, SHAKE and the other sizes. */
void sigmote_keccak256_init(sigmote_keccak_context *context);
void sigmote_keccak256_update(sigmote_keccak_context *context, const void *data, size_t size);
void sigmote_keccak256_final(sigmote_keccak_context *context, uint8_t out[32]);
void sigmote_keccak256(uint8_t out[32], const void *data, size_t size);

/* A sink that updates `context`, which the caller has started and will finish. */
sigmote_sink sigmote_keccak256_sink(sigmote_keccak_context *context);

#ifdef __cplusplus
}
#endif
#endif
