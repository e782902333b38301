/* Sessions, and their saved form; see docs/device/ports.md. */
#include "base/bytes.h"
#include "state.h"
#include <sigmote/sha2.h>

enum { VERSION = 1, TAG_AT = 1, TAG_SIZE = 16, UNTIL_AT = 17, SESSION_AT = 25 };

/* Resuming skips every check of the certificate, so a session must not outlive the settings under
 * which those checks passed. */
void sigmote_tls_digest_settings(tls_state *state, const sigmote_tls_options *options) {
    const char *texts[] = {state->server_name, options->ca_pem, options->certificate_pem,
                           options->alpn};
    sigmote_sha256_context hash;
    sigmote_sha256_init(&hash);
    for (size_t i = 0; i < sizeof texts / sizeof *texts; i++) {
        const char *text = texts[i] != NULL ? texts[i] : "";
        sigmote_sha256_update(&hash, (const uint8_t *)text, strlen(text) + 1);
    }
    sigmote_sha256_final(&hash, state->settings);
}

void sigmote_tls_forget_session(tls_state *state) {
    mbedtls_ssl_session_free(&state->session);
    mbedtls_ssl_session_init(&state->session);
    state->has_session = false;
}

void sigmote_tls_keep_session(tls_state *state) {
    sigmote_tls_forget_session(state);
    state->has_session = mbedtls_ssl_get_session(&state->ssl, &state->session) == 0;
}

static void tag_of(const tls_state *state, uint8_t tag[32], const uint8_t *saved, size_t size) {
    sigmote_sha256_context hash;
    sigmote_sha256_init(&hash);
    sigmote_sha256_update(&hash, state->settings, sizeof state->settings);
    sigmote_sha256_update(&hash, saved + UNTIL_AT, size - UNTIL_AT);
    sigmote_sha256_final(&hash, tag);
    sigmote_wipe(&hash, sizeof hash);
}

sigmote_status sigmote_tls_session_save(const sigmote_tls *tls, uint8_t *out, size_t *size,
                                        size_t capacity) {
    const tls_state *state = tls->state;
    size_t used;
    *size = 0;
    if (state == NULL || !state->has_session) {
        return SIGMOTE_ERR_NOT_FOUND;
    }
    if (capacity < SESSION_AT || mbedtls_ssl_session_save(&state->session, out + SESSION_AT,
                                                          capacity - SESSION_AT, &used) != 0) {
        sigmote_wipe(out, capacity);
        return SIGMOTE_ERR_SPACE;
    }
    uint8_t tag[32];
    *size = SESSION_AT + used;
    out[0] = VERSION;
    store_be64(out + UNTIL_AT, (uint64_t)state->valid_until);
    tag_of(state, tag, out, *size);
    memcpy(out + TAG_AT, tag, TAG_SIZE);
    return SIGMOTE_OK;
}

sigmote_status sigmote_tls_session_restore(sigmote_tls *tls, const uint8_t *saved, size_t size) {
    tls_state *state = tls->state;
    uint8_t tag[32];
    if (state == NULL || state->phase != TLS_CLOSED) {
        return SIGMOTE_ERR_ARGUMENT;
    }
    if (size < SESSION_AT) {
        return SIGMOTE_ERR_TRUNCATED;
    }
    if (saved[0] != VERSION) {
        return SIGMOTE_ERR_VERSION;
    }
    tag_of(state, tag, saved, size);
    if (memcmp(tag, saved + TAG_AT, TAG_SIZE) != 0) {
        return SIGMOTE_ERR_CHECKSUM;
    }
    sigmote_tls_forget_session(state);
    int error = mbedtls_ssl_session_load(&state->session, saved + SESSION_AT, size - SESSION_AT);
    state->has_session = error == 0;
    state->valid_until = (int64_t)load_be64(saved + UNTIL_AT);
    return error == 0 ? SIGMOTE_OK : sigmote_tls_status(error, SIGMOTE_ERR_VERSION);
}
