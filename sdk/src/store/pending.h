/* Adding rows to the pending log, and dating those that came before the clock was set. */
#ifndef SIGMOTE_STORE_PENDING_H
#define SIGMOTE_STORE_PENDING_H

#include "store/log.h"

/* Appends a row, making room if that is possible and allowed. */
sigmote_status sigmote_pending_put(sigmote_outbox *outbox, const log_row *row, bool sync,
                                   bool may_drop);

/* Appends a row under the application's names, with the next sequence number. The caller has set
 * only its time and its values. */
sigmote_status sigmote_pending_new(sigmote_outbox *outbox, log_row *row, bool sync);

/* dating.c */

/* The clock's ticks, counted on past its wraps and from the start of its `run`. They are ahead of
 * the clock's own by `sigmote_dating_lead`. */
uint64_t sigmote_dating_ticks(sigmote_outbox *outbox, const sigmote_clock *clock);

static inline uint64_t sigmote_dating_lead(const sigmote_outbox *outbox,
                                           const sigmote_clock *clock) {
    return outbox->ticks_lost + (clock->run != 0 ? clock->boot_ms : 0);
}

static inline bool sigmote_clock_time(const sigmote_clock *clock, int64_t *now) {
    return clock->unix_ns != NULL && clock->unix_ns(clock->context, now);
}

/* Seconds since 1970, or 0 while the clock is unset. */
uint32_t sigmote_clock_seconds(const sigmote_clock *clock);

/* Dates the rows that wait for the clock, if it has been set. */
sigmote_status sigmote_dating_update(sigmote_outbox *outbox, const sigmote_clock *clock);

/* Appends a row that was measured `age_ms` ago. The caller has set only its values. */
sigmote_status sigmote_pending_measured(sigmote_outbox *outbox, const sigmote_clock *clock,
                                        log_row *row, uint32_t age_ms);

#endif
