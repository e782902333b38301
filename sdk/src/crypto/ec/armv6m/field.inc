/* A curve's field on Armv6-M. The portable sum and difference stand on num_armv6m.S. */
#define BACKEND "armv6-m"

/* Brings a product, which it may overwrite, below 2p. Returns bit 256. */
limb LEAF(fold)(num *out, limb product[2 * LIMBS]);

static void mul(num *out, const num *a, const num *b) {
    limb product[2 * LIMBS];
    sigmote_num_mul(product, a, b);
    sigmote_mod_reduce_once(&constants.p, out, out, LEAF(fold)(out, product));
}

static void sqr(num *out, const num *a) {
    limb product[2 * LIMBS];
    sigmote_num_sqr(product, a);
    sigmote_mod_reduce_once(&constants.p, out, out, LEAF(fold)(out, product));
}
