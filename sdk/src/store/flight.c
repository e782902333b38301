#include "store/flight.h"
#include "base/bytes.h"
#include "store/journal.h"
#include "store/log.h"

const sigmote_outcome *sigmote_flight_last(const sigmote_outbox *outbox) {
    const sigmote_state *state = &outbox->state;
    return state->flight_count > 0 ? &state->flights[state->flight_count - 1].outcome
                                   : &state->confirmed;
}

bool sigmote_gap_sets_aside(uint8_t gap) {
    return gap != SIGMOTE_OK && gap != SIGMOTE_ERR_FULL && gap != SIGMOTE_ERR_CORRUPT;
}

static bool loses_rows(uint8_t gap) {
    return gap != SIGMOTE_OK && !sigmote_gap_sets_aside(gap);
}

uint64_t sigmote_outbox_lost(const sigmote_outbox *outbox) {
    const sigmote_state *state = &outbox->state;
    uint64_t lost = state->lost;
    uint64_t sealed = state->confirmed.head.next;
    for (size_t i = 0; i < state->flight_count; i++) {
        const sigmote_outcome *outcome = &state->flights[i].outcome;
        lost += loses_rows(outcome->gap) ? outcome->head.next - sealed : 0;
        sealed = outcome->head.next;
    }
    uint64_t oldest = outbox->logs[SIGMOTE_QUEUE_PENDING].first;
    return lost + (oldest > sealed ? oldest - sealed : 0);
}

sigmote_status sigmote_flight_add(sigmote_outbox *outbox, const sigmote_outcome *outcome,
                                  const uint8_t *batch, size_t size) {
    sigmote_state *state = &outbox->state;
    sigmote_flight flight = {.outcome = *outcome, .terms = state->terms};
    TRY(sigmote_journal_store(outbox, &flight.batch, batch, size));
    state->flights[state->flight_count++] = flight;
    state->terms.nonce++;
    state->terms.attempt++;
    return SIGMOTE_OK;
}

void sigmote_flight_abandon(sigmote_outbox *outbox, size_t first, size_t exposed) {
    sigmote_state *state = &outbox->state;
    /* When there are too many to remember, the earliest are kept: the others depend on them. */
    for (size_t i = first; i < min_size(exposed, state->flight_count); i++) {
        const sigmote_outcome *outcome = &state->flights[i].outcome;
        bool known = false;
        for (size_t j = 0; j < state->abandoned_count; j++) {
            known |= sigmote_head_equal(&state->abandoned[j].head, &outcome->head);
        }
        if (!known && state->abandoned_count < SIGMOTE_MAX_ABANDONED) {
            state->abandoned[state->abandoned_count++] = *outcome;
        }
    }
    if (first < state->flight_count) {
        state->terms.nonce = state->flights[first].terms.nonce;
        state->flight_count = (uint8_t)first;
        outbox->dirty = true;
    }
}

static void forget_passed(sigmote_state *state) {
    uint64_t next = state->confirmed.head.next;
    uint8_t kept = 0;
    for (size_t i = 0; i < state->abandoned_count; i++) {
        if (state->abandoned[i].head.next > next) {
            state->abandoned[kept++] = state->abandoned[i];
        }
    }
    state->abandoned_count = kept;
    kept = 0;
    for (size_t i = 0; i < state->dating_count; i++) {
        if (state->datings[i].end > next) {
            state->datings[kept++] = state->datings[i];
        }
    }
    state->dating_count = kept;
}

/* Changes nothing in the state unless it succeeds. */
static sigmote_status settle(sigmote_outbox *outbox, sigmote_outcome outcome) {
    sigmote_state *state = &outbox->state;
    uint64_t lost = loses_rows(outcome.gap) ? outcome.head.next - state->confirmed.head.next : 0;
    if (sigmote_gap_sets_aside(outcome.gap)) {
        sigmote_status status =
            sigmote_outbox_set_aside(outbox, outcome.head.next - 1, outcome.gap);
        lost = status == SIGMOTE_ERR_NOT_FOUND;
        TRY(lost ? SIGMOTE_OK : status);
        state->set_aside += !lost;
    }
    state->lost += lost;
    state->confirmed = outcome;
    outbox->dirty = true;
    forget_passed(state);
    return SIGMOTE_OK;
}

static sigmote_status release(sigmote_outbox *outbox) {
    return sigmote_log_release(outbox, SIGMOTE_QUEUE_PENDING, outbox->state.confirmed.head.next,
                               UINT32_MAX);
}

sigmote_status sigmote_flight_confirm(sigmote_outbox *outbox) {
    sigmote_state *state = &outbox->state;
    TRY(settle(outbox, state->flights[0].outcome));
    state->flight_count--;
    memmove(state->flights, state->flights + 1, state->flight_count * sizeof *state->flights);
    return release(outbox);
}

sigmote_status sigmote_flight_confirm_abandoned(sigmote_outbox *outbox, size_t index) {
    TRY(settle(outbox, outbox->state.abandoned[index]));
    outbox->state.flight_count = 0;
    return release(outbox);
}
