#include "base/bytes.h"
#include "state.h"
#include <limits.h>
#include <mbedtls/platform.h>

/* The wrapped stream, as Mbed TLS calls it. */

static int inner_result(tls_state *state, sigmote_status status, size_t moved, int when_pending) {
    state->inner_status = status;
    if (status == SIGMOTE_OK) {
        return (int)moved;
    }
    return status == SIGMOTE_PENDING ? when_pending : MBEDTLS_ERR_SSL_CONN_EOF;
}

static int inner_send(void *context, const unsigned char *data, size_t size) {
    tls_state *state = context;
    size_t sent = 0;
    sigmote_status status = state->inner.send(state->inner.context, &sent, data, size);
    state->unflushed = status != SIGMOTE_OK;
    return inner_result(state, status, sent, MBEDTLS_ERR_SSL_WANT_WRITE);
}

static int inner_receive(void *context, unsigned char *out, size_t capacity) {
    tls_state *state = context;
    size_t received = 0;
    sigmote_status status = state->inner.receive(state->inner.context, &received, out, capacity);
    return inner_result(state, status, received, MBEDTLS_ERR_SSL_WANT_READ);
}

static sigmote_status status_of(sigmote_tls *tls, int result) {
    tls_state *state = tls->state;
    if (result == MBEDTLS_ERR_SSL_WANT_READ || result == MBEDTLS_ERR_SSL_WANT_WRITE) {
        return SIGMOTE_PENDING;
    }
    tls->error = result;
    /* Short of memory, Mbed TLS cannot check a signature, and calls the certificate untrusted. */
    TRY(sigmote_mbedtls_take_failure());
    if (state->faults != 0 || result == MBEDTLS_ERR_X509_CERT_VERIFY_FAILED) {
        return sigmote_tls_fault_status(state->faults);
    }
    if (result == MBEDTLS_ERR_SSL_PEER_CLOSE_NOTIFY) {
        return SIGMOTE_ERR_CLOSED;
    }
    if (result == MBEDTLS_ERR_SSL_CONN_EOF) {
        return state->inner_status > SIGMOTE_END ? state->inner_status : SIGMOTE_ERR_CLOSED;
    }
    /* The session may be the cause, and would fail every handshake after this one. */
    sigmote_tls_forget_session(state);
    return result == PSA_ERROR_HARDWARE_FAILURE ? SIGMOTE_ERR_PROVIDER
                                                : sigmote_tls_status(result, SIGMOTE_ERR_TLS);
}

/* The record buffers are taken only now, so idle nodes of a fail-over list cost little. */
static sigmote_status begin_handshake(tls_state *state) {
    int64_t now_ns;
    if (!state->clock->unix_ns(state->clock->context, &now_ns)) {
        return SIGMOTE_ERR_CLOCK;
    }
    TRY(state->inner.connect(state->inner.context));
    (void)sigmote_mbedtls_take_failure();
    state->phase = TLS_HANDSHAKE;
    state->now = now_ns / 1000000000;
    state->faults = 0;
    state->saw_certificate = state->unflushed = false;
    if (mbedtls_ssl_setup(&state->ssl, &state->config) != 0 ||
        mbedtls_ssl_set_hostname(&state->ssl, state->server_name) != 0) {
        return SIGMOTE_ERR_SPACE;
    }
    mbedtls_ssl_set_bio(&state->ssl, state, inner_send, inner_receive, NULL);
    if (state->has_session && (state->now > state->valid_until ||
                               mbedtls_ssl_set_session(&state->ssl, &state->session) != 0)) {
        sigmote_tls_forget_session(state);
    }
    return SIGMOTE_OK;
}

static sigmote_status handshake(sigmote_tls *tls) {
    tls_state *state = tls->state;
    if (state->phase == TLS_OPEN) {
        return SIGMOTE_OK;
    }
    if (state->phase == TLS_CLOSED) {
        TRY(begin_handshake(state));
    }
    int result = mbedtls_ssl_handshake(&state->ssl);
    if (result != 0) {
        /* Some servers just hang up on a ticket that they cannot read. */
        sigmote_status status = status_of(tls, result);
        if (status != SIGMOTE_PENDING) {
            sigmote_tls_forget_session(state);
        }
        return status;
    }
#ifdef MBEDTLS_SSL_ALPN
    if (state->protocols[0] != NULL && mbedtls_ssl_get_alpn_protocol(&state->ssl) == NULL) {
        return status_of(tls, MBEDTLS_ERR_SSL_NO_APPLICATION_PROTOCOL);
    }
#endif
    if (mbedtls_ssl_get_version_number(&state->ssl) == MBEDTLS_SSL_VERSION_TLS1_2) {
        sigmote_tls_keep_session(state);
    }
    tls->handshakes++;
    tls->resumptions += !state->saw_certificate;
    state->phase = TLS_OPEN;
    return SIGMOTE_OK;
}

