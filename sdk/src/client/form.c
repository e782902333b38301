#include "client/form.h"
#include "base/bytes.h"
#include "base/invariant.h"
#include "store/aside.h"
#include "store/flight.h"
#include "store/log.h"
#include "store/trail.h"

/* Rows from before an update may have more channels than the firmware now has room for. */
enum { SPARE_VALUES = 16 };

static void make_gap(sigmote_draft *batch, uint64_t count, sigmote_status reason) {
    batch->header.kind = SIGMOTE_BATCH_GAP;
    batch->header.count = count > UINT32_MAX ? UINT32_MAX : (uint32_t)count;
    batch->gap = (uint8_t)reason;
    batch->out.size = SIGMOTE_BATCH_HEADER_SIZE;
    batch->out.status = SIGMOTE_OK;
    sigmote_sink_byte(&batch->out, batch->gap);
}

static sigmote_status add_numbers(sigmote_draft *batch, const sigmote_entry *entry) {
    uint8_t attachment[SIGMOTE_MAX_ATTACHMENT];
    sigmote_row row;
    size_t start = batch->out.size;
    TRY(sigmote_entry_decode(&row, batch->values, attachment, entry));
    sigmote_row_write(&batch->coder, &batch->out, &row);
    return sigmote_draft_keep(batch, start);
}

/* Adds rows from `entry` on, while they are consecutive, have the same names, and fit. */
static sigmote_status add_rows(const sigmote_client_config *config, sigmote_draft *batch,
                               sigmote_entry *entry, sigmote_cursor cursor, uint64_t end) {
    sigmote_text_space *text = config->outbox->text;
    uint32_t row_limit = config->outbox->state.row_limit;
    uint32_t limit = row_limit != 0 && row_limit < config->max_rows ? row_limit : config->max_rows;
    uint64_t since = entry->since;
    size_t channels = entry->channels;
    batch->limit = end > entry->sequence ? (uint32_t)min_u64(limit, end - entry->sequence) : 1;
    sigmote_row_coder_init(&batch->coder, batch->values + channels, channels);
    for (;;) {
        TRY(text != NULL ? text->add(text, batch, entry) : add_numbers(batch, entry));
        batch->cursor = cursor;
        if (batch->header.count == batch->limit) {
            return SIGMOTE_OK;
        }
        uint64_t next = entry->sequence + sigmote_entry_rows(entry);
        TRY(sigmote_log_read(config->outbox, &cursor, entry, SIGMOTE_QUEUE_PENDING, next));
        if (entry->sequence != next || entry->since != since || entry->channels != channels) {
            return SIGMOTE_OK;
        }
    }
}

static sigmote_status make_rows(const sigmote_client_config *config, sigmote_draft *batch,
                                sigmote_entry *entry, const sigmote_cursor *cursor, uint64_t end) {
    const sigmote_outbox *outbox = config->outbox;
    const sigmote_wrapper *wrapper = config->wrapper;
    bool with_names = entry->since == entry->sequence || sigmote_flight_last(outbox)->gap != 0 ||
                      config->repeat_names || (wrapper != NULL && wrapper->repeat_names);
    sigmote_sink_byte(&batch->out, (uint8_t)entry->channels);
    sigmote_sink_byte(&batch->out, with_names);
    if (with_names) {
        sigmote_sink_copy(&batch->out, &entry->names);
    }
    /* Too little RAM for the channels themselves is the firmware's fault, not a row's. */
    bool alone = outbox->state.flight_count == 0;
    bool wide = 2 * entry->channels > SPARE_VALUES;
    if ((wide && 2 * entry->channels > config->value_count) ||
        (batch->out.status == SIGMOTE_ERR_SPACE && !batch->fills_journal)) {
        return alone ? SIGMOTE_ERR_SPACE : SIGMOTE_END;
    }
    sigmote_value spare[SPARE_VALUES];
    batch->values = wide ? config->values : spare;
    sigmote_status status = add_rows(config, batch, entry, *cursor, end);
    batch->values = NULL;
    bool cut_anew =
        status == SIGMOTE_ERR_SPACE && !alone && entry->sequence < outbox->state.reached;
    if (batch->header.count > 0 && !cut_anew) {
        return SIGMOTE_OK; /* Whatever stopped it is met again at the start of the next batch. */
    }
    if (status == SIGMOTE_ERR_MALFORMED || status == SIGMOTE_ERR_TRUNCATED) {
        make_gap(batch, 1, SIGMOTE_ERR_CORRUPT);
    } else if (status != SIGMOTE_ERR_SPACE) {
        return status;
    } else if (alone) {
        make_gap(batch, 1, SIGMOTE_ERR_OVERSIZED);
    } else {
        return SIGMOTE_END;
    }
    return SIGMOTE_OK;
}

