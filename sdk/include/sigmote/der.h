/* ECDSA signatures in DER, as X.509, Fabric and most secure elements write them. */
#ifndef SIGMOTE_DER_H
#define SIGMOTE_DER_H

#include <sigmote/key.h>

#ifdef __cplusplus
extern "C" {
#endif

#define SIGMOTE_DER_SIGNATURE_MAX 72

/* Writes `r` and `s`, and returns how many bytes that took. */
size_t sigmote_der_encode_signature(uint8_t out[SIGMOTE_DER_SIGNATURE_MAX],
                                    const sigmote_signature *signature);

/* Strict: the one shortest encoding of two integers from 0 to 2^256 - 1, with nothing after it.
 * The recovery id is left 0, and `s` as it was written. */
sigmote_status sigmote_der_decode_signature(sigmote_signature *out, const uint8_t *der,
                                            size_t size);

#ifdef __cplusplus
}
#endif
#endif
