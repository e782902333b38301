/* The software provider: keys and signing. */
#include "crypto/declassify.h"
#include "crypto/ec/nonce.h"
#include "crypto/ec/scalar.h"

/* A candidate is out of range once in 2^32 at worst, so this many failures mean a fault. */
enum { ATTEMPTS = 8 };

/* Whether a secret is in range is public: one that is not is never used. */
static bool load_secret(const sigmote_curve *curve, num *out, const uint8_t secret[32]) {
    limb valid = sigmote_scalar_load(curve, out, secret);
    DECLASSIFY(valid);
    return valid != 0;
}

/* The part of a signature that needs neither key nor digest: finds r, and replaces k by 1/k.
 * Returns the recovery id. */
static uint8_t use_nonce(const sigmote_curve *curve, num *r, num *k) {
    jacobian product;
    affine point;
    sigmote_multiply_generator(curve, &product, k);
    sigmote_field_store(curve, &product.z, &product.z);
    const invert_job jobs[] = {{&curve->constants->p, &product.z}, {&curve->constants->n, k}};
    curve->invert(jobs, 2);
    sigmote_field_load(curve, &product.z, &product.z);
    sigmote_point_scale(curve, &point, &product.x, &product.y, &product.z);
    sigmote_wipe(&product, sizeof product);
    return sigmote_scalar_from_point(curve, r, &point);
}

/* s = (z + r d) / k. Overwrites `d` and `k`. */
static sigmote_status sign(const sigmote_curve *curve, sigmote_signature *out, num *d, num *k,
                           const uint8_t digest[32]) {
    const modulus *n = &curve->constants->n;
    num r, s;
    out->recovery_id = use_nonce(curve, &r, k);
    sigmote_scalar_load_digest(curve, &s, digest);
    sigmote_mod_mul(n, d, d, &r);
    sigmote_mod_add(n, &s, &s, d);
    sigmote_mod_mul(n, &s, &s, k);
    out->recovery_id ^= sigmote_scalar_make_low(curve, &s);
    sigmote_num_store(out->r, &r);
    sigmote_num_store(out->s, &s);
    limb unusable = sigmote_num_is_zero(&r) | sigmote_num_is_zero(&s);
    DECLASSIFY(unusable);
    return unusable ? SIGMOTE_ERR_RANGE : SIGMOTE_OK;
}

sigmote_status sigmote_sign_with_nonce(const sigmote_software_key *key, sigmote_signature *out,
                                       const uint8_t digest[32], const uint8_t nonce[32]) {
    num d, k;
    sigmote_status status = SIGMOTE_ERR_KEY;
    if (load_secret(key->curve, &d, key->secret)) {
        status = load_secret(key->curve, &k, nonce) ? sign(key->curve, out, &d, &k, digest)
                                                    : SIGMOTE_ERR_RANGE;
    }
    sigmote_wipe(&d, sizeof d);
    sigmote_wipe(&k, sizeof k);
    if (status != SIGMOTE_OK) {
        memset(out, 0, sizeof *out);
    }
    DECLASSIFY(*out);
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
    bool valid = load_secret(curve, &d, secret);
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