static void make_sequel(const sigmote_outbox *outbox, sigmote_draft *batch) {
    uint8_t origin[8];
    store_be64(origin, outbox->state.origin);
    sigmote_sink_write(&batch->out, outbox->stream, sizeof outbox->stream);
    sigmote_sink_write(&batch->out, origin, sizeof origin);
    batch->header.kind = SIGMOTE_BATCH_SEQUEL;
    batch->header.count = 1;
    batch->gap = GAP_OF_NAMES;
}

/* Rows or a gap, from `first` up to `end` at most. */
static sigmote_status make_run(const sigmote_client_config *config, sigmote_draft *batch,
                               uint64_t first, uint64_t end) {
    const sigmote_outbox *outbox = config->outbox;
    const sigmote_log *log = &outbox->logs[SIGMOTE_QUEUE_PENDING];
    if (first < log->first) {
        make_gap(batch, min_u64(log->first, end) - first, SIGMOTE_ERR_FULL);
        return SIGMOTE_OK;
    }
    sigmote_cursor cursor = batch->cursor;
    sigmote_entry entry;
    sigmote_status status = sigmote_log_read(outbox, &cursor, &entry, SIGMOTE_QUEUE_PENDING, first);
    if (status != SIGMOTE_END) {
        TRY(status);
    }
    uint64_t found = status == SIGMOTE_END ? log->next : entry.sequence;
    if (found > first) {
        make_gap(batch, min_u64(found, end) - first, SIGMOTE_ERR_CORRUPT);
    } else if (outbox->state.refusal != SIGMOTE_OK && first >= sigmote_aside_end(outbox) &&
               outbox->state.flight_count == 0) {
        make_gap(batch, 1, (sigmote_status)outbox->state.refusal);
    } else {
        TRY(make_rows(config, batch, &entry, &cursor, end));
    }
    /* A row that was committed once lies before those set aside since, and cannot join them. */
    bool too_late = sigmote_gap_sets_aside(batch->gap) && first < sigmote_aside_end(outbox);
    return too_late ? SIGMOTE_ERR_SPACE : SIGMOTE_OK;
}

static sigmote_status make_body(const sigmote_client_config *config, sigmote_draft *batch,
                                uint64_t end) {
    const sigmote_outbox *outbox = config->outbox;
    const sigmote_head *last = &sigmote_flight_last(outbox)->head;
    if (outbox->state.sequel && sigmote_head_is_empty(last)) {
        make_sequel(outbox, batch);
        return batch->out.status;
    }
    /* Undone rows are cut as before. A node that still has those batches then has the same bytes,
     * and so has a relay that needs one again. */
    if (last->next < outbox->state.reached) {
        TRY(sigmote_trail_cut(outbox, &end, last->next));
    }
    /* A row that was set aside may have been queued again, so it stays out when its gap is undone.
     */
    sigmote_entry aside;
    sigmote_status status =
        sigmote_log_read(outbox, &(sigmote_cursor){0}, &aside, SIGMOTE_QUEUE_ASIDE, last->next);
    if (status == SIGMOTE_END) {
        return make_run(config, batch, last->next, end);
    }
    TRY(status);
    if (aside.sequence > last->next) {
        return make_run(config, batch, last->next, min_u64(end, aside.sequence));
    }
    make_gap(batch, 1, (sigmote_status)aside.mark);
    return SIGMOTE_OK;
}

sigmote_status sigmote_form_batch(const sigmote_client_config *config, sigmote_draft *batch,
                                  uint64_t end) {
    const sigmote_outbox *outbox = config->outbox;
    batch->header.previous =
        sigmote_head_for_ledger(&outbox->state, &sigmote_flight_last(outbox)->head);
    memcpy(batch->header.stream, sigmote_outbox_stream(outbox), sizeof batch->header.stream);
    batch->out.size = SIGMOTE_BATCH_HEADER_SIZE;
    TRY(make_body(config, batch, end));
    INVARIANT(batch->header.count > 0);
    sigmote_batch_header_write(batch->out.context, &batch->header);
    return SIGMOTE_OK;
}
