#include "base/bytes.h"
#include "base/tiny.h"
#include "client/form.h"
#include "store/flight.h"
#include "store/pending.h"

/* Rows from before a reset are as old as their own time says; without one, they are due. */
void sigmote_gather_start(sigmote_client_config *config, sigmote_gathering *gathering,
                          uint64_t now) {
    set_default(&config->max_rows, UINT32_MAX);
    set_default(&config->gather_rows, config->gather_ms > 0 ? UINT32_MAX : 1);
    gathering->started_at = now;
    uint64_t first = sigmote_flight_last(config->outbox)->head.next;
    if (config->gather_ms == 0 || first == sigmote_pending_next(config->outbox)) {
        return;
    }
    sigmote_cursor cursor = {0};
    sigmote_entry oldest;
    int64_t time;
    gathering->active = true;
    gathering->due_at = now;
    if (sigmote_log_read(config->outbox, &cursor, &oldest, SIGMOTE_QUEUE_PENDING, first) ==
            SIGMOTE_OK &&
        oldest.has_time && sigmote_clock_time(config->clock, &time)) {
        uint64_t age_ms = divide((uint64_t)time - (uint64_t)oldest.time_ns, 1000000);
        gathering->due_at += age_ms < config->gather_ms ? config->gather_ms - age_ms : 0;
    }
}

uint64_t sigmote_gather_end(const sigmote_client_config *config, uint64_t now) {
    sigmote_state *state = &config->outbox->state;
    bool over = state->clock_until != 0 && now >= state->clock_until;
    state->clockless |= state->undated && over;
    bool hopeful =
        config->clock_wait_ms > 0 || (config->clock->unix_ns != NULL && !state->clockless);
    bool holds = state->undated && hopeful && !over &&
                 !sigmote_log_at_limit(config->outbox, SIGMOTE_QUEUE_PENDING);
    return holds ? state->undated_from : sigmote_pending_next(config->outbox);
}

void sigmote_gather_await_clock(sigmote_outbox *outbox, uint64_t from, uint32_t wait_ms) {
    if (outbox->state.undated && outbox->state.clock_until == 0 && wait_ms > 0) {
        outbox->state.clock_until = from + wait_ms;
        outbox->dirty |= outbox->state.run != 0;
    }
}

uint64_t sigmote_gather_due_at(const sigmote_client_config *config, sigmote_gathering *gathering,
                               uint64_t now) {
    sigmote_outbox *outbox = config->outbox;
    uint64_t first = sigmote_flight_last(outbox)->head.next;
    if (first >= sigmote_pending_next(outbox)) {
        gathering->active = false;
        return UINT64_MAX;
    }
    if (!gathering->active) {
        gathering->active = true;
        gathering->due_at = config->gather_ms > 0 ? now + config->gather_ms : UINT64_MAX;
    }
    bool due = sigmote_pending_next(outbox) - first >= config->gather_rows ||
               first < gathering->flush_until ||
               (!gathering->patient && sigmote_log_at_limit(outbox, SIGMOTE_QUEUE_PENDING));
    uint64_t due_at = due ? now : gathering->due_at;
    sigmote_gather_await_clock(outbox, gathering->started_at, config->clock_wait_ms);
    return first < sigmote_gather_end(config, now) ? due_at
                                                   : max_u64(due_at, outbox->state.clock_until);
}

void sigmote_gather_took(const sigmote_client_config *config, sigmote_gathering *gathering,
                         uint32_t count) {
    /* Rows that this batch had no room for are as due as those in it. */
    if (config->max_rows == UINT32_MAX || count < config->max_rows) {
        gathering->flush_until = sigmote_pending_next(config->outbox);
    }
}
