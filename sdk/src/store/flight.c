#include "store/flight.h"
#include "base/bytes.h"
#include "base/invariant.h"
#include "base/tiny.h"
#include "store/aside.h"
#include "store/journal.h"
#include "store/log.h"
#include "store/trail.h"
#include <sigmote/sha2.h>

const sigmote_outcome *sigmote_flight_last(const sigmote_outbox *outbox) {
    const sigmote_state *state = &outbox->state;
    return state->flight_count > 0 ? &state->flights[state->flight_count - 1].outcome
                                   : &state->confirmed;
}

static bool loses_rows(uint8_t gap) {
    return gap == SIGMOTE_ERR_FULL || gap == SIGMOTE_ERR_CORRUPT;
}

bool sigmote_gap_sets_aside(uint8_t gap) {
    return gap != SIGMOTE_OK && gap != GAP_OF_NAMES && !loses_rows(gap);
}

static uint64_t lost_by(const sigmote_outcome *outcome, const sigmote_outcome *before) {
    return loses_rows(outcome->gap) ? outcome->head.next - before->head.next : 0;
}

static uint64_t lost_in_flight(const sigmote_state *state) {
    const sigmote_outcome *before = &state->confirmed;
    uint64_t lost = 0;
    for (size_t i = 0; i < state->flight_count; i++) {
        lost += lost_by(&state->flights[i].outcome, before);
        before = &state->flights[i].outcome;
    }
    return lost;
}

uint64_t sigmote_flight_lost(const sigmote_outbox *outbox) {
    uint64_t formed = sigmote_flight_last(outbox)->head.next;
    uint64_t oldest = outbox->logs[SIGMOTE_QUEUE_PENDING].first;
    return outbox->state.lost + lost_in_flight(&outbox->state) + (max_u64(oldest, formed) - formed);
}

static sigmote_status add_mark(sigmote_outbox *outbox, const sigmote_outcome *outcome,
                               uint32_t passed, uint32_t limit) {
    sigmote_state *state = &outbox->state;
    uint8_t mark[TRAIL_LINK_SIZE + TRAIL_MARK_SIZE];
    sigmote_extent stored;
    /* A move of the journal would leave the mark pointing at where the trail used to be. */
    TRY(sigmote_journal_reserve(outbox, sizeof mark));
    sigmote_trail_record(mark, state, outcome, passed);
    TRY(sigmote_journal_store(outbox, &stored, mark, sizeof mark));
    state->trail = stored;
    state->trail_count += state->trail_count < limit;
    return SIGMOTE_OK;
}

sigmote_status sigmote_flight_add(sigmote_outbox *outbox, const sigmote_outcome *outcome,
                                  const uint8_t *batch, size_t size) {
    sigmote_state *state = &outbox->state;
    INVARIANT(state->flight_count < SIGMOTE_MAX_FLIGHTS);
    uint64_t lost = lost_in_flight(state) + lost_by(outcome, sigmote_flight_last(outbox));
    sigmote_extent stored;
    TRY(add_mark(outbox, outcome, state->passed + (uint32_t)lost,
                 sigmote_trail_limit(outbox->flash)));
    TRY(sigmote_journal_store(outbox, &stored, batch, size));
    state->flights[state->flight_count++] =
        (sigmote_flight){.outcome = *outcome, .terms = state->terms, .batch = stored};
    state->sealed |= batch[1] == SIGMOTE_BATCH_SEALED;
    state->terms.nonce++;
    state->terms.attempt++;
    return SIGMOTE_OK;
}

void sigmote_flight_abandon(sigmote_outbox *outbox, size_t first) {
    sigmote_state *state = &outbox->state;
    if (first < state->flight_count) {
        state->terms.nonce = state->flights[first].terms.nonce;
        state->flight_count = (uint8_t)first;
        outbox->dirty = true;
    }
}

