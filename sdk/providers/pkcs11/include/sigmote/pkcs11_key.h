/* A key in a PKCS#11 token: a TPM, a smart card or an HSM. Signing blocks while the token works. */
#ifndef SIGMOTE_PKCS11_KEY_H
#define SIGMOTE_PKCS11_KEY_H

#include <p11-kit/pkcs11.h>
#include <sigmote/callback_key.h>

#ifdef __cplusplus
extern "C" {
#endif

/* Sign with `&key.callback.key`. */
typedef struct sigmote_pkcs11_key {
    sigmote_callback_key callback;
    CK_FUNCTION_LIST *module;
    CK_SESSION_HANDLE session;
    CK_OBJECT_HANDLE private_key;
    CK_RV error; /* The token's answer to the latest call */
} sigmote_pkcs11_key;

/* Finds the EC key pair whose two objects have this label. The caller loads the module, and keeps a
 * session open and logged in. SIGMOTE_ERR_NOT_FOUND unless there is exactly one such pair, and
 * SIGMOTE_ERR_KEY if it is on another curve. On failure only `error` is set. */
sigmote_status sigmote_pkcs11_key_init(sigmote_pkcs11_key *key, const sigmote_curve *curve,
                                       CK_FUNCTION_LIST *module, CK_SESSION_HANDLE session,
                                       const char *label);

#ifdef __cplusplus
}
#endif
#endif
