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

/* Inversion goes by batches of this many division steps. */
enum { DIVSTEPS = LIMB_BITS == 64 ? 60 : 30 };

/* What one batch does: (f, g) becomes (u f + v g, q f + r g) / 2^DIVSTEPS. Both |u| + |v| and
 * |q| + |r| are at most 2^DIVSTEPS. */
typedef struct transition {
    signed_limb u, v, q, r;
} transition;

/* Runs one batch on the low bits of f and g. Takes and returns twice the paper's delta. */
typedef signed_limb divsteps_function(transition *out, signed_limb delta, limb f, limb g);
divsteps_function sigmote_divsteps;

/* 1/a, or 0 for 0. */
void sigmote_mod_invert(const modulus *m, num *out, const num *a, divsteps_function *divsteps);

#endif
