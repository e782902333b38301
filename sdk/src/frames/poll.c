/* What to send next. */
#include "base/bytes.h"
#include "base/tiny.h"
#include "client/form.h"
#include "frames/parts.h"
#include "store/flight.h"
#include "store/journal.h"
#include "store/lock.h"
#include "store/pending.h"

enum { HOUR_MS = 3600000, RETRY_MS = 100, SIGN_POLL_MS = 1, BACKOFF_MS = 500, MAX_BACKOFFS = 9 };

/* The wait for an answer doubles this often, but not beyond an hour. */
enum { MAX_DOUBLINGS = 7 };

/* A frame has 16 bits of a sequence number, so the rows in the air must span less than 2^15. */
enum { MAX_AHEAD = 2 * MAX_BATCH_ROWS };

static uint32_t ask_ms(const sigmote_frames *frames) {
    uint32_t wait = frames->datagram->ask_ms != 0 ? frames->datagram->ask_ms : HOUR_MS;
    for (unsigned i = 0; i < frames->doublings && i < MAX_DOUBLINGS && wait <= HOUR_MS / 2; i++) {
        wait *= 2;
    }
    return wait;
}

/* A time that outlasts deep sleep, or 0 if the board has none. */
static uint32_t seconds(const sigmote_frames *frames, uint64_t now) {
    const sigmote_clock *clock = frames->rows.clock;
    return clock->run != 0 ? (uint32_t)divide(now, 1000) + 1 : sigmote_clock_seconds(clock);
}

/* A sleep of unknown length is taken to have been long enough, unless the device woke to gather a
 * row: its batch will ask, so the radio stays off. */
void sigmote_frames_resume_asking(sigmote_frames *frames, uint64_t now) {
    const sigmote_outbox *outbox = frames->rows.outbox;
    const sigmote_state *state = &outbox->state;
    frames->doublings = (uint8_t)min_size(ASKED(state) - (uint32_t)ANSWERED(state), UINT8_MAX);
    uint32_t wait = ask_ms(frames);
    uint32_t waited_s = seconds(frames, now) - state->waiting_s;
    frames->ask_put_off = state->waiting_s == 0 && sigmote_pending_next(outbox) > state->reached;
    bool waits = state->waiting_s != 0 && waited_s < wait / 1000;
    frames->ask_at = now + (waits ? wait - waited_s * 1000 : frames->ask_put_off ? wait : 0);
}

/* A relay that has long been silent may have forgotten the device. */
static void begin_ask(sigmote_frames *frames, uint64_t now) {
    sigmote_outbox *outbox = frames->rows.outbox;
    sigmote_state *state = &outbox->state;
    uint32_t silent = ASKED(state)++ - (uint32_t)ANSWERED(state);
    state->waiting_s = seconds(frames, now);
    frames->ask_put_off = false;
    outbox->dirty = true;
    frames->lacks_size = 0;
    frames->burst.to_ask = true;
    frames->burst.to_greet = !KNOWN(state) || (silent > 0 && silent % 4 == 0);
    frames->burst.tip = (uint16_t)sigmote_head_for_ledger(state, &state->confirmed.head).next;
}

static bool awaits_answer(const sigmote_state *state) {
    return !sigmote_head_equal(&state->confirmed.head, &state->finalized);
}

static uint64_t batch_due_at(sigmote_frames *frames, uint64_t now) {
    sigmote_outbox *outbox = frames->rows.outbox;
    sigmote_gather_await_clock(outbox, now, CLOCK_WAIT_MS);
    frames->gathering.patient = awaits_answer(&outbox->state);
    return frames->window_full ? UINT64_MAX
           : outbox->state.confirmed.head.next < outbox->state.reached
               ? now
               : sigmote_gather_due_at(&frames->rows, &frames->gathering, now);
}

/* The batch is a new one, or else one that has gone before and may need repairs. */
static sigmote_status take_batch(sigmote_frames *frames, uint64_t now) {
    sigmote_outbox *outbox = frames->rows.outbox;
    sigmote_outcome outcome;
    bool is_new;
    frames->window_full =
        outbox->state.confirmed.head.next - outbox->state.finalized.next > MAX_AHEAD;
    if (frames->window_full) {
        return SIGMOTE_OK;
    }
    TRY(sigmote_message_form(frames, &outcome, now));
    sigmote_status status = sigmote_flight_pass(outbox, &is_new, &outcome);
    frames->window_full = status == SIGMOTE_END;
    if (status != SIGMOTE_OK) {
        frames->cursor = (sigmote_cursor){0};
        return frames->window_full ? SIGMOTE_OK : status;
    }
    if (is_new) {
        frames->ask_at = 0;
        frames->doublings = 0;
    }
    sigmote_message_begin(frames, is_new);
    return SIGMOTE_OK;
}

