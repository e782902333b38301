/* Signing with masks, so that no multiplication or inversion sees the bare nonce or key. */
#include "crypto/declassify.h"
#include "crypto/ec/presign.h"
#include <sigmote/hardened.h>

typedef struct masks {
    num point, inverse, key;
} masks;

static bool next_mask(const sigmote_curve *curve, num *out, nonce_generator *nonces) {
    sigmote_nonce_next(nonces);
    return sigmote_secret_load(curve, out, nonces->v);
}

/* k G = (k - mask) G + mask G. False if k is the mask, since nothing can be added to infinity. */
static bool multiply_in_shares(const sigmote_curve *curve, jacobian *out, const num *k,
                               const num *mask) {
    num share;
    affine other;
    sigmote_mod_sub(&curve->constants->n, &share, k, mask);
    limb is_zero = sigmote_num_is_zero(&share);
    DECLASSIFY(is_zero);
    if (is_zero) {
        return false;
    }
    sigmote_multiply_generator(curve, out, mask);
    sigmote_point_to_affine(curve, &other, out);
    sigmote_multiply_generator(curve, out, &share);
    sigmote_point_add_complete(curve, out, &other);
    sigmote_wipe(&share, sizeof share);
    sigmote_wipe(&other, sizeof other);
    return true;
}

/* `out` comes with the key in `key_term` and the nonce in `nonce_inverse`. */
static bool presign_masked(const sigmote_curve *curve, presignature *out, masks *mask) {
    const modulus *n = &curve->constants->n;
    num *k = &out->nonce_inverse, *d = &out->key_term;
    jacobian product;
    if (!multiply_in_shares(curve, &product, k, &mask->point)) {
        return false;
    }
    sigmote_mod_mul(n, k, k, &mask->inverse); /* 1 / k = mask / (k mask) */
    sigmote_presignature_set_point(curve, out, &product);
    sigmote_mod_mul(n, k, k, &mask->inverse);

    sigmote_mod_sub(n, d, d, &mask->key); /* r d = r (d - mask) + r mask */
    sigmote_mod_mul(n, d, d, &out->r);
    sigmote_mod_mul(n, &mask->key, &mask->key, &out->r);
    sigmote_mod_add(n, d, d, &mask->key);
    return true;
}

sigmote_status sigmote_presign_blinded(const sigmote_software_key *key, presignature *out,
                                       nonce_generator *nonces) {
    const sigmote_curve *curve = key->curve;
    if (!sigmote_secret_load(curve, &out->key_term, key->secret)) {
        return SIGMOTE_ERR_KEY;
    }
    masks mask;
    bool done = sigmote_secret_load(curve, &out->nonce_inverse, nonces->v) &&
                next_mask(curve, &mask.point, nonces) && next_mask(curve, &mask.inverse, nonces) &&
                next_mask(curve, &mask.key, nonces) && presign_masked(curve, out, &mask);
    sigmote_wipe(&mask, sizeof mask);
    return done ? SIGMOTE_OK : SIGMOTE_ERR_RANGE;
}

static sigmote_status sign_once(const sigmote_software_key *key, sigmote_signature *out,
                                const uint8_t reduced[32], const sigmote_entropy *entropy) {
    uint8_t fresh[32];
    nonce_generator nonces;
    presignature prepared;
    sigmote_status status = sigmote_secret_draw(entropy, fresh);
    if (status == SIGMOTE_OK) {
        sigmote_nonce_first(&nonces, key, reduced, fresh);
        status = sigmote_presign_blinded(key, &prepared, &nonces);
    }
    if (status == SIGMOTE_OK) {
        status = sigmote_presignature_finish(key->curve, out, &prepared, reduced);
    }
    sigmote_wipe(fresh, sizeof fresh);
    sigmote_wipe(&nonces, sizeof nonces);
    sigmote_wipe(&prepared, sizeof prepared);
    return status;
}

sigmote_status sigmote_sign_blinded(const sigmote_software_key *key, sigmote_signature *out,
                                    const uint8_t digest[32], const sigmote_entropy *entropy) {
    sigmote_status status = key->curve == NULL ? SIGMOTE_ERR_KEY : SIGMOTE_ERR_RANGE;
    for (int i = 0; i < ATTEMPTS && status == SIGMOTE_ERR_RANGE; i++) {
        num z;
        uint8_t reduced[32];
        sigmote_scalar_load_digest(key->curve, &z, digest);
        sigmote_num_store(reduced, &z);
        status = sign_once(key, out, reduced, entropy);
    }
    if (status != SIGMOTE_OK) {
        memset(out, 0, sizeof *out);
    }
    return status == SIGMOTE_ERR_RANGE ? SIGMOTE_ERR_PROVIDER : status;
}

static sigmote_status sign_digest(sigmote_key *key, sigmote_signature *out,
                                  const uint8_t digest[32]) {
    const sigmote_blinded_key *blinded = (const sigmote_blinded_key *)key;
    return sigmote_sign_blinded(blinded->software, out, digest, blinded->entropy);
}

void sigmote_blinded_key_init(sigmote_blinded_key *key, const sigmote_software_key *software,
                              const sigmote_entropy *entropy) {
    *key = (sigmote_blinded_key){software->key, software, entropy};
    key->key.sign_digest = sign_digest;
}
