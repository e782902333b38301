#include "crypto/ec/presign.h"
#include "crypto/declassify.h"

bool sigmote_secret_load(const sigmote_curve *curve, num *out, const uint8_t secret[32]) {
    limb valid = sigmote_scalar_load(curve, out, secret);
    DECLASSIFY(valid);
    return valid != 0;
}

/* A generator that has stopped gives one byte or one register's worth over and over. */
static bool is_stuck(const uint8_t bytes[32]) {
    limb changes = 0;
    for (size_t i = 0; i < 16; i++) {
        changes |= bytes[i] ^ bytes[i + 16];
    }
    limb stuck = mask_if_zero(changes);
    DECLASSIFY(stuck);
    return stuck != 0;
}

sigmote_status sigmote_secret_draw(const sigmote_entropy *entropy, uint8_t out[32]) {
    sigmote_status status = entropy->read(entropy->context, out, 32);
    if (status == SIGMOTE_PENDING || (status == SIGMOTE_OK && !is_stuck(out))) {
        return status;
    }
    return SIGMOTE_ERR_ENTROPY;
}

void sigmote_presignature_set_point(const sigmote_curve *curve, presignature *out,
                                    jacobian *product) {
    sigmote_field_store(curve, &product->z, &product->z);
    const invert_job jobs[] = {{&curve->constants->p, &product->z},
                               {&curve->constants->n, &out->nonce_inverse}};
    curve->invert(jobs, 2);
    sigmote_presignature_take_point(curve, out, product);
}

sigmote_status sigmote_presign(const sigmote_software_key *key, presignature *out,
                               const uint8_t nonce[32]) {
    const sigmote_curve *curve = key->curve;
    if (!sigmote_secret_load(curve, &out->key_term, key->secret)) {
        return SIGMOTE_ERR_KEY;
    }
    if (!sigmote_secret_load(curve, &out->nonce_inverse, nonce)) {
        return SIGMOTE_ERR_RANGE;
    }
    jacobian product;
    sigmote_multiply_generator(curve, &product, &out->nonce_inverse);
    sigmote_presignature_set_point(curve, out, &product);
    sigmote_mod_mul(&curve->constants->n, &out->key_term, &out->key_term, &out->r);
    return SIGMOTE_OK;
}

sigmote_status sigmote_presignature_finish(const sigmote_curve *curve, sigmote_signature *out,
                                           presignature *prepared, const uint8_t digest[32]) {
    const modulus *n = &curve->constants->n;
    num s;
    sigmote_scalar_load_digest(curve, &s, digest);
    sigmote_mod_add(n, &s, &s, &prepared->key_term);
    sigmote_mod_mul(n, &s, &s, &prepared->nonce_inverse);
    out->recovery_id = prepared->recovery_id ^ sigmote_scalar_make_low(curve, &s);
    sigmote_num_store(out->r, &prepared->r);
    sigmote_num_store(out->s, &s);
    limb unusable = sigmote_num_is_zero(&prepared->r) | sigmote_num_is_zero(&s);
    sigmote_wipe(prepared, sizeof *prepared);
    DECLASSIFY(unusable);
    DECLASSIFY(*out);
    if (unusable) {
        memset(out, 0, sizeof *out);
    }
    return unusable ? SIGMOTE_ERR_RANGE : SIGMOTE_OK;
}
