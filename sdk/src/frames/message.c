#include "base/bytes.h"
#include "client/form.h"
#include "frames/parts.h"
#include "ledger/relay/digest.h"
#include "store/flight.h"

enum { BATCH_KIND = 1, BATCH_LOW_FIRST = 22, BATCH_LOW_COUNT = 28, END_MARK = 0x80 };

sigmote_status sigmote_message_form(sigmote_frames *frames, sigmote_outcome *outcome,
                                    uint64_t now) {
    const sigmote_client_config *rows = &frames->rows;
    const sigmote_state *state = &rows->outbox->state;
    size_t room = min_size(min_size(rows->buffer_size, MAX_MESSAGE),
                           MAX_PIECES * (frames->datagram->size - PIECE_OVERHEAD));
    uint8_t *bytes = rows->buffer + AT_BATCH;
    sigmote_draft batch = {.out = sigmote_sink_buffer(bytes, room - AT_BATCH - 1),
                           .cursor = frames->cursor};
    uint64_t first = state->confirmed.head.next;
    /* Rows that have gone once are not held for the clock. */
    uint64_t end = max_u64(sigmote_gather_end(rows, now), state->reached);
    TRY(sigmote_form_batch(rows, &batch, min_u64(end, first + MAX_BATCH_ROWS)));
    if (first >= state->reached) {
        sigmote_gather_took(rows, &frames->gathering, batch.header.count);
    }
    frames->burst.size = (uint16_t)(AT_BATCH + batch.out.size + 1);
    frames->cursor = batch.cursor;
    outcome->gap = batch.gap;
    TRY(sigmote_batch_head(&outcome->head, bytes, batch.out.size));
    sigmote_head_from_ledger(state, &outcome->head);
    return SIGMOTE_OK;
}

void sigmote_message_begin(sigmote_frames *frames, bool is_new) {
    const sigmote_state *state = &frames->rows.outbox->state;
    sigmote_burst *burst = &frames->burst;
    uint8_t *message = frames->rows.buffer;
    const uint8_t *batch = message + AT_BATCH;
    uint32_t first = load_be32(batch + BATCH_LOW_FIRST);
    size_t count = sigmote_frame_pieces(frames);
    size_t lack = is_new ? LACKS_ALL : sigmote_frame_lack(frames, first);
    if (lack == 0) {
        return;
    }
    count = lack == LACKS_ALL ? count : min_size(lack, count);
    /* Enough to spare that some nineteen in twenty messages arrive whole. */
    burst->left = (uint8_t)(count + ((count + 1) * (size_t)LOSS(state) + 7) / 8);
    /* Repairs are pieces that have most likely not gone before. */
    burst->index = is_new ? 0 : (uint8_t)(FIRST_CODED | ASKED(state) * 49);
    burst->first = (uint16_t)first;
    burst->to_sign = true;
    burst->to_greet = is_new && !KNOWN(state);

    const uint8_t kept[] = {batch[BATCH_KIND], batch[BATCH_LOW_COUNT], batch[BATCH_LOW_COUNT + 1]};
    const sigmote_source signed_bytes = sigmote_source_buffer(batch, burst->size - AT_BATCH - 1U);
    /* The digest waits in the place of the signature. Reading RAM cannot fail. */
    (void)sigmote_relay_digest(message, frames->domain, &signed_bytes);
    memcpy(message + AT_FORM, kept, sizeof kept);
    message[burst->size - 1] = END_MARK;
}

sigmote_status sigmote_message_sign(sigmote_frames *frames) {
    uint8_t *message = frames->rows.buffer;
    sigmote_signature signature;
    TRY(sigmote_sign_digest(frames->key, &signature, message));
    memcpy(message, signature.r, sizeof signature.r);
    memcpy(message + sizeof signature.r, signature.s, sizeof signature.s);
    message[AT_FORM] |= (uint8_t)(signature.recovery_id << 7);
    frames->burst.to_sign = false;
    return SIGMOTE_OK;
}