/* Gaps that were undone no longer count: they are counted again when they go again. */
static void stand_at(sigmote_outbox *outbox, const sigmote_outcome *outcome, uint32_t passed) {
    sigmote_state *state = &outbox->state;
    state->lost += (uint64_t)(int32_t)(passed - state->passed);
    state->passed = passed;
    state->confirmed = *outcome;
    state->reached = max_u64(state->reached, outcome->head.next);
    state->refusal = SIGMOTE_OK;
    outbox->dirty = true;
}

/* Changes nothing in the state unless it succeeds. */
static sigmote_status settle(sigmote_outbox *outbox, const sigmote_outcome *outcome,
                             uint32_t passed) {
    if (sigmote_gap_sets_aside(outcome->gap)) {
        sigmote_status status = sigmote_aside_add(outbox, outcome->head.next - 1, outcome->gap);
        TRY(status == SIGMOTE_ERR_NOT_FOUND ? SIGMOTE_OK : status);
        passed += status == SIGMOTE_ERR_NOT_FOUND;
    }
    stand_at(outbox, outcome, passed);
    return SIGMOTE_OK;
}

sigmote_status sigmote_flight_confirm(sigmote_outbox *outbox) {
    sigmote_state *state = &outbox->state;
    const sigmote_outcome *outcome = &state->flights[0].outcome;
    INVARIANT(state->flight_count > 0);
    TRY(settle(outbox, outcome, state->passed + (uint32_t)lost_by(outcome, &state->confirmed)));
    state->flight_count--;
    move_bytes(state->flights, state->flights + 1, state->flight_count * sizeof *state->flights);
    return SIGMOTE_OK;
}

sigmote_status sigmote_flight_pass(sigmote_outbox *outbox, bool *is_new,
                                   const sigmote_outcome *outcome) {
    sigmote_state *state = &outbox->state;
    uint32_t passed = state->passed + (uint32_t)lost_by(outcome, &state->confirmed);
    uint32_t age;
    sigmote_status status = sigmote_trail_age(outbox, &age, &outcome->head);
    *is_new = status == SIGMOTE_END;
    if (*is_new) {
        uint32_t room = sigmote_trail_room(outbox);
        status = sigmote_trail_age(outbox, &age, &state->finalized);
        TRY(status == SIGMOTE_END ? SIGMOTE_OK : status);
        bool alone = sigmote_head_equal(&state->confirmed.head, &state->finalized);
        status = age + 2 > room && !alone ? SIGMOTE_END : add_mark(outbox, outcome, passed, room);
    }
    TRY(status);
    return settle(outbox, outcome, passed);
}

/* Freed rows stay readable until their sector is given back, and can go again until then. Those
 * before one that was set aside cannot, since nothing says any longer to pass that one over. */
static uint64_t oldest_to_resend(const sigmote_outbox *outbox) {
    const sigmote_log *log = &outbox->logs[SIGMOTE_QUEUE_PENDING];
    uint64_t oldest = max_u64(log->sectors > 0 ? log->first : log->next, sigmote_aside_end(outbox));
    return min_u64(oldest, outbox->state.finalized.next);
}

static sigmote_status look_up(const sigmote_outbox *outbox, sigmote_outcome *outcome,
                              uint32_t *passed, const sigmote_head *head) {
    const sigmote_state *state = &outbox->state;
    *outcome = (sigmote_outcome){*head, GAP_OF_NAMES};
    *passed = state->passed_final;
    if (head->next < oldest_to_resend(outbox) || head->next > sigmote_pending_next(outbox)) {
        return SIGMOTE_END;
    }
    sigmote_status status = sigmote_trail_find(outbox, outcome, passed);
    bool plain = sigmote_head_equal(head, &state->finalized) ||
                 sigmote_head_equal(head, &(sigmote_head){.next = state->origin});
    return status == SIGMOTE_END && plain ? SIGMOTE_OK : status;
}

sigmote_status sigmote_flight_knows(const sigmote_outbox *outbox, const sigmote_head *head) {
    sigmote_outcome outcome;
    uint32_t passed;
    return look_up(outbox, &outcome, &passed, head);
}

