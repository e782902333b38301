/* A key that signs through libsecp256k1, 0.2 or later with its recovery module. It links none of
 * the built-in curve code. */
#ifndef SIGMOTE_LIBSECP256K1_KEY_H
#define SIGMOTE_LIBSECP256K1_KEY_H

#include <secp256k1.h>
#include <sigmote/key.h>

#ifdef __cplusplus
extern "C" {
#endif

/* `sigmote_wipe` it when done. */
typedef struct sigmote_libsecp256k1_key {
    sigmote_key key;
    const secp256k1_context *context;
    uint8_t secret[32];
} sigmote_libsecp256k1_key;

/* The caller makes `context`, should randomize it, and keeps it while the key is in use.
 * SIGMOTE_ERR_KEY unless `secret` is from 1 to the order less one. */
sigmote_status sigmote_libsecp256k1_key_init(sigmote_libsecp256k1_key *key,
                                             const secp256k1_context *context,
                                             const uint8_t secret[32]);

#ifdef __cplusplus
}
#endif
#endif
