/* The batches between the outbox's rows and the ledger. These change the state without committing.
 */
#ifndef SIGMOTE_STORE_FLIGHT_H
#define SIGMOTE_STORE_FLIGHT_H

#include <sigmote/outbox.h>

/* In an outcome's `gap`: no row was passed over, but the next batch must name its channels. */
enum { GAP_OF_NAMES = SIGMOTE_ERR_FORKED };

/* What the stream comes to once every flight is committed. */
const sigmote_outcome *sigmote_flight_last(const sigmote_outbox *outbox);

/* Whether the gap's one row stays stored, as opposed to being lost already. */
bool sigmote_gap_sets_aside(uint8_t gap);

/* Rows given up for good, whether or not their gap markers are formed yet. */
uint64_t sigmote_flight_lost(const sigmote_outbox *outbox);

/* Stores the batch, and marks its head in the trail. */
sigmote_status sigmote_flight_add(sigmote_outbox *outbox, const sigmote_outcome *outcome,
                                  const uint8_t *batch, size_t size);

/* Withdraws the flights from `first` on. If one lands after all, the trail knows it. */
void sigmote_flight_abandon(sigmote_outbox *outbox, size_t first);

/* The ledger has taken the first flight. */
sigmote_status sigmote_flight_confirm(sigmote_outbox *outbox);

/* For a sender that keeps no flights: marks the batch, unless it has a mark, and counts it as
 * confirmed. SIGMOTE_END if the trail would then forget a head that may yet become final. */
sigmote_status sigmote_flight_pass(sigmote_outbox *outbox, bool *is_new,
                                   const sigmote_outcome *outcome);

/* In the state's `height`: such a sender has the outbox, so only what is final is known to be
 * committed. */
#define HEIGHT_UNSEEN UINT64_MAX

/* Whether `head` is one that the stream can go on from: this outbox made it, and has the rows that
 * follow. SIGMOTE_END if not. */
sigmote_status sigmote_flight_knows(const sigmote_outbox *outbox, const sigmote_head *head);

/* The ledger stands at such a head, earlier or later than the confirmed one. It voids the flights.
 */
sigmote_status sigmote_flight_adopt(sigmote_outbox *outbox, const sigmote_head *head);

/* The ledger cannot undo `head`, which is the confirmed one or leads to it: frees its rows. */
sigmote_status sigmote_flight_finalize(sigmote_outbox *outbox, const sigmote_head *head);

/* The ledger stands at `found`, which the stream cannot go on from: starts a sequel with every row
 * that the ledger may lack. `salt` tells it from the sequels of other copies of this outbox. */
sigmote_status sigmote_flight_fork(sigmote_outbox *outbox, const sigmote_head *found,
                                   uint64_t salt);

/* Whether `head` is that of a stream without batches. */
bool sigmote_head_is_empty(const sigmote_head *head);

/* Between the outbox's count of rows and the ledger's, which differ in a sequel. */
sigmote_head sigmote_head_for_ledger(const sigmote_state *state, const sigmote_head *head);
void sigmote_head_from_ledger(const sigmote_state *state, sigmote_head *head);

#endif
