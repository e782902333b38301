/* A key in a secure element, reached through one callback. Nothing that the element returns is used
 * until it has been verified. */
#ifndef SIGMOTE_CALLBACK_KEY_H
#define SIGMOTE_CALLBACK_KEY_H

#include <sigmote/ecdsa.h>

#ifdef __cplusplus
extern "C" {
#endif

#define SIGMOTE_CALLBACK_REPLY_MAX 80

typedef struct sigmote_callback_key sigmote_callback_key;

/* Has the element sign `digest`, and gives its reply as it came: r || s with or without a byte
 * after it, or DER, also loosely written, without its outer header, or with padding after it. `s`
 * may be high. May answer SIGMOTE_PENDING, and is then called again with the same digest. */
typedef sigmote_status (*sigmote_callback_sign)(sigmote_callback_key *key,
                                                uint8_t reply[SIGMOTE_CALLBACK_REPLY_MAX],
                                                size_t *size, const uint8_t digest[32]);

/* Signing gives SIGMOTE_ERR_PROVIDER when the callback fails or its signature does not verify. The
 * key stays usable. */
struct sigmote_callback_key {
    sigmote_key key;
    const sigmote_curve *curve;
    sigmote_callback_sign sign;
    void *context; /* For the callback */
};

/* `public_key` is SEC 1 (33 or 65 bytes) or a bare x || y (64); else SIGMOTE_ERR_KEY. */
sigmote_status sigmote_callback_key_init(sigmote_callback_key *key, const sigmote_curve *curve,
                                         const uint8_t *public_key, size_t size,
                                         sigmote_callback_sign sign, void *context);

#ifdef __cplusplus
}
#endif
#endif
