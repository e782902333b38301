/* The end of a hash that was fed through a sink. */
#ifndef SIGMOTE_LEDGER_ETHEREUM_DIGEST_H
#define SIGMOTE_LEDGER_ETHEREUM_DIGEST_H

#include "base/bytes.h"
#include <sigmote/keccak.h>

/* `sink` came from sigmote_keccak256_sink. If it has failed, the digest is zeros. */
static inline sigmote_status finish_digest(uint8_t out[32], const sigmote_sink *sink) {
    if (sink->status == SIGMOTE_OK) {
        sigmote_keccak256_final(sink->context, out);
    } else {
        memset(out, 0, 32);
    }
    return sink->status;
}

#endif
