/* The journal is one sector: batches, signed transactions, notes, and checkpoints that point at
 * them. The last sound checkpoint is the outbox's state. When the sector fills, what is still
 * needed moves to a new one, so no number of retries can fill the flash. */
#ifndef SIGMOTE_STORE_JOURNAL_H
#define SIGMOTE_STORE_JOURNAL_H

#include <sigmote/outbox.h>

/* Loads the newest checkpoint; SIGMOTE_ERR_NOT_FOUND if there is none. */
sigmote_status sigmote_journal_open(sigmote_outbox *outbox);

/* Makes the state durable, if it has changed. */
sigmote_status sigmote_journal_commit(sigmote_outbox *outbox);

/* Stores bytes for the caller to enter in the state, which must be fit to commit meanwhile. */
sigmote_status sigmote_journal_store(sigmote_outbox *outbox, sigmote_extent *stored,
                                     const uint8_t *data, size_t size);

/* The largest batch that can join the flights now, if its transaction adds `overhead`. */
size_t sigmote_journal_room(const sigmote_outbox *outbox, size_t overhead);

/* Checks a record that the state points at, and gives a source that follows it when it moves.
 * SIGMOTE_ERR_CORRUPT if it is damaged or absent. */
sigmote_status sigmote_journal_source(const sigmote_outbox *outbox, sigmote_source *source,
                                      const sigmote_extent *extent);

#endif
