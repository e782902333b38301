#include <sigmote/enrol.h>
#include <sigmote/hex.h>
#include <string.h>

static void write_claim(sigmote_sink *text, const sigmote_key *key, const uint8_t *device) {
    static const uint8_t no_device[16] = {0};
    if (key->curve != SIGMOTE_SECP256K1 && key->curve != SIGMOTE_P256) {
        sigmote_sink_fail(text, SIGMOTE_ERR_KEY);
    }
    sigmote_sink_text(text, "sigmote-enrol:1:");
    sigmote_sink_text(text, key->curve == SIGMOTE_P256 ? "p256:" : "secp256k1:");
    sigmote_hex_write(text, device ? device : no_device, sizeof no_device);
    sigmote_sink_byte(text, ':');
    sigmote_hex_write(text, key->public_key, sizeof key->public_key);
    sigmote_sink_byte(text, ':');
}

sigmote_status sigmote_enrol(sigmote_key *key, char out[SIGMOTE_ENROL_SIZE],
                             const uint8_t *device) {
    sigmote_sink text = sigmote_sink_buffer((uint8_t *)out, SIGMOTE_ENROL_SIZE);
    write_claim(&text, key, device);

    sigmote_signature signature = {0};
    const sigmote_source claim = sigmote_source_buffer((const uint8_t *)out, text.size);
    sigmote_status status =
        text.status ? text.status : sigmote_sign_sha256(key, &signature, &claim);
    if (status == SIGMOTE_OK) {
        sigmote_hex_write(&text, signature.r, sizeof signature.r);
        sigmote_hex_write(&text, signature.s, sizeof signature.s);
        sigmote_sink_byte(&text, '\0');
        status = text.status;
    }
    if (status != SIGMOTE_OK && status != SIGMOTE_PENDING) {
        memset(out, 0, SIGMOTE_ENROL_SIZE);
    }
    return status;
}
