/* A 256-bit word, as Ethereum uses for amounts. */
#ifndef SIGMOTE_U256_H
#define SIGMOTE_U256_H

#include <sigmote/status.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

/* Big-endian, so memcmp orders them. */
typedef struct sigmote_u256 {
    uint8_t bytes[32];
} sigmote_u256;

sigmote_u256 sigmote_u256_from(uint64_t value);

/* SIGMOTE_ERR_RANGE when it does not fit. */
sigmote_status sigmote_u256_to_u64(uint64_t *out, const sigmote_u256 *value);

#ifdef __cplusplus
}
#endif
#endif
