/* A key behind the PSA Crypto API: Mbed TLS, Trusted Firmware-M or a vendor's driver. */
#ifndef SIGMOTE_PSA_KEY_H
#define SIGMOTE_PSA_KEY_H

#include <psa/crypto.h>
#include <sigmote/callback_key.h>

#ifdef __cplusplus
extern "C" {
#endif

/* Sign with `&key.callback.key`. */
typedef struct sigmote_psa_key {
    sigmote_callback_key callback;
    psa_key_id_t id;
    psa_algorithm_t algorithm;
    psa_status_t error; /* PSA's answer to the latest call */
} sigmote_psa_key;

/* For a key pair that the caller has made or imported, with PSA_KEY_USAGE_SIGN_HASH and an ECDSA
 * algorithm of either kind, for SHA-256 or any hash. PSA cannot tell a Keccak-256 digest from one
 * of SHA-256, so that also serves Ethereum. SIGMOTE_ERR_NOT_FOUND for an unknown id;
 * SIGMOTE_ERR_KEY for a key of another kind or curve. On failure only `error` is set. */
sigmote_status sigmote_psa_key_init(sigmote_psa_key *key, const sigmote_curve *curve,
                                    psa_key_id_t id);

#ifdef __cplusplus
}
#endif
#endif
