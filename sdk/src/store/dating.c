#include "base/bytes.h"
#include "base/tiny.h"
#include "store/flight.h"
#include "store/journal.h"
#include "store/pending.h"

enum { NS_PER_MS = 1000000 };

uint64_t sigmote_dating_ticks(sigmote_outbox *outbox, const sigmote_clock *clock) {
    uint64_t ticks = clock->ticks_ms(clock->context);
    if (ticks < outbox->last_ticks) {
        /* A count of 32 bits has wrapped. After any other step back, time is taken to stand. */
        uint64_t back = outbox->last_ticks - ticks;
        outbox->ticks_lost += back >> 31 == 1 ? UINT64_C(1) << 32 : back;
    }
    outbox->last_ticks = ticks;
    /* Ticks of an earlier boot mean nothing now, unless the clock has counted on since. */
    if (!outbox->clock_seen && (clock->run == 0 || clock->run != outbox->state.run)) {
        outbox->state.undated = false;
    }
    outbox->clock_seen = true;
    return ticks + sigmote_dating_lead(outbox, clock);
}

/* A dating stays while its rows can be read, in case they have to go again. The last place is freed
 * once its rows are final; or committed, if other rows would else lose their times for certain. */
static bool make_room(sigmote_outbox *outbox, bool needed) {
    sigmote_state *state = &outbox->state;
    uint64_t done = needed ? state->confirmed.head.next : state->finalized.next;
    while (state->dating_count > 0 &&
           state->datings[0].end <= (state->dating_count == SIGMOTE_MAX_DATINGS
                                         ? max_u64(done, outbox->logs[0].first)
                                         : outbox->logs[0].first)) {
        state->dating_count--;
        move_bytes(state->datings, state->datings + 1,
                   state->dating_count * sizeof *state->datings);
    }
    return state->dating_count < SIGMOTE_MAX_DATINGS;
}

sigmote_status sigmote_dating_update(sigmote_outbox *outbox, const sigmote_clock *clock) {
    sigmote_state *state = &outbox->state;
    uint64_t ticks = sigmote_dating_ticks(outbox, clock);
    int64_t now;
    bool learnt = (state->undated || state->clockless) && sigmote_clock_time(clock, &now);
    if (!make_room(outbox, learnt && state->undated) || !learnt) {
        return SIGMOTE_OK;
    }
    if (state->undated) {
        /* Rows that went without a time keep none, so that readers know them if they go again. */
        uint64_t sent = max_u64(state->reached, sigmote_flight_last(outbox)->head.next);
        state->datings[state->dating_count++] =
            (sigmote_dating){max_u64(state->undated_from, sent), sigmote_pending_next(outbox),
                             (uint64_t)now - ticks * NS_PER_MS};
    }
    state->undated = state->clockless = false;
    outbox->dirty = true;
    return sigmote_journal_commit(outbox);
}

static sigmote_status await_date(sigmote_outbox *outbox, const sigmote_clock *clock) {
    sigmote_state *state = &outbox->state;
    if (!state->undated) {
        state->undated = true;
        state->undated_from = sigmote_pending_next(outbox);
        state->run = clock->run;
        state->clock_until = 0;
        outbox->dirty |= clock->run != 0;
    }
    return clock->run != 0 ? sigmote_journal_commit(outbox) : SIGMOTE_OK;
}

sigmote_status sigmote_pending_measured(sigmote_outbox *outbox, const sigmote_clock *clock,
                                        log_row *row, uint32_t age_ms) {
    int64_t now;
    if (clock == NULL || clock->ticks_ms == NULL) {
        return SIGMOTE_ERR_CLOCK;
    }
    if (sigmote_clock_time(clock, &now)) {
        row->time_kind = TIME_UNIX_NS;
        row->time = (uint64_t)now - (uint64_t)age_ms * NS_PER_MS;
        TRY(sigmote_dating_update(outbox, clock));
    } else {
        uint64_t ticks = sigmote_dating_ticks(outbox, clock);
        row->time_kind = TIME_TICKS_MS;
        row->time = ticks - min_u64(age_ms, ticks);
        TRY(await_date(outbox, clock));
    }
    return sigmote_pending_new(outbox, row, true);
}

uint32_t sigmote_clock_seconds(const sigmote_clock *clock) {
    int64_t now;
    return sigmote_clock_time(clock, &now) ? (uint32_t)divide((uint64_t)now, 1000000000) : 0;
}
