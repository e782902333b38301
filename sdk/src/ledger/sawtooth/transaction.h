/* What the parts of the Sawtooth code share. */
#ifndef SIGMOTE_LEDGER_SAWTOOTH_TRANSACTION_H
#define SIGMOTE_LEDGER_SAWTOOTH_TRANSACTION_H

#include <sigmote/sawtooth.h>
#include <stdbool.h>

enum {
    ID_DIGITS = SIGMOTE_SAWTOOTH_ID_SIZE - 1,
    ADDRESS_DIGITS = SIGMOTE_SAWTOOTH_ADDRESS_SIZE - 1
};

/* Whether `text` is whole bytes in lower-case hex, of `least` to `most` digits. */
bool sigmote_sawtooth_is_hex(const char *text, size_t least, size_t most);

/* Sets `batcher` and `payload_hash`: all of signing but the signature. */
sigmote_status sigmote_sawtooth_tx_prepare(sigmote_sawtooth_tx *tx, const uint8_t batcher[33]);

#endif