/* Begins a burst, or moves `*wake` to when there may be one. The ask comes after the last batch. */
static sigmote_status choose(sigmote_frames *frames, uint64_t *wake, uint64_t now) {
    if (batch_due_at(frames, now) <= now) {
        TRY(take_batch(frames, now));
    }
    if (frames->window_full && frames->ask_put_off) {
        frames->ask_at = now;
    }
    uint64_t batch_at = batch_due_at(frames, now);
    uint64_t ask_at = awaits_answer(&frames->rows.outbox->state) ? frames->ask_at : UINT64_MAX;
    if (batch_at > now && ask_at <= now) {
        begin_ask(frames, now);
    }
    *wake = sigmote_burst_is_on(&frames->burst) ? now : max_u64(now, min_u64(batch_at, ask_at));
    return SIGMOTE_OK;
}

/* All that needs the lock. The datagram's buffer holds `received` bytes. */
static sigmote_status think(sigmote_frames *frames, uint64_t *wake, size_t received, uint64_t now) {
    sigmote_outbox *outbox = frames->rows.outbox;
    sigmote_ack ack;
    bool step_is_over = false;
    /* If its commit fails, a later one makes up for it. */
    (void)sigmote_dating_update(outbox, frames->rows.clock);
    if (sigmote_frame_read_ack(frames, &ack, received)) {
        step_is_over = frames->short_steps && ack.number > ANSWERED(&outbox->state);
        TRY(sigmote_frames_hear(frames, &ack, now));
    }
    if (now < frames->hold_until) {
        return SIGMOTE_OK;
    }
    if (!step_is_over && !sigmote_burst_is_on(&frames->burst)) {
        TRY(choose(frames, wake, now));
    }
    /* Nothing leaves that a reset could make the outbox forget. */
    bool goes_on = *wake <= now && !sigmote_burst_is_on(&frames->burst);
    return goes_on ? SIGMOTE_OK : sigmote_journal_commit(outbox);
}

static sigmote_status transmit(sigmote_frames *frames, uint64_t now) {
    const sigmote_datagram *datagram = frames->datagram;
    if (frames->burst.to_sign) {
        sigmote_status status = sigmote_message_sign(frames);
        frames->hold_until = now + (status == SIGMOTE_PENDING ? SIGN_POLL_MS : 0);
        return status;
    }
    sigmote_burst rest;
    size_t size = sigmote_frame_write(frames, &rest);
    sigmote_status status = datagram->send(datagram->context, datagram->buffer, size);
    if (status == SIGMOTE_PENDING) {
        frames->hold_until = now + (datagram->retry_ms != 0 ? datagram->retry_ms : RETRY_MS);
    }
    TRY(status);
    if (frames->burst.to_ask && !rest.to_ask) {
        frames->ask_at = now + ask_ms(frames);
        frames->doublings += frames->doublings < UINT8_MAX;
    }
    frames->burst = rest;
    return SIGMOTE_OK;
}

static void note_outcome(sigmote_frames *frames, sigmote_status status, uint64_t now) {
    if (status > SIGMOTE_PENDING) {
        frames->problem = status;
        frames->hold_until = now + ((uint32_t)BACKOFF_MS << frames->failures);
        frames->failures += frames->failures < MAX_BACKOFFS;
    } else if (frames->failures > 0 && now >= frames->hold_until) {
        frames->problem = SIGMOTE_OK;
        frames->failures = 0;
    }
}

sigmote_status sigmote_frames_poll(sigmote_frames *frames, uint64_t *wake_ms) {
    const sigmote_datagram *datagram = frames->datagram;
    const sigmote_clock *clock = frames->rows.clock;
    sigmote_outbox *outbox = frames->rows.outbox;
    *wake_ms = UINT64_MAX;
    if (outbox == NULL || outbox->flash == NULL) {
        return SIGMOTE_ERR_NOT_STARTED;
    }
    size_t size = 0;
    sigmote_status heard =
        datagram->receive(datagram->context, &size, datagram->buffer, datagram->size);
    frames->problem = heard > SIGMOTE_END ? heard : frames->problem;
    if (sigmote_outbox_lock(outbox) != SIGMOTE_OK) {
        *wake_ms = clock->ticks_ms(clock->context) + 1;
        return SIGMOTE_PENDING;
    }
    sigmote_inbox *inbox = frames->rows.inbox;
    sigmote_status stored = inbox != NULL ? inbox->store(inbox, outbox, clock) : SIGMOTE_OK;
    uint64_t now = sigmote_dating_ticks(outbox, clock);
    uint64_t lead = sigmote_dating_lead(outbox, clock);
    uint64_t wake = now;
    sigmote_status status = think(frames, &wake, heard == SIGMOTE_OK ? size : 0, now);
    bool done = outbox->state.finalized.next == sigmote_pending_next(outbox) && !outbox->dirty;
    (void)sigmote_outbox_unlock(outbox, SIGMOTE_OK);
    if (status == SIGMOTE_OK && now >= frames->hold_until && sigmote_burst_is_on(&frames->burst)) {
        status = transmit(frames, now);
    }
    note_outcome(frames, status, now);
    wake = max_u64(heard == SIGMOTE_OK ? now : wake, frames->hold_until);
    if (stored != SIGMOTE_OK) {
        wake = min_u64(wake, now + BACKOFF_MS);
    }
    *wake_ms = wake == UINT64_MAX ? wake : wake - lead;
    return !done ? (frames->problem != SIGMOTE_OK ? frames->problem : SIGMOTE_PENDING) : stored;
}
