/* Verification after signing. */
#include <sigmote/hardened.h>
#include <string.h>

/* `out` gets the signature only once it has passed. Completing a sound one changes nothing, and
 * completing any other zeroes or corrects it. */
static sigmote_status sign_digest(sigmote_key *key, sigmote_signature *out,
                                  const uint8_t digest[32]) {
    const sigmote_checked_key *checked = (const sigmote_checked_key *)key;
    sigmote_signature made;
    sigmote_status status = sigmote_sign_digest(checked->signer, &made, digest);
    if (status == SIGMOTE_OK) {
        sigmote_signature completed = made;
        status = sigmote_signature_complete(checked->curve, &completed, key->public_key, digest);
        if (status != SIGMOTE_OK || memcmp(&completed, &made, sizeof made) != 0) {
            status = SIGMOTE_ERR_PROVIDER;
        } else {
            *out = completed;
        }
        sigmote_wipe(&completed, sizeof completed);
    }
    sigmote_wipe(&made, sizeof made);
    return status;
}

sigmote_status sigmote_checked_key_init(sigmote_checked_key *key, sigmote_key *signer,
                                        const sigmote_curve *curve) {
    *key = (sigmote_checked_key){.key.curve = signer->curve, .signer = signer, .curve = curve};
    if (signer->curve != sigmote_curve_id_of(curve) ||
        sigmote_public_key_parse(curve, key->key.public_key, signer->public_key, 65) !=
            SIGMOTE_OK) {
        return SIGMOTE_ERR_KEY;
    }
    key->key.sign_digest = sign_digest;
    return SIGMOTE_OK;
}
