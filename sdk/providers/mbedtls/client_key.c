/* The client's certificate and its key. Mbed TLS 3.6 has no public hook for an outside ECDSA
 * signer, so a sigmote_key goes in through the table of functions behind its key type. Version 4
 * has none, and an installed 3.6 lacks that header. */
#define MBEDTLS_ALLOW_PRIVATE_ACCESS
#include "base/bytes.h"
#include "state.h"
#include <sigmote/der.h>

#if MBEDTLS_VERSION_MAJOR == 3 && __has_include(<pk_wrap.h>)
#include <pk_wrap.h>

#define SIGN_PATIENCE_MS 10000

static size_t bit_count(mbedtls_pk_context *key) {
    (void)key;
    return 256;
}

static int can_do(mbedtls_pk_type_t type) {
    return type == MBEDTLS_PK_ECDSA || type == MBEDTLS_PK_ECKEY;
}

/* ECDSA on P-256 takes the first 32 bytes of a longer digest. */
static int sign(mbedtls_pk_context *key, mbedtls_md_type_t hash, const unsigned char *digest,
                size_t digest_size, unsigned char *out, size_t capacity, size_t *size,
                int (*random)(void *, unsigned char *, size_t), void *random_context) {
    (void)hash, (void)random, (void)random_context;
    if (digest_size < 32 || capacity < SIGMOTE_DER_SIGNATURE_MAX) {
        return MBEDTLS_ERR_PK_BAD_INPUT_DATA;
    }
    const tls_state *state = key->pk_ctx;
    const sigmote_clock *clock = state->clock;
    uint64_t deadline = clock->ticks_ms(clock->context) + SIGN_PATIENCE_MS;
    sigmote_signature signature;
    sigmote_status status;
    do {
        status = sigmote_sign_digest(state->key, &signature, digest);
    } while (status == SIGMOTE_PENDING && clock->ticks_ms(clock->context) < deadline);
    if (status != SIGMOTE_OK) {
        return PSA_ERROR_HARDWARE_FAILURE;
    }
    *size = sigmote_der_encode_signature(out, &signature);
    return 0;
}

static const mbedtls_pk_info_t handle_info = {.type = MBEDTLS_PK_ECKEY,
                                              .name = "sigmote_key",
                                              .get_bitlen = bit_count,
                                              .can_do = can_do,
                                              .sign_func = sign};

static sigmote_status use_handle(tls_state *state, sigmote_key *key) {
    /* An EC SubjectPublicKeyInfo ends with the point. */
    const mbedtls_x509_buf *info = &state->certificate.pk_raw;
    const size_t size = sizeof key->public_key;
    if (key->curve != SIGMOTE_P256 || info->len < size ||
        memcmp(info->p + info->len - size, key->public_key, size) != 0) {
        return SIGMOTE_ERR_KEY;
    }
    state->key = key;
    state->private_key.pk_info = &handle_info;
    state->private_key.pk_ctx = state;
    return SIGMOTE_OK;
}

#else
static sigmote_status use_handle(tls_state *state, sigmote_key *key) {
    (void)state, (void)key;
    return SIGMOTE_ERR_UNSUPPORTED;
}
#endif

static sigmote_status use_pem(tls_state *state, const char *pem) {
    int error = mbedtls_pk_parse_key(&state->private_key, (const uint8_t *)pem, strlen(pem) + 1,
                                     NULL, 0 AND_GENERATOR);
    if (error == 0) {
        error = mbedtls_pk_check_pair(&state->certificate.pk, &state->private_key AND_GENERATOR);
    }
    return sigmote_tls_status(error, SIGMOTE_ERR_KEY);
}

sigmote_status sigmote_tls_use_client_key(tls_state *state, const sigmote_tls_options *options) {
    const char *pem = options->certificate_pem;
    int keys = (options->key != NULL) + (options->key_pem != NULL);
    if (pem == NULL || keys != 1) {
        return pem == NULL && keys == 0 ? SIGMOTE_OK : SIGMOTE_ERR_ARGUMENT;
    }
    int error = mbedtls_x509_crt_parse(&state->certificate, (const uint8_t *)pem, strlen(pem) + 1);
    TRY(sigmote_tls_status(error, SIGMOTE_ERR_MALFORMED));
    TRY(options->key_pem != NULL ? use_pem(state, options->key_pem)
                                 : use_handle(state, options->key));
    error = mbedtls_ssl_conf_own_cert(&state->config, &state->certificate, &state->private_key);
    return sigmote_tls_status(error, SIGMOTE_ERR_TLS);
}
