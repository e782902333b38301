#include "crypto/ec/num.h"

void sigmote_num_load(num *out, const uint8_t in[32]) {
    for (size_t i = 0; i < LIMBS; i++) {
        const uint8_t *from = in + sizeof(limb) * (LIMBS - 1 - i);
        out->v[i] = LIMB_BITS == 64 ? (limb)load_be64(from) : load_be32(from);
    }
}

void sigmote_num_store(uint8_t out[32], const num *a) {
    for (size_t bit = 0; bit < 256; bit += 32) {
        store_be32(out + 28 - bit / 8, (uint32_t)(a->v[bit / LIMB_BITS] >> (bit % LIMB_BITS)));
    }
}

#if !SIGMOTE_EC_LEAVES
limb sigmote_num_add_if(num *out, const num *a, const num *b, limb mask) {
    limb carry = 0;
    for (size_t i = 0; i < LIMBS; i++) {
        out->v[i] = add_carry(a->v[i], b->v[i] & mask, &carry);
    }
    return carry;
}

limb sigmote_num_sub(num *out, const num *a, const num *b) {
    limb borrow = 0;
    for (size_t i = 0; i < LIMBS; i++) {
        out->v[i] = sub_borrow(a->v[i], b->v[i], &borrow);
    }
    return borrow;
}
#endif

#if !SIGMOTE_XTENSA
void sigmote_num_copy_if(num *out, const num *a, limb mask) {
    for (size_t i = 0; i < LIMBS; i++) {
        out->v[i] = (out->v[i] & ~mask) | (a->v[i] & mask);
    }
}
#endif

void sigmote_num_halve(num *out, const num *a, limb top_bit) {
    for (size_t i = 0; i < LIMBS; i++) {
        limb above = i + 1 < LIMBS ? a->v[i + 1] : top_bit;
        out->v[i] = a->v[i] >> 1 | above << (LIMB_BITS - 1);
    }
}

#if !SIGMOTE_EC_LEAVES
void sigmote_num_mul(limb product[2 * LIMBS], const num *a, const num *b) {
    memset(product, 0, sizeof(num));
    for (size_t i = 0; i < LIMBS; i++) {
        product[i + LIMBS] = num_add_multiple(product + i, b, a->v[i]);
    }
}
#endif

limb sigmote_num_is_zero(const num *a) {
    limb any = 0;
    for (size_t i = 0; i < LIMBS; i++) {
        any |= a->v[i];
    }
    return mask_if_zero(any);
}

/* The difference is not stored, since that would leave a copy of a key on the stack. */
limb sigmote_num_is_below(const num *a, const num *b) {
    limb borrow = 0;
    for (size_t i = 0; i < LIMBS; i++) {
        (void)sub_borrow(a->v[i], b->v[i], &borrow);
    }
    return mask_of(borrow);
}
