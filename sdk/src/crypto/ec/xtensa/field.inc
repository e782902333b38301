/* A curve's field on Xtensa. secp256k1 reduces a product while it makes it, and P-256
 * afterwards. */
#define BACKEND "xtensa"
#define FIELD_ADD LEAF(add_xtensa)
#define FIELD_SUB LEAF(sub_xtensa)

void FIELD_ADD(num *out, const num *a, const num *b);
void FIELD_SUB(num *out, const num *a, const num *b);

#ifdef IS_P256
void sigmote_p256_reduce(num *out, const limb product[2 * LIMBS]);

static void mul(num *out, const num *a, const num *b) {
    limb product[2 * LIMBS];
    sigmote_num_mul(product, a, b);
    sigmote_p256_reduce(out, product);
}

static void sqr(num *out, const num *a) {
    limb product[2 * LIMBS];
    sigmote_num_sqr(product, a);
    sigmote_p256_reduce(out, product);
}
#else
#define FIELD_MUL LEAF(mul_xtensa)
void FIELD_MUL(num *out, const num *a, const num *b);

#if SIGMOTE_TINY
static void sqr(num *out, const num *a) {
    FIELD_MUL(out, a, a);
}
#else
#define FIELD_SQR LEAF(sqr_xtensa)
void FIELD_SQR(num *out, const num *a);
#endif
#endif
