/* Which rows go into a batch, and when. The client and the sender of frames share this. Of the
 * config it reads the outbox, the clock, the values and the limits. */
#ifndef SIGMOTE_CLIENT_FORM_H
#define SIGMOTE_CLIENT_FORM_H

#include "store/draft.h"
#include <sigmote/client.h>

enum { CLOCK_WAIT_MS = 15 * 60 * 1000 };

/* The least room in which a batch is worth starting: a marker, or a small row. */
enum { MIN_ROOM = SIGMOTE_SEQUEL_BATCH_SIZE };

/* form.c */

/* Makes the batch that follows the last flight, of rows before `end`. The caller has zeroed `batch`
 * but for its cursor, `fills_journal` and `out`, a sink into a buffer. SIGMOTE_END if it has to
 * wait for earlier flights. */
sigmote_status sigmote_form_batch(const sigmote_client_config *config, sigmote_draft *batch,
                                  uint64_t end);

/* gather.c */

/* Gives the config's limits their defaults, and takes up the rows from before a reset. */
void sigmote_gather_start(sigmote_client_config *config, sigmote_gathering *gathering,
                          uint64_t now);

/* The ticks at which a batch is due; UINT64_MAX while no row waits. */
uint64_t sigmote_gather_due_at(const sigmote_client_config *config, sigmote_gathering *gathering,
                               uint64_t now);

/* Rows from this one on do not exist yet, or wait for the clock. */
uint64_t sigmote_gather_end(const sigmote_client_config *config, uint64_t now);

/* Notes a batch of `count` rows. */
void sigmote_gather_took(const sigmote_client_config *config, sigmote_gathering *gathering,
                         uint32_t count);

/* Begins the wait for the clock, if rows are held for it. */
void sigmote_gather_await_clock(sigmote_outbox *outbox, uint64_t from, uint32_t wait_ms);

static inline void set_default(uint32_t *setting, uint32_t value) {
    if (*setting == 0) {
        *setting = value;
    }
}

#endif
