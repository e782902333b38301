/* What a device signs for a relay to submit. See docs/reference/formats/relay.md. */
#ifndef SIGMOTE_LEDGER_RELAY_DIGEST_H
#define SIGMOTE_LEDGER_RELAY_DIGEST_H

#include <sigmote/io.h>

void sigmote_relay_domain(uint8_t out[32], uint64_t chain_id, const uint8_t contract[20]);

/* `out` is written last, so it may lie over the batch. */
sigmote_status sigmote_relay_digest(uint8_t out[32], const uint8_t domain[32],
                                    const sigmote_source *batch);

#endif