sigmote_status sigmote_flight_adopt(sigmote_outbox *outbox, const sigmote_head *head) {
    sigmote_state *state = &outbox->state;
    sigmote_outcome outcome;
    uint32_t passed;
    TRY(look_up(outbox, &outcome, &passed, head));
    TRY(settle(outbox, &outcome, passed));
    state->flight_count = 0;
    if (head->next <= state->finalized.next) {
        state->finalized = *head;
        state->passed_final = state->passed;
    }
    return SIGMOTE_OK;
}

sigmote_status sigmote_flight_finalize(sigmote_outbox *outbox, const sigmote_head *head) {
    sigmote_state *state = &outbox->state;
    sigmote_outcome outcome = {.head = *head};
    uint32_t passed = state->passed;
    if (!sigmote_head_equal(head, &state->confirmed.head)) {
        INVARIANT(head->next < state->confirmed.head.next);
        sigmote_status status = passed == state->passed_final
                                    ? SIGMOTE_OK
                                    : sigmote_trail_find(outbox, &outcome, &passed);
        TRY(status == SIGMOTE_END ? SIGMOTE_OK : status);
    }
    state->finalized = *head;
    state->passed_final = passed;
    outbox->dirty = true;
    TRY(sigmote_aside_release(outbox));
    return sigmote_log_release(outbox, SIGMOTE_QUEUE_PENDING, head->next, UINT32_MAX);
}

sigmote_status sigmote_flight_fork(sigmote_outbox *outbox, const sigmote_head *found,
                                   uint64_t salt) {
    sigmote_state *state = &outbox->state;
    uint64_t origin =
        max_u64(oldest_to_resend(outbox), min_u64(found->next, state->finalized.next));
    /* Rows that are gone without having been dropped need no gap where the ledger has them. */
    if (state->dropped_end <= origin) {
        sigmote_entry entry;
        sigmote_status status =
            sigmote_log_read(outbox, &(sigmote_cursor){0}, &entry, SIGMOTE_QUEUE_PENDING, origin);
        TRY(status == SIGMOTE_END ? SIGMOTE_OK : status);
        uint64_t oldest = status == SIGMOTE_END ? sigmote_pending_next(outbox) : entry.sequence;
        origin = max_u64(origin, min_u64(oldest, found->next));
    }
    stand_at(outbox, &(sigmote_outcome){.head.next = origin}, state->passed_final);
    state->lost += origin - min_u64(found->next, origin);
    state->finalized = state->confirmed.head;
    state->flight_count = 0;
    state->anchor.height = 0;

    uint8_t facts[SIGMOTE_STREAM_ID_SIZE + SIGMOTE_HEAD_HASH_SIZE + 8];
    uint8_t digest[32];
    memcpy(facts, sigmote_outbox_stream(outbox), SIGMOTE_STREAM_ID_SIZE);
    memcpy(facts + SIGMOTE_STREAM_ID_SIZE, found->hash, sizeof found->hash);
    store_le64(facts + sizeof facts - 8, salt);
    sigmote_sha256(digest, facts, sizeof facts);
    memcpy(state->stream, digest, sizeof state->stream);
    state->origin = state->reached = origin;
    state->sequel = true;
    state->trail = (sigmote_extent){0};
    state->trail_count = 0;
    return SIGMOTE_OK;
}

bool sigmote_head_is_empty(const sigmote_head *head) {
    return sigmote_head_equal(head, &(sigmote_head){.next = head->next});
}

/* A sequel's opening batch takes one of the ledger's numbers, and none of the outbox's. */
sigmote_head sigmote_head_for_ledger(const sigmote_state *state, const sigmote_head *head) {
    sigmote_head counted = *head;
    counted.next += (state->sequel && !sigmote_head_is_empty(head)) - state->origin;
    return counted;
}

void sigmote_head_from_ledger(const sigmote_state *state, sigmote_head *head) {
    head->next += state->origin - (state->sequel && head->next > 0);
}
