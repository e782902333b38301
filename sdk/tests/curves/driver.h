/* What each open_NAME.c gives the driver. */
#ifndef SIGMOTE_TESTS_CURVES_DRIVER_H
#define SIGMOTE_TESTS_CURVES_DRIVER_H

#include "support/check.h"
#include <sigmote/ecdsa.h>

/* Starts the provider, and checks whatever only it can do. */
void start_provider(void);

/* Hands `secret` to the provider, in place of the last one. */
sigmote_status open_key(sigmote_key **out, const sigmote_curve *curve, sigmote_cpu cpu,
                        const uint8_t secret[32]);

/* For a key that was made inside its provider, so that its secret is unknown. */
static inline void check_signs(sigmote_key *key, const sigmote_curve *curve) {
    for (uint8_t i = 0; i < 16; i++) {
        const uint8_t digest[32] = {i};
        uint8_t signer[65];
        sigmote_signature signature;
        CHECK_OK(sigmote_sign_digest(key, &signature, digest));
        CHECK(sigmote_signature_is_low(curve, &signature));
        CHECK_OK(sigmote_recover(curve, signer, digest, &signature));
        CHECK_BYTES(signer, key->public_key, sizeof signer);
    }
}

#endif
