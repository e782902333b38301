/* The log of rows that a ledger will never take. */
#ifndef SIGMOTE_STORE_ASIDE_H
#define SIGMOTE_STORE_ASIDE_H

#include <sigmote/outbox.h>

/* Copies a pending row there and counts it, once however often it is called.
 * SIGMOTE_ERR_NOT_FOUND if the row is no longer stored. */
sigmote_status sigmote_aside_add(sigmote_outbox *outbox, uint64_t sequence, uint8_t reason);

/* The log is in order, so no row before this can join it. */
uint64_t sigmote_aside_end(const sigmote_outbox *outbox);

/* Frees the rows that were queued again or discarded, once their gaps are final. Until then they
 * tell the client to pass them over again after a reorganisation. */
sigmote_status sigmote_aside_release(sigmote_outbox *outbox);

#endif
