#include "crypto/ec/modular.h"
#include <sigmote/io.h>

limb sigmote_mod_reduce_once(const modulus *m, num *out, const num *a, limb carry) {
    limb was_below = mask_of(sigmote_num_sub(out, a, &m->value) & ~carry);
    sigmote_num_add_if(out, out, &m->value, was_below);
    return ~was_below;
}

void sigmote_mod_add(const modulus *m, num *out, const num *a, const num *b) {
    sigmote_mod_reduce_once(m, out, out, sigmote_num_add_if(out, a, b, ~(limb)0));
}

void sigmote_mod_sub(const modulus *m, num *out, const num *a, const num *b) {
    sigmote_num_add_if(out, out, &m->value, mask_of(sigmote_num_sub(out, a, b)));
}

void sigmote_mod_montgomery(const modulus *m, num *out, limb product[2 * LIMBS]) {
    limb top = 0;
    for (size_t i = 0; i < LIMBS; i++) {
        limb factor = multiply_low(product[i], m->inverse); /* This multiple of m clears limb i. */
        limb carry = num_add_multiple(product + i, &m->value, factor);
        product[i + LIMBS] = add_carry(product[i + LIMBS], carry, &top);
    }
    memcpy(out, product + LIMBS, sizeof *out);
    sigmote_mod_reduce_once(m, out, out, top);
}

void sigmote_mod_mul(const modulus *m, num *out, const num *a, const num *b) {
    limb product[2 * LIMBS];
    sigmote_num_mul(product, a, b);
    sigmote_mod_montgomery(m, out, product);
    sigmote_num_mul(product, out, &m->r_squared);
    sigmote_mod_montgomery(m, out, product);
    sigmote_wipe(product, sizeof product);
}
