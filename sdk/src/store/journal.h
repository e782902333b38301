/* The journal is one sector: batches, signed transactions, notes, the trail, and checkpoints that
 * point at them. The last sound checkpoint is the outbox's state. When the sector fills, what is
 * still needed moves to a new one, so no number of retries can fill the flash. */
#ifndef SIGMOTE_STORE_JOURNAL_H
#define SIGMOTE_STORE_JOURNAL_H

#include <sigmote/outbox.h>

/* Loads the newest checkpoint; SIGMOTE_ERR_NOT_FOUND if there is none. `*stored` is how many rows
 * it knew of. */
sigmote_status sigmote_journal_open(sigmote_outbox *outbox, uint64_t *stored);

/* Makes the state durable, if it has changed. */
sigmote_status sigmote_journal_commit(sigmote_outbox *outbox);

/* Moves the journal now, if storing `size` bytes would. */
sigmote_status sigmote_journal_reserve(sigmote_outbox *outbox, size_t size);

/* Stores bytes for the caller to enter in the state, which must be fit to commit meanwhile. */
sigmote_status sigmote_journal_store(sigmote_outbox *outbox, sigmote_extent *stored,
                                     const uint8_t *data, size_t size);

/* The largest batch that can join the flights now, if its transaction adds `overhead`. */
size_t sigmote_journal_room(const sigmote_outbox *outbox, size_t overhead);

/* Checks a flight's record, and gives a source that follows it when it moves. That source takes
 * the lock, so it is for the link. SIGMOTE_ERR_CORRUPT if the record is damaged or absent. */
sigmote_status sigmote_journal_source(const sigmote_outbox *outbox, sigmote_source *source,
                                      const sigmote_extent *extent);

#endif
