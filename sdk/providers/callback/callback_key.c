#include "base/bytes.h"
#include <sigmote/callback_key.h>

enum { SEQUENCE = 0x30, INTEGER = 0x02, HEADER = 2 };

/* Unlike DER proper, this takes any number of leading zeros, none included. */
static bool read_integer(uint8_t out[32], size_t *at, const uint8_t *reply, size_t size) {
    if (*at + HEADER > size || reply[*at] != INTEGER) {
        return false;
    }
    size_t start = *at + HEADER, end = start + reply[*at + 1];
    if (end > size) {
        return false;
    }
    while (start < end && reply[start] == 0) {
        start++;
    }
    if (end - start > 32) {
        return false;
    }
    memset(out, 0, 32);
    memcpy(out + 32 - (end - start), reply + start, end - start);
    *at = end;
    return true;
}

static bool read_der(sigmote_signature *out, const uint8_t *reply, size_t size) {
    size_t at = reply[0] == SEQUENCE ? HEADER : 0;
    return read_integer(out->r, &at, reply, size) && read_integer(out->s, &at, reply, size);
}

static bool read_raw(sigmote_signature *out, const uint8_t *reply, size_t size) {
    memcpy(out->r, reply, 32);
    memcpy(out->s, reply + 32, 32);
    return size == 64 || size == 65;
}

static bool holds(const sigmote_callback_key *key, sigmote_signature *signature,
                  const uint8_t digest[32]) {
    return sigmote_signature_complete(key->curve, signature, key->key.public_key, digest) ==
           SIGMOTE_OK;
}

static sigmote_status sign_digest(sigmote_key *handle, sigmote_signature *out,
                                  const uint8_t digest[32]) {
    sigmote_callback_key *key = (sigmote_callback_key *)handle;
    uint8_t reply[SIGMOTE_CALLBACK_REPLY_MAX] = {0};
    size_t size = 0;
    sigmote_status status = key->sign(key, reply, &size, digest);
    if (status == SIGMOTE_PENDING) {
        return status;
    }
    /* A reply of 64 bytes can be of either form, so verification decides. */
    bool valid = status == SIGMOTE_OK && size <= sizeof reply &&
                 ((read_der(out, reply, size) && holds(key, out, digest)) ||
                  (read_raw(out, reply, size) && holds(key, out, digest)));
    sigmote_wipe(reply, sizeof reply); /* A faulty signature can give the key away. */
    return valid ? SIGMOTE_OK : SIGMOTE_ERR_PROVIDER;
}

sigmote_status sigmote_callback_key_init(sigmote_callback_key *key, const sigmote_curve *curve,
                                         const uint8_t *public_key, size_t size,
                                         sigmote_callback_sign sign, void *context) {
    memset(key, 0, sizeof *key);
    if (sign == NULL) {
        return SIGMOTE_ERR_ARGUMENT;
    }
    uint8_t prefixed[65] = {4};
    if (size == 64) {
        memcpy(prefixed + 1, public_key, size);
        public_key = prefixed;
        size = sizeof prefixed;
    }
    TRY(sigmote_public_key_parse(curve, key->key.public_key, public_key, size));
    key->key.curve = sigmote_curve_id_of(curve);
    key->key.sign_digest = sign_digest;
    key->curve = curve;
    key->sign = sign;
    key->context = context;
    return SIGMOTE_OK;
}