/* Writing nothing is the public way to push out the rest of a record. */
static int flush(tls_state *state) {
    int result = state->unflushed ? mbedtls_ssl_write(&state->ssl, (const uint8_t *)"", 0) : 0;
    if (result == MBEDTLS_ERR_SSL_RECEIVED_NEW_SESSION_TICKET) {
        sigmote_tls_keep_session(state);
        return 0;
    }
    return result;
}

static sigmote_status tls_send(void *context, size_t *sent, const uint8_t *data, size_t size) {
    sigmote_tls *tls = context;
    tls_state *state = tls->state;
    *sent = 0;
    if (state->phase != TLS_OPEN) {
        return SIGMOTE_ERR_CLOSED;
    }
    int result = flush(state);
    if (result < 0) {
        return status_of(tls, result);
    }
    size = min_size(size, (size_t)mbedtls_ssl_get_max_out_record_payload(&state->ssl));
    result = mbedtls_ssl_write(&state->ssl, data, size);
    /* The bytes are in a record by now, even if that is stuck. */
    if (result < 0 && result != MBEDTLS_ERR_SSL_WANT_WRITE) {
        return status_of(tls, result);
    }
    *sent = size;
    return SIGMOTE_OK;
}

static sigmote_status tls_receive(void *context, size_t *received, uint8_t *out, size_t capacity) {
    sigmote_tls *tls = context;
    tls_state *state = tls->state;
    *received = 0;
    if (state->phase != TLS_OPEN) {
        return SIGMOTE_ERR_CLOSED;
    }
    /* Even if that fails, the server's last words may be there to read. */
    (void)flush(state);
    for (;;) {
        state->inner_status = SIGMOTE_OK;
        int result = mbedtls_ssl_read(&state->ssl, out, min_size(capacity, INT_MAX));
        if (result > 0) {
            *received = (size_t)result;
            return SIGMOTE_OK;
        }
        if (result == MBEDTLS_ERR_SSL_RECEIVED_NEW_SESSION_TICKET) {
            sigmote_tls_keep_session(state);
        } else if (result < 0 &&
                   !(result == MBEDTLS_ERR_SSL_WANT_READ && state->inner_status == SIGMOTE_OK)) {
            return status_of(tls, result);
        }
        /* That was an empty record or a ticket, and the wrapped stream may hold more. */
    }
}

static void tls_close(void *context) {
    tls_state *state = ((sigmote_tls *)context)->state;
    /* Without the notice, servers drop the session from their caches. */
    if (state->phase == TLS_OPEN) {
        (void)mbedtls_ssl_close_notify(&state->ssl);
    }
    mbedtls_ssl_free(&state->ssl);
    mbedtls_ssl_init(&state->ssl);
    state->phase = TLS_CLOSED;
    state->inner.close(state->inner.context);
}

/* Mbed TLS 3.6.6 and 4.1.0 offer RSA-PSS, and then refuse a TLS 1.2 server that takes the offer.
 * Our own build is mended by pss_in_tls12.h. Any other calls such a server again without the offer,
 * and makes it anew after the next failure, since TLS 1.3 needs it. */
static bool withdraws_pss(tls_state *state, sigmote_status failure) {
#if !defined(SIGMOTE_MBEDTLS_CONFIG_H) && \
    (MBEDTLS_VERSION_NUMBER == 0x03060600 || MBEDTLS_VERSION_NUMBER == 0x04010000)
    enum { PSS_SCHEMES = 2 };
    static const uint16_t schemes[] = {MBEDTLS_TLS1_3_SIG_RSA_PSS_RSAE_SHA256,
                                       MBEDTLS_TLS1_3_SIG_RSA_PSS_RSAE_SHA384,
                                       MBEDTLS_TLS1_3_SIG_ECDSA_SECP256R1_SHA256,
                                       MBEDTLS_TLS1_3_SIG_ECDSA_SECP384R1_SHA384,
                                       MBEDTLS_TLS1_3_SIG_RSA_PKCS1_SHA256,
                                       MBEDTLS_TLS1_3_SIG_RSA_PKCS1_SHA384,
                                       MBEDTLS_TLS1_3_SIG_NONE};
    bool withdraw = failure == SIGMOTE_ERR_TLS && !state->without_pss && state->saw_certificate &&
                    mbedtls_ssl_get_version_number(&state->ssl) == MBEDTLS_SSL_VERSION_TLS1_2;
    if (withdraw != state->without_pss) {
        mbedtls_ssl_conf_sig_algs(&state->config, schemes + (withdraw ? PSS_SCHEMES : 0));
        state->without_pss = withdraw;
    }
#else
    (void)failure;
#endif
    return state->without_pss;
}

static sigmote_status tls_connect(void *context) {
    sigmote_tls *tls = context;
    sigmote_status status = handshake(tls);
    if (status != SIGMOTE_OK && status != SIGMOTE_PENDING && withdraws_pss(tls->state, status)) {
        tls_close(tls);
        status = handshake(tls);
    }
    return status;
}

