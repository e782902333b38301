/* A certificate signing request (PKCS #10, RFC 2986), so that a key need never leave its device. */
#ifndef SIGMOTE_CSR_H
#define SIGMOTE_CSR_H

#include <sigmote/key.h>

#ifdef __cplusplus
extern "C" {
#endif

#define SIGMOTE_CSR_NAME_MAX 64
#define SIGMOTE_CSR_MAX 384

/* Writes the request in DER, for a P-256 key. `name` is its common name: UTF-8, not empty. Nothing
 * is written until the key has signed, so after SIGMOTE_PENDING the same sink serves again. */
SIGMOTE_MUST_USE
sigmote_status sigmote_csr_write(sigmote_sink *sink, sigmote_key *key, const char *name);

#ifdef __cplusplus
}
#endif
#endif
