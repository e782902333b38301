/* Numbers modulo the order n, in constant time. */
#ifndef SIGMOTE_CRYPTO_EC_SCALAR_H
#define SIGMOTE_CRYPTO_EC_SCALAR_H

#include "crypto/ec/curve.h"

/* Returns a mask: whether the number is from 1 to n - 1, as keys, nonces, r and s must be. */
limb sigmote_scalar_load(const sigmote_curve *curve, num *out, const uint8_t in[32]);
void sigmote_scalar_load_digest(const sigmote_curve *curve, num *out, const uint8_t digest[32]);

/* A signature's r for this nonce point. Returns the recovery id. */
uint8_t sigmote_scalar_from_point(const sigmote_curve *curve, num *r, const affine *point);

/* Replaces a high s by n - s. Returns 1 if it did, which is the change to the recovery id. */
uint8_t sigmote_scalar_make_low(const sigmote_curve *curve, num *s);

#endif
