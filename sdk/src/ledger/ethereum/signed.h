/* What signed payloads and relayed batches share. */
#ifndef SIGMOTE_LEDGER_ETHEREUM_SIGNED_H
#define SIGMOTE_LEDGER_ETHEREUM_SIGNED_H

#include <sigmote/key.h>

/* Writes an EIP-712 member of type `bytes`. A failed read fails `members`. */
void sigmote_signed_write_source(sigmote_sink *members, const sigmote_source *data);

/* r, s and v; zeroed unless the answer is SIGMOTE_OK. */
sigmote_status sigmote_signed_sign(sigmote_key *key, uint8_t out[65], const uint8_t digest[32]);

#endif