static sigmote_status offer_protocol(tls_state *state, const char *protocol) {
    state->protocols[0] = protocol;
    if (protocol == NULL) {
        return SIGMOTE_OK;
    }
#ifdef MBEDTLS_SSL_ALPN
    int error = mbedtls_ssl_conf_alpn_protocols(&state->config, state->protocols);
    return error == 0 ? SIGMOTE_OK : SIGMOTE_ERR_ARGUMENT;
#else
    return SIGMOTE_ERR_UNSUPPORTED;
#endif
}

static sigmote_status configure(tls_state *state, const sigmote_tls_options *options) {
    static const uint16_t groups[] = {
#ifdef PSA_WANT_ECC_SECP_R1_256
        MBEDTLS_SSL_IANA_TLS_GROUP_SECP256R1,
#endif
#ifdef PSA_WANT_ECC_MONTGOMERY_255
        MBEDTLS_SSL_IANA_TLS_GROUP_X25519,
#endif
#ifdef PSA_WANT_ECC_SECP_R1_384
        MBEDTLS_SSL_IANA_TLS_GROUP_SECP384R1,
#endif
        MBEDTLS_SSL_IANA_TLS_GROUP_NONE};
    mbedtls_ssl_config *config = &state->config;
    int error = mbedtls_ssl_config_defaults(
        config, MBEDTLS_SSL_IS_CLIENT, MBEDTLS_SSL_TRANSPORT_STREAM, MBEDTLS_SSL_PRESET_DEFAULT);
    TRY(sigmote_tls_status(error, SIGMOTE_ERR_TLS));
    /* A positive count is of certificates that were passed over, as in a bundle with old roots. */
    error = mbedtls_x509_crt_parse(&state->authorities, (const uint8_t *)options->ca_pem,
                                   strlen(options->ca_pem) + 1);
    TRY(sigmote_mbedtls_take_failure());
    TRY(sigmote_tls_status(error > 0 ? 0 : error, SIGMOTE_ERR_MALFORMED));
    mbedtls_ssl_conf_ca_chain(config, &state->authorities, NULL);
    mbedtls_ssl_conf_authmode(config, MBEDTLS_SSL_VERIFY_REQUIRED);
    mbedtls_ssl_conf_verify(config, sigmote_tls_verify, state);
    mbedtls_ssl_conf_groups(config, groups);
#if MBEDTLS_VERSION_MAJOR == 3
    mbedtls_ssl_conf_rng(config AND_GENERATOR);
#if defined(MBEDTLS_SSL_PROTO_TLS1_3) && defined(MBEDTLS_SSL_SESSION_TICKETS) && \
    MBEDTLS_VERSION_NUMBER >= 0x03060100
    mbedtls_ssl_conf_tls13_enable_signal_new_session_tickets(
        config, MBEDTLS_SSL_TLS1_3_SIGNAL_NEW_SESSION_TICKETS_ENABLED);
#endif
#endif
    TRY(offer_protocol(state, options->alpn));
    sigmote_tls_digest_settings(state, options);
    return sigmote_tls_use_client_key(state, options);
}

static sigmote_status create(sigmote_tls *tls, const sigmote_endpoint *endpoint,
                             const sigmote_tls_options *options) {
    const char *name = options->server_name != NULL ? options->server_name : endpoint->url.host;
    size_t size = options->server_name != NULL ? strlen(name) : endpoint->url.host_size;
    if (size == 0 || size > SIGMOTE_HOST_MAX || options->ca_pem == NULL || options->clock == NULL) {
        return SIGMOTE_ERR_ARGUMENT;
    }
    tls_state *state = tls->state = mbedtls_calloc(1, sizeof *state + size + 1);
    if (state == NULL) {
        return SIGMOTE_ERR_SPACE;
    }
    memcpy(state->server_name, name, size);
    state->inner = endpoint->stream;
    state->clock = options->clock;
    mbedtls_ssl_init(&state->ssl);
    mbedtls_ssl_config_init(&state->config);
    mbedtls_ssl_session_init(&state->session);
    mbedtls_x509_crt_init(&state->authorities);
    mbedtls_x509_crt_init(&state->certificate);
    mbedtls_pk_init(&state->private_key);
    return configure(state, options);
}

sigmote_status sigmote_tls_wrap(sigmote_tls *tls, sigmote_endpoint *endpoint,
                                const sigmote_tls_options *options) {
    *tls = (sigmote_tls){0};
    (void)sigmote_mbedtls_take_failure();
    sigmote_status status = create(tls, endpoint, options);
    if (status == SIGMOTE_OK) {
        endpoint->stream = (sigmote_stream){tls, tls_connect, tls_send, tls_receive, tls_close};
    } else {
        sigmote_tls_free(tls);
        endpoint->url = (sigmote_url){0};
    }
    return status;
}

void sigmote_tls_free(sigmote_tls *tls) {
    tls_state *state = tls->state;
    if (state == NULL) {
        return;
    }
    tls_close(tls);
    mbedtls_ssl_session_free(&state->session);
    mbedtls_ssl_config_free(&state->config);
    mbedtls_x509_crt_free(&state->authorities);
    mbedtls_x509_crt_free(&state->certificate);
    mbedtls_pk_free(&state->private_key);
    mbedtls_free(state);
    tls->state = NULL;
}
