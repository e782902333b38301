/* Arithmetic on public numbers, which is free to branch. No secret may reach it. */
#ifndef SIGMOTE_CRYPTO_EC_VAR_H
#define SIGMOTE_CRYPTO_EC_VAR_H

#include "crypto/ec/curve.h"

/* The generator's table holds its odd multiples below 2^(GENERATOR_WINDOW - 1): 32 or 8 KiB. */
#define GENERATOR_WINDOW (SIGMOTE_FAST ? 11 : 9)

/* Where a is 0, (beta x, y) is lambda times (x, y). Two short vectors (first[i], second[i]), in
 * two's complement, have first + second lambda = 0 modulo n. With g1 / 2^384 of one and g2 / 2^384
 * of the other they make (-1, 0). */
typedef struct endomorphism {
    num beta;
    num first[2], second[2];
    num g1, g2;
} endomorphism;

/* The leaves of a tuned back end, but free to branch. */
typedef struct var_leaves {
    void (*mul)(num *out, const num *a, const num *b);
    void (*sqr)(num *out, const num *a);
    void (*add)(num *out, const num *a, const num *b);
    void (*sub)(num *out, const num *a, const num *b);
    add_affine_function *add_affine;
    twice_function *twice; /* The same point as the portable one gives, with half its z */
} var_leaves;

/* It stands apart from the curve, so that a firmware which only signs does not link it. */
typedef struct var_tables {
    const affine *generator;
    const endomorphism *split; /* Or NULL */
    var_leaves leaves;         /* Or all NULL */
} var_tables;

/* `word` is not 0. */
static inline int trailing_zeros_var(limb word) {
#if defined(__GNUC__) && SIGMOTE_LIMB_BITS == 64
    return __builtin_ctzll(word);
#elif defined(__GNUC__) && defined(__ARM_FEATURE_CLZ)
    return __builtin_ctz(word);
#else
    int zeros = 0;
    for (; !(word & 1); word >>= 1) {
        zeros++;
    }
    return zeros;
#endif
}

/* The same curve on the quickest leaves for public numbers. It may be made in `room`. */
const sigmote_curve *sigmote_curve_var(sigmote_curve *room, const sigmote_curve *curve);

/* a G + b point, where `a` and `b` are below n and only `a` may be 0. It may be infinity. */
void sigmote_combine_var(const sigmote_curve *curve, jacobian *out, const num *a,
                         const affine *point, const num *b);

/* 0 stays 0. */
void sigmote_invert_var(const modulus *m, num *value);
void sigmote_field_invert_var(const sigmote_curve *curve, num *out, const num *a);

#endif
