/* Verification and recovery. Nothing here is secret, but it shares the signer's multiplications,
 * which keeps a firmware small. */
#include "crypto/ec/scalar.h"

typedef struct scalars {
    num r, s, z;
} scalars;

static bool load(const sigmote_curve *curve, scalars *out, const sigmote_signature *signature,
                 const uint8_t digest[32]) {
    sigmote_scalar_load_digest(curve, &out->z, digest);
    return sigmote_scalar_load(curve, &out->r, signature->r) &&
           sigmote_scalar_load(curve, &out->s, signature->s);
}

/* point = (a G + b point) / c, where only `a` may be 0. False when that is infinity. */
static bool combine_var(const sigmote_curve *curve, affine *point, const num *a, const num *b,
                        const num *c) {
    const modulus *n = &curve->constants->n;
    num inverse = *c, factor;
    jacobian sum, other;
    curve->invert(&(invert_job){n, &inverse}, 1);
    sigmote_mod_mul(n, &factor, b, &inverse);
    sigmote_multiply(curve, &sum, point, &factor);
    if (!sigmote_num_is_zero(a)) {
        sigmote_mod_mul(n, &factor, a, &inverse);
        sigmote_multiply_generator(curve, &other, &factor);
        sigmote_point_to_affine(curve, point, &other);
        sigmote_point_add_complete(curve, &sum, point);
    }
    sigmote_point_to_affine(curve, point, &sum);
    return !sigmote_num_is_zero(&sum.z);
}

/* Verifying finds the nonce point, so the recovery id comes with it. */
static sigmote_status verify(const sigmote_curve *curve, uint8_t *recovery_id,
                             const uint8_t *public_key, size_t size, const uint8_t digest[32],
                             const sigmote_signature *signature) {
    affine point;
    scalars in;
    if (!sigmote_point_parse_var(curve, &point, public_key, size)) {
        return SIGMOTE_ERR_KEY;
    }
    if (!load(curve, &in, signature, digest) || !combine_var(curve, &point, &in.z, &in.r, &in.s)) {
        return SIGMOTE_ERR_SIGNATURE;
    }
    num r;
    *recovery_id = sigmote_scalar_from_point(curve, &r, &point);
    return memcmp(&r, &in.r, sizeof r) == 0 ? SIGMOTE_OK : SIGMOTE_ERR_SIGNATURE;
}

sigmote_status sigmote_verify(const sigmote_curve *curve, const uint8_t *public_key, size_t size,
                              const uint8_t digest[32], const sigmote_signature *signature) {
    uint8_t recovery_id;
    return verify(curve, &recovery_id, public_key, size, digest, signature);
}

sigmote_status sigmote_signature_complete(const sigmote_curve *curve, sigmote_signature *signature,
                                          const uint8_t public_key[65], const uint8_t digest[32]) {
    uint8_t recovery_id;
    sigmote_status status = verify(curve, &recovery_id, public_key, 65, digest, signature);
    if (status != SIGMOTE_OK) {
        memset(signature, 0, sizeof *signature);
        return status;
    }
    num s;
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
    scalars in;
    bool valid = load(curve, &in, signature, digest) &&
                 nonce_point_var(curve, &point, &in.r, signature->recovery_id);
    sigmote_mod_sub(&curve->constants->n, &in.z, &(num){{0}}, &in.z);
    if (!valid || !combine_var(curve, &point, &in.z, &in.s, &in.r)) {
        memset(public_key, 0, 65);
        return SIGMOTE_ERR_SIGNATURE;
    }
    sigmote_point_store(curve, public_key, &point);
    return SIGMOTE_OK;
}
