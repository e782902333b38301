/* What follows from an acknowledgement. */
#include "base/bytes.h"
#include "frames/parts.h"
#include "store/flight.h"
#include "store/log.h"

/* A relay whose stream stands still before the final head is believed after so many answers. */
enum { MAX_DOUBTS = 8 };

static sigmote_status free_up_to(sigmote_outbox *outbox, const sigmote_head *head, bool step_back) {
    const sigmote_head *sent = &outbox->state.confirmed.head;
    if (!sigmote_head_equal(head, sent) && (step_back || head->next >= sent->next)) {
        TRY(sigmote_flight_adopt(outbox, head));
    }
    return sigmote_head_equal(head, &outbox->state.finalized)
               ? SIGMOTE_OK
               : sigmote_flight_finalize(outbox, head);
}

static sigmote_status go_on_from(sigmote_frames *frames, const sigmote_head *head, bool step_back,
                                 uint64_t now) {
    sigmote_outbox *outbox = frames->rows.outbox;
    sigmote_state *state = &outbox->state;
    sigmote_status status = sigmote_head_equal(head, &state->confirmed.head)
                                ? SIGMOTE_OK
                                : sigmote_flight_knows(outbox, head);
    if (status != SIGMOTE_END) {
        TRY(status);
        return free_up_to(outbox, head, step_back);
    }
    TRY(sigmote_flight_fork(outbox, head, now ^ (uint64_t)outbox->serial << 32));
    frames->gathering.flush_until = sigmote_pending_next(outbox);
    frames->lacks_size = 0;
    frames->burst = (sigmote_burst){0};
    KNOWN(state) = false;
    return SIGMOTE_OK;
}

sigmote_status sigmote_frames_hear(sigmote_frames *frames, const sigmote_ack *ack, uint64_t now) {
    sigmote_outbox *outbox = frames->rows.outbox;
    sigmote_state *state = &outbox->state;
    if (ack->number <= ANSWERED(state)) {
        return SIGMOTE_OK;
    }
    ANSWERED(state) = ack->number;
    LOSS(state) = ack->loss;
    KNOWN(state) = ack->status != SIGMOTE_ERR_NOT_REGISTERED;
    outbox->dirty = true;
    frames->window_full = false;
    frames->problem = ack->status > SIGMOTE_END ? ack->status : SIGMOTE_OK;
    if (ack->status == SIGMOTE_ERR_NOT_REGISTERED || ack->status == SIGMOTE_ERR_BUSY) {
        return SIGMOTE_OK; /* It has no head to tell. */
    }

    sigmote_head head = sigmote_head_for_ledger(state, &state->finalized);
    uint32_t had = (uint32_t)head.next;
    int32_t gain = (int32_t)(ack->next - had);
    head.next += (uint64_t)gain;
    memcpy(head.hash, ack->hash, sizeof head.hash);
    sigmote_head_from_ledger(state, &head);
    PROVEN(state) |= !sigmote_head_is_empty(&head);
    bool behind = gain <= 0 && !sigmote_head_equal(&head, &state->finalized);
    state->strikes = behind && !ack->moving ? state->strikes + 1 : 0;
    if (behind && !PROVEN(state) && !ack->moving) {
        /* To another device's key, or in another registry, every stream looks empty. */
        frames->problem = SIGMOTE_ERR_FORKED;
        return SIGMOTE_OK;
    }
    bool believed = behind && state->strikes >= MAX_DOUBTS;
    if (behind && !believed) {
        head = state->finalized;
    } else if (gain != 0) {
        frames->doublings = 0;
    }

    /* An answer to an ask from before the last repairs would have them sent twice. */
    bool repairs =
        ack->lacks_size > 0 && ack->status == SIGMOTE_OK && ack->number > REPAIRED(state);
    if (repairs) {
        REPAIRED(state) = ASKED(state);
        frames->lacks_from = ack->next;
        frames->lacks_size = (uint8_t)ack->lacks_size;
        memcpy(frames->lacks, ack->lacks, ack->lacks_size);
    }
    uint64_t sent = state->confirmed.head.next;
    sigmote_status status = go_on_from(frames, &head, repairs || believed, now);
    if (state->confirmed.head.next != sent) {
        frames->cursor = (sigmote_cursor){0};
    }
    return status;
}
