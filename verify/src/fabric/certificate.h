/* Takes a certificate apart into what is its owner's, which is checked here, and its shape: all
 * other bytes. Two certificates of one shape are equally well formed to any reader of X.509, so the
 * shape needs no understanding here. Whatever is unusual is refused, and left to such a reader. */
#ifndef SIGMOTE_FABRIC_CERTIFICATE_H
#define SIGMOTE_FABRIC_CERTIFICATE_H

#include "fabric/wire.h"

enum { MAX_CERTIFICATE = 4096, SERIAL_SIZE = 32 };

typedef struct certificate {
    span msp, signed_part, signature, key;
    sigmote_signer_kind kind;
    uint8_t serial[SERIAL_SIZE];
    int64_t start, end; /* In Unix seconds */
    size_t shape_size;
    uint8_t der[MAX_CERTIFICATE], shape[MAX_CERTIFICATE];
} certificate;

/* From an msp.SerializedIdentity. */
bool sigmote_certificate_read(certificate *out, span identity);

#endif
