/* In place of platform.c, where Mbed TLS is the platform's own and has its memory and randomness
 * from there. */
#include "state.h"

#ifndef SIGMOTE_MBEDTLS_CONFIG_H

sigmote_status sigmote_mbedtls_init(void *arena, size_t size, const sigmote_entropy *entropy) {
    (void)arena, (void)size, (void)entropy;
    return psa_crypto_init() == PSA_SUCCESS ? SIGMOTE_OK : SIGMOTE_ERR_PROVIDER;
}

size_t sigmote_mbedtls_high_water(void) {
    return 0;
}

sigmote_status sigmote_mbedtls_take_failure(void) {
    return SIGMOTE_OK;
}

#endif
