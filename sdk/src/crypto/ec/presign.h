/* A signature in two steps: the slow one that needs no digest, and the quick one that does. */
#ifndef SIGMOTE_CRYPTO_EC_PRESIGN_H
#define SIGMOTE_CRYPTO_EC_PRESIGN_H

#include "crypto/ec/nonce.h"
#include "crypto/ec/scalar.h"

/* A candidate is out of range once in 2^30 at worst, so this many failures mean a fault. */
enum { ATTEMPTS = 8 };

/* As secret as the key. Finishing one twice gives the key away. */
typedef struct presignature {
    num r;
    num key_term;      /* r d */
    num nonce_inverse; /* 1 / k */
    uint8_t recovery_id;
} presignature;

/* Both give SIGMOTE_ERR_KEY for a bad key, and SIGMOTE_ERR_RANGE to ask for another nonce. The
 * second takes the generator's candidate as the nonce, and its next ones as masks. The caller wipes
 * `out`, whatever the answer. */
sigmote_status sigmote_presign(const sigmote_software_key *key, presignature *out,
                               const uint8_t nonce[32]);
sigmote_status sigmote_presign_blinded(const sigmote_software_key *key, presignature *out,
                                       nonce_generator *nonces);

/* s = (z + r d) / k. Wipes `prepared`. SIGMOTE_ERR_RANGE, with `out` zeroed: try another nonce. */
sigmote_status sigmote_presignature_finish(const sigmote_curve *curve, sigmote_signature *out,
                                           presignature *prepared, const uint8_t digest[32]);

/* Sets r and the recovery id from the nonce point, which it wipes, and inverts `nonce_inverse`. */
void sigmote_presignature_set_point(const sigmote_curve *curve, presignature *out,
                                    jacobian *product);

/* The end of that, once z has been taken out of the field's form and inverted. */
static inline void sigmote_presignature_take_point(const sigmote_curve *curve, presignature *out,
                                                   jacobian *product) {
    affine point;
    sigmote_field_load(curve, &product->z, &product->z);
    sigmote_point_scale(curve, &point, &product->x, &product->y, &product->z);
    sigmote_wipe(product, sizeof *product);
    out->recovery_id = sigmote_scalar_from_point(curve, &out->r, &point);
}

/* Whether the number is from 1 to n - 1. That much is public: one that is not is never used. */
bool sigmote_secret_load(const sigmote_curve *curve, num *out, const uint8_t secret[32]);

/* SIGMOTE_PENDING as the source says it; SIGMOTE_ERR_ENTROPY if it fails or is plainly stuck. */
sigmote_status sigmote_secret_draw(const sigmote_entropy *entropy, uint8_t out[32]);

#endif
