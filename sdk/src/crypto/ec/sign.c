/* The software provider: keys and signing. */
#include "crypto/declassify.h"
#include "crypto/ec/presign.h"

sigmote_status sigmote_sign_with_nonce(const sigmote_software_key *key, sigmote_signature *out,
                                       const uint8_t digest[32], const uint8_t nonce[32]) {
    presignature prepared;
    sigmote_status status = sigmote_presign(key, &prepared, nonce);
    if (status == SIGMOTE_OK) {
        return sigmote_presignature_finish(key->curve, out, &prepared, digest);
    }
    sigmote_wipe(&prepared, sizeof prepared);
    memset(out, 0, sizeof *out);
    return status;
}

sigmote_status sigmote_sign_hedged(const sigmote_software_key *key, sigmote_signature *out,
                                   const uint8_t digest[32], const uint8_t extra[32]) {
    if (key->curve == NULL) { /* Wiped, or its `init` failed */
        memset(out, 0, sizeof *out);
        return SIGMOTE_ERR_KEY;
    }
    num z;
    uint8_t reduced[32];
    sigmote_scalar_load_digest(key->curve, &z, digest);
    sigmote_num_store(reduced, &z);

    nonce_generator nonces;
    sigmote_nonce_first(&nonces, key, reduced, extra);
    sigmote_status status = sigmote_sign_with_nonce(key, out, reduced, nonces.v);
    for (int i = 1; i < ATTEMPTS && status == SIGMOTE_ERR_RANGE; i++) {
        sigmote_nonce_next(&nonces);
        status = sigmote_sign_with_nonce(key, out, reduced, nonces.v);
    }
    sigmote_wipe(&nonces, sizeof nonces);
    return status == SIGMOTE_ERR_RANGE ? SIGMOTE_ERR_PROVIDER : status;
}

static sigmote_status sign_digest(sigmote_key *key, sigmote_signature *out,
                                  const uint8_t digest[32]) {
    return sigmote_sign_hedged((const sigmote_software_key *)key, out, digest, NULL);
}

sigmote_status sigmote_software_key_init_sign_only(sigmote_software_key *key,
                                                   const sigmote_curve *curve,
                                                   const uint8_t secret[32]) {
    num d;
    bool valid = sigmote_secret_load(curve, &d, secret);
    memset(key, 0, sizeof *key);
    if (valid) {
        key->key.curve = curve->constants->id;
        key->key.sign_digest = sign_digest;
        key->curve = curve;
        key->cpu = sigmote_cpu_detect();
        sigmote_num_store(key->secret, &d);
    }
    sigmote_wipe(&d, sizeof d);
    return valid ? SIGMOTE_OK : SIGMOTE_ERR_KEY;
}

sigmote_status sigmote_software_key_init(sigmote_software_key *key, const sigmote_curve *curve,
                                         const uint8_t secret[32]) {
    TRY(sigmote_software_key_init_sign_only(key, curve, secret));
    num d;
    jacobian product;
    affine point;
    sigmote_num_load(&d, key->secret);
    sigmote_multiply_generator(curve, &product, &d);
    sigmote_point_to_affine(curve, &point, &product);
    sigmote_wipe(&product, sizeof product);
    sigmote_wipe(&d, sizeof d);
    sigmote_point_store(curve, key->key.public_key, &point);
    DECLASSIFY(key->key.public_key);
    return SIGMOTE_OK;
}
