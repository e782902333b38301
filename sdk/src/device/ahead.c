#include "crypto/ec/presign.h"
#include "store/counter.h"
#include <sigmote/ahead.h>
#include <sigmote/hardened.h>

_Static_assert(sizeof(presignature) <= sizeof((sigmote_ahead_key *)0)->prepared, "no room");

bool sigmote_ahead_key_is_prepared(const sigmote_ahead_key *key) {
    return key->prepared_at == key;
}

static void forget(sigmote_ahead_key *key) {
    key->prepared_at = NULL;
    sigmote_wipe(key->prepared, sizeof key->prepared);
}

/* RFC 6979's generator, with the counter where the digest goes. The leading ones put it above
 * either curve's order, so no real digest, which is reduced first, can lead to the same nonce. */
static sigmote_status derive(const sigmote_ahead_key *key, presignature *out,
                             const uint8_t fresh[32]) {
    uint8_t label[32];
    memset(label, 0xff, 16);
    store_be64(label + 16, key->key.curve);
    store_be64(label + 24, key->ticket.number);
    nonce_generator nonces;
    sigmote_nonce_first(&nonces, key->software, label, fresh);
    sigmote_status status = key->blinded ? sigmote_presign_blinded(key->software, out, &nonces)
                                         : sigmote_presign(key->software, out, nonces.v);
    sigmote_wipe(&nonces, sizeof nonces);
    return status == SIGMOTE_ERR_RANGE ? SIGMOTE_PENDING : status;
}

sigmote_status sigmote_ahead_key_prepare(sigmote_ahead_key *key) {
    if (key->software == NULL || key->software->curve == NULL) {
        return SIGMOTE_ERR_KEY;
    }
    if (sigmote_ahead_key_is_prepared(key)) {
        return SIGMOTE_OK;
    }
    forget(key);
    uint8_t fresh[32];
    presignature prepared = {0};
    sigmote_status status = sigmote_secret_draw(key->entropy, fresh);
    if (status == SIGMOTE_OK) {
        status = sigmote_counter_take(key->flash, &key->ticket);
    }
    if (status == SIGMOTE_OK) {
        status = derive(key, &prepared, fresh);
    }
    if (status == SIGMOTE_OK) {
        memcpy(key->prepared, &prepared, sizeof prepared);
        key->prepared_at = key;
    }
    sigmote_wipe(fresh, sizeof fresh);
    sigmote_wipe(&prepared, sizeof prepared);
    return status;
}

/* The nonce leaves the context, and flash records that, before any digest touches it. */
static bool sign_prepared(sigmote_ahead_key *key, sigmote_signature *out,
                          const uint8_t digest[32]) {
    const sigmote_curve *curve = key->software->curve;
    bool is_ours = curve != NULL && sigmote_ahead_key_is_prepared(key);
    presignature prepared;
    memcpy(&prepared, key->prepared, sizeof prepared);
    forget(key);
    if (is_ours && sigmote_counter_spend(key->flash, &key->ticket) == SIGMOTE_OK) {
        return sigmote_presignature_finish(curve, out, &prepared, digest) == SIGMOTE_OK;
    }
    sigmote_wipe(&prepared, sizeof prepared);
    return false;
}

static sigmote_status sign_digest(sigmote_key *handle, sigmote_signature *out,
                                  const uint8_t digest[32]) {
    sigmote_ahead_key *key = (sigmote_ahead_key *)handle;
    if (sign_prepared(key, out, digest)) {
        return SIGMOTE_OK;
    }
    return key->blinded ? sigmote_sign_blinded(key->software, out, digest, key->entropy)
                        : sigmote_sign_hedged(key->software, out, digest, NULL);
}

sigmote_status sigmote_ahead_key_init(sigmote_ahead_key *key, const sigmote_software_key *software,
                                      const sigmote_flash *flash, const sigmote_entropy *entropy) {
    memset(key, 0, sizeof *key);
    if (software->curve == NULL) {
        return SIGMOTE_ERR_KEY;
    }
    if (!sigmote_counter_fits(flash)) {
        return SIGMOTE_ERR_ARGUMENT;
    }
    key->key = software->key;
    key->key.sign_digest = sign_digest;
    key->software = software;
    key->flash = flash;
    key->entropy = entropy;
    return SIGMOTE_OK;
}
