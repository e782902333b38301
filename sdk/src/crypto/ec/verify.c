/* Verification and recovery. Nothing here is secret. */
#include "crypto/ec/scalar.h"
#include "crypto/ec/var.h"

typedef struct scalars {
    num r, s, z;
} scalars;

static bool load(const sigmote_curve *curve, scalars *out, const sigmote_signature *signature,
                 const uint8_t digest[32]) {
    sigmote_scalar_load_digest(curve, &out->z, digest);
    return sigmote_scalar_load(curve, &out->r, signature->r) &&
           sigmote_scalar_load(curve, &out->s, signature->s);
}

/* a b / 2^256 */
static void montgomery_product(const modulus *n, num *out, const num *a, const num *b) {
    limb product[2 * LIMBS];
    sigmote_num_mul(product, a, b);
    sigmote_mod_montgomery(n, out, product);
}

/* (a G + b point) / c, where only `a` may be 0. False when that is infinity. */
static bool quotient_var(const sigmote_curve *curve, jacobian *out, num *a, const affine *point,
                         num *b, const num *c) {
    const modulus *n = &curve->constants->n;
    num inverse; /* 2^256 / c */
    montgomery_product(n, &inverse, c, &(num){{1}});
    sigmote_invert_var(n, &inverse);
    montgomery_product(n, a, a, &inverse);
    montgomery_product(n, b, b, &inverse);
    sigmote_combine_var(curve, out, a, point, b);
    return !sigmote_num_is_zero(&out->z);
}

static void to_affine_var(const sigmote_curve *curve, affine *out, jacobian *point) {
    sigmote_field_invert_var(curve, &point->z, &point->z);
    sigmote_point_scale(curve, out, &point->x, &point->y, &point->z);
}

/* Whether the point's x is r modulo n, found without an inversion. */
static bool has_x_var(const sigmote_curve *curve, const jacobian *point, const num *r) {
    num x = *r, zz, scaled;
    curve->sqr(&zz, &point->z);
    do {
        sigmote_field_load(curve, &scaled, &x);
        curve->mul(&scaled, &scaled, &zz);
        if (memcmp(&scaled, &point->x, sizeof scaled) == 0) {
            return true;
        }
    } while (!sigmote_num_add_if(&x, &x, &curve->constants->n.value, ~(limb)0) &&
             sigmote_num_is_below(&x, &curve->constants->p.value));
    return false;
}

static sigmote_status verify(const sigmote_curve *curve, jacobian *nonce_point,
                             const uint8_t *public_key, size_t size, const uint8_t digest[32],
                             const sigmote_signature *signature) {
    affine point;
    scalars in;
    if (!sigmote_point_parse_var(curve, &point, public_key, size)) {
        return SIGMOTE_ERR_KEY;
    }
    if (!load(curve, &in, signature, digest)) {
        return SIGMOTE_ERR_SIGNATURE;
    }
    num r = in.r;
    return quotient_var(curve, nonce_point, &in.z, &point, &in.r, &in.s) &&
                   has_x_var(curve, nonce_point, &r)
               ? SIGMOTE_OK
               : SIGMOTE_ERR_SIGNATURE;
}

sigmote_status sigmote_verify(const sigmote_curve *curve, const uint8_t *public_key, size_t size,
                              const uint8_t digest[32], const sigmote_signature *signature) {
    jacobian nonce_point;
    sigmote_curve room;
    curve = sigmote_curve_var(&room, curve);
    return verify(curve, &nonce_point, public_key, size, digest, signature);
}

/* Verifying finds the nonce point, so the recovery id comes with it. */
sigmote_status sigmote_signature_complete(const sigmote_curve *curve, sigmote_signature *signature,
                                          const uint8_t public_key[65], const uint8_t digest[32]) {
    jacobian nonce_point;
    sigmote_curve room;
    curve = sigmote_curve_var(&room, curve);
    sigmote_status status = verify(curve, &nonce_point, public_key, 65, digest, signature);
    if (status != SIGMOTE_OK) {
        memset(signature, 0, sizeof *signature);
        return status;
    }
    affine point;
    num s;
    to_affine_var(curve, &point, &nonce_point);
    uint8_t recovery_id = sigmote_scalar_from_point(curve, &s, &point);
    sigmote_num_load(&s, signature->s);
    signature->recovery_id = recovery_id ^ sigmote_scalar_make_low(curve, &s);
    sigmote_num_store(signature->s, &s);
    return SIGMOTE_OK;
}

bool sigmote_signature_is_low(const sigmote_curve *curve, const sigmote_signature *signature) {
    num s, half;
    sigmote_num_load(&s, signature->s);
    sigmote_num_halve(&half, &curve->constants->n.value, 0);
    return !sigmote_num_is_below(&half, &s);
}

static bool nonce_point_var(const sigmote_curve *curve, affine *out, const num *r,
                            uint8_t recovery_id) {
    num x;
    limb carry =
        sigmote_num_add_if(&x, r, &curve->constants->n.value, mask_of(recovery_id / 2 % 2));
    return recovery_id < 4 && !carry && sigmote_point_from_x_var(curve, out, &x, recovery_id & 1);
}

sigmote_status sigmote_recover(const sigmote_curve *curve, uint8_t public_key[65],
                               const uint8_t digest[32], const sigmote_signature *signature) {
    affine point;
    jacobian signer;
    scalars in;
    sigmote_curve room;
    curve = sigmote_curve_var(&room, curve);
    bool valid = load(curve, &in, signature, digest) &&
                 nonce_point_var(curve, &point, &in.r, signature->recovery_id);
    sigmote_mod_sub(&curve->constants->n, &in.z, &(num){{0}}, &in.z);
    if (!valid || !quotient_var(curve, &signer, &in.z, &point, &in.s, &in.r)) {
        memset(public_key, 0, 65);
        return SIGMOTE_ERR_SIGNATURE;
    }
    to_affine_var(curve, &point, &signer);
    sigmote_point_store(curve, public_key, &point);
    return SIGMOTE_OK;
}
