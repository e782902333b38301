/* What Mbed TLS needs before TLS or PSA Crypto can run. It keeps these in globals, so they are set
 * once for the program, and all that uses them stays on one thread. */
#ifndef SIGMOTE_MBEDTLS_H
#define SIGMOTE_MBEDTLS_H

#include <sigmote/port.h>

#ifdef __cplusplus
extern "C" {
#endif

/* All of Mbed TLS's memory comes from `arena`. `entropy` is copied, and must give bytes fit for
 * keys. Calling this again forgets everything, PSA keys too: free each sigmote_tls first.
 * A platform's own Mbed TLS brings its memory and randomness, so there this only starts PSA Crypto,
 * and takes NULL for both. */
sigmote_status sigmote_mbedtls_init(void *arena, size_t size, const sigmote_entropy *entropy);

/* The smallest arena that would have served so far; 0 with a platform's own Mbed TLS. */
size_t sigmote_mbedtls_high_water(void);

#ifdef __cplusplus
}
#endif
#endif
