/* TLS 1.2 and 1.3 through Mbed TLS, as a stream that wraps another. The server's chain, name and
 * dates are always verified. See docs/device/ports.md. */
#ifndef SIGMOTE_TLS_H
#define SIGMOTE_TLS_H

#include <sigmote/http.h>
#include <sigmote/key.h>
#include <sigmote/mbedtls.h>

#ifdef __cplusplus
extern "C" {
#endif

/* The clock, the key and `alpn` are kept by reference; the rest is read at once. */
typedef struct sigmote_tls_options {
    const sigmote_clock *clock; /* While it is unset, `connect` gives SIGMOTE_ERR_CLOCK. */
    const char *ca_pem;         /* The authorities to trust, or the server's own certificate. */
    /* The rest is optional. */
    const char *server_name;     /* The name in the certificate, if it is not the URL's host. */
    const char *alpn;            /* A protocol that the server must agree to, such as "h2". */
    const char *certificate_pem; /* The client's, with one of these two: */
    const char *key_pem;
    sigmote_key *key; /* P-256. If it answers SIGMOTE_PENDING, the handshake polls it in place. */
} sigmote_tls_options;

typedef struct sigmote_tls {
    uint32_t handshakes;
    uint32_t resumptions; /* Those of them that needed no certificate. */
    int error;            /* Mbed TLS's code for the latest failure. */
    /* Private */
    struct sigmote_tls_state *state;
} sigmote_tls;

/* Puts TLS around `endpoint->stream`, after sigmote_mbedtls_init. SIGMOTE_ERR_MALFORMED for a bad
 * certificate, SIGMOTE_ERR_KEY for a key that is bad or not the certificate's,
 * SIGMOTE_ERR_UNSUPPORTED for a `key` or `alpn` that this Mbed TLS cannot take, and here or later
 * SIGMOTE_ERR_SPACE when the arena is full. On failure the endpoint is left without an address, so
 * that nothing can go out in the clear. The last bytes of a `send` may leave only during the next
 * `send` or `receive`. */
sigmote_status sigmote_tls_wrap(sigmote_tls *tls, sigmote_endpoint *endpoint,
                                const sigmote_tls_options *options);

/* Closes the stream, which must not be used again, and gives its memory back to the arena. */
void sigmote_tls_free(sigmote_tls *tls);

/* Each connection resumes the last session if it can. These carry that session across a loss of
 * RAM. The bytes are secret. Save after a reply has come, since TLS 1.3 sends its ticket late;
 * SIGMOTE_ERR_NOT_FOUND if there is no session, SIGMOTE_ERR_SPACE if it does not fit. */
sigmote_status sigmote_tls_session_save(const sigmote_tls *tls, uint8_t *out, size_t *size,
                                        size_t capacity);

/* SIGMOTE_ERR_CHECKSUM if the bytes are damaged, or were saved under other options. A failure here
 * only costs a full handshake. */
sigmote_status sigmote_tls_session_restore(sigmote_tls *tls, const uint8_t *saved, size_t size);

#ifdef __cplusplus
}
#endif
#endif
