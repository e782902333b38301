/* The leaves for Armv6-M, Xtensa and AArch64. Each of them has the sums and the product of num.h,
 * the scan of a table, and a `field.inc` that backends.inc makes a curve's field from. */
#ifndef SIGMOTE_CRYPTO_EC_LEAVES_H
#define SIGMOTE_CRYPTO_EC_LEAVES_H

#include "crypto/ec/curve.h"

/* table[index], having read all `count` entries: a multiple of 4, and at most 32. */
void sigmote_point_scan(affine *out, const affine *table, unsigned count, limb index);

/* On Armv6-M and Xtensa. */
#if SIGMOTE_TINY
#define sigmote_num_sqr(product, a) sigmote_num_mul(product, a, a)
#else
void sigmote_num_sqr(limb product[2 * LIMBS], const num *a);
#endif

#endif
