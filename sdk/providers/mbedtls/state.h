/* What the parts of the TLS stream share. It lives in Mbed TLS's memory. */
#ifndef SIGMOTE_MBEDTLS_STATE_H
#define SIGMOTE_MBEDTLS_STATE_H

#include <mbedtls/ssl.h>
#include <psa/crypto.h>
#include <sigmote/tls.h>

#if MBEDTLS_VERSION_NUMBER < 0x03060000
#error "sigmote's TLS needs Mbed TLS 3.6 or 4"
#elif MBEDTLS_VERSION_MAJOR == 3
#include <mbedtls/psa_util.h>
/* The last arguments of the calls that take a generator, which they no longer do in version 4. */
#define AND_GENERATOR , mbedtls_psa_get_random, MBEDTLS_PSA_RANDOM_STATE
#else
#define AND_GENERATOR
#endif

typedef enum tls_phase { TLS_CLOSED, TLS_HANDSHAKE, TLS_OPEN } tls_phase;

typedef struct sigmote_tls_state {
    mbedtls_ssl_context ssl;
    mbedtls_ssl_config config;
    mbedtls_x509_crt authorities, certificate;
    mbedtls_pk_context private_key;
    mbedtls_ssl_session session;
    sigmote_stream inner;
    sigmote_status inner_status; /* Of its latest call. */
    const sigmote_clock *clock;
    sigmote_key *key;
    int64_t now;         /* Seconds since 1970, at the start of the handshake. */
    int64_t valid_until; /* When the first certificate behind the session expires. */
    uint32_t faults;     /* MBEDTLS_X509_BADCERT_* */
    tls_phase phase;
    bool has_session, saw_certificate, unflushed, without_pss;
    const char *protocols[2];
    uint8_t settings[32]; /* A digest of the options that a session depends on. */
    char server_name[];
} tls_state;

/* verify.c: Mbed TLS's callback for each certificate, and the status for what it found. */
int sigmote_tls_verify(void *context, mbedtls_x509_crt *certificate, int depth, uint32_t *faults);
sigmote_status sigmote_tls_fault_status(uint32_t faults);

/* client_key.c */
sigmote_status sigmote_tls_use_client_key(tls_state *state, const sigmote_tls_options *options);

/* session.c */
void sigmote_tls_digest_settings(tls_state *state, const sigmote_tls_options *options);
void sigmote_tls_keep_session(tls_state *state);
void sigmote_tls_forget_session(tls_state *state);

/* platform.c, or hosted.c: whether memory or entropy has run out since the last call. Mbed TLS
 * reports those under many codes. */
sigmote_status sigmote_mbedtls_take_failure(void);

static inline sigmote_status sigmote_tls_status(int error, sigmote_status otherwise) {
    if (error == 0) {
        return SIGMOTE_OK;
    }
    if (error == MBEDTLS_ERR_SSL_ALLOC_FAILED || error == MBEDTLS_ERR_X509_ALLOC_FAILED) {
        otherwise = SIGMOTE_ERR_SPACE;
    }
    sigmote_status failure = sigmote_mbedtls_take_failure();
    return failure != SIGMOTE_OK ? failure : otherwise;
}

#endif
