/* The batches between the outbox's rows and the ledger. These change the state without committing.
 */
#ifndef SIGMOTE_STORE_FLIGHT_H
#define SIGMOTE_STORE_FLIGHT_H

#include <sigmote/outbox.h>

/* What the stream comes to once every flight is committed. */
const sigmote_outcome *sigmote_flight_last(const sigmote_outbox *outbox);

/* Whether the gap's one row stays stored, as opposed to being lost already. */
bool sigmote_gap_sets_aside(uint8_t gap);

sigmote_status sigmote_flight_add(sigmote_outbox *outbox, const sigmote_outcome *outcome,
                                  const uint8_t *batch, size_t size);

/* Withdraws the flights from `first` on. Those before `exposed` may have reached a node, so their
 * heads are remembered. */
void sigmote_flight_abandon(sigmote_outbox *outbox, size_t first, size_t exposed);

/* The ledger has settled on the first flight: frees its rows. */
sigmote_status sigmote_flight_confirm(sigmote_outbox *outbox);

/* The ledger has settled on an abandoned batch, which voids every flight. */
sigmote_status sigmote_flight_confirm_abandoned(sigmote_outbox *outbox, size_t index);

/* Copies a pending row to the set-aside ones; SIGMOTE_ERR_NOT_FOUND if it is no longer stored. */
sigmote_status sigmote_outbox_set_aside(sigmote_outbox *outbox, uint64_t sequence, uint8_t reason);

#endif
