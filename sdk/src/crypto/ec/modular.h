/* Arithmetic modulo an odd 256-bit prime m, in constant time. Inputs and outputs are below m. */
#ifndef SIGMOTE_CRYPTO_EC_MODULAR_H
#define SIGMOTE_CRYPTO_EC_MODULAR_H

#include "crypto/ec/num.h"

typedef struct modulus {
    num value;
    num r_squared; /* R^2 mod m, where R is what this modulus's multiplication divides by */
    limb inverse;  /* -1/m modulo the size of a limb */
} modulus;

/* Reduces `a` + `carry` * 2^256, which is below 2m. Returns a mask: whether it took m off. */
limb sigmote_mod_reduce_once(const modulus *m, num *out, const num *a, limb carry);

void sigmote_mod_add(const modulus *m, num *out, const num *a, const num *b);
void sigmote_mod_sub(const modulus *m, num *out, const num *a, const num *b);

/* Montgomery's reduction: product / 2^256, for a product below m * 2^256, which it overwrites. */
void sigmote_mod_montgomery(const modulus *m, num *out, limb product[2 * LIMBS]);

/* The plain product, for a modulus whose R is 2^256. */
void sigmote_mod_mul(const modulus *m, num *out, const num *a, const num *b);

#endif
