/* Rows taken in an interrupt handler, on their way to an outbox. See docs/device/delivery.md. */
#ifndef SIGMOTE_INBOX_H
#define SIGMOTE_INBOX_H

#include <sigmote/outbox.h>

#ifdef __cplusplus
extern "C" {
#endif

/* Private */
typedef struct sigmote_inbox sigmote_inbox;
struct sigmote_inbox {
    /* The client calls through this, so a firmware without an inbox links none of its code. */
    sigmote_status (*store)(sigmote_inbox *inbox, sigmote_outbox *outbox,
                            const sigmote_clock *clock);
    sigmote_value *values;
    size_t channels;
    uint32_t rows;
    uint32_t appended, stored; /* Each counts up to twice `rows`, so full differs from empty. */
};

/* `values` is the inbox's memory: each row takes one more than its `channels`. */
sigmote_status sigmote_inbox_init(sigmote_inbox *inbox, sigmote_value *values, size_t value_count,
                                  size_t channels);

/* Copies a row that was measured at `ticks_ms`. It takes no lock and touches no flash, so one
 * interrupt handler or task may call it at any time. SIGMOTE_OK means queued in RAM, and not yet
 * stored. SIGMOTE_ERR_FULL if the inbox has no room. */
SIGMOTE_MUST_USE
sigmote_status sigmote_inbox_append(sigmote_inbox *inbox, uint32_t ticks_ms,
                                    const sigmote_value *values);

/* Appends the queued rows to `outbox`, each with the time of its measuring. After a failure the
 * rest stay queued. A client that was given the inbox does this at each poll. */
SIGMOTE_MUST_USE
sigmote_status sigmote_inbox_store(sigmote_inbox *inbox, sigmote_outbox *outbox,
                                   const sigmote_clock *clock);

#ifdef __cplusplus
}
#endif
#endif
