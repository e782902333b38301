/* What an application does with an open outbox: store rows, date them, and look at them. */
#include "base/bytes.h"
#include "store/flight.h"
#include "store/journal.h"
#include "store/log.h"
#include "store/record.h"

enum { MAX_NAME = 255 };

sigmote_status sigmote_outbox_channels(sigmote_outbox *outbox, const char *const *names,
                                       size_t count) {
    if (count > SIGMOTE_MAX_CHANNELS) {
        return SIGMOTE_ERR_LIMIT;
    }
    for (size_t i = 0; i < count; i++) {
        size_t size = strlen(names[i]);
        if (size == 0 || size > MAX_NAME) {
            return SIGMOTE_ERR_LIMIT;
        }
        for (size_t j = 0; j < i; j++) {
            if (strlen(names[j]) == size && memcmp(names[i], names[j], size) == 0) {
                return SIGMOTE_ERR_ARGUMENT;
            }
        }
    }
    outbox->names = names;
    outbox->channels = count;
    outbox->names_checked = false;
    return SIGMOTE_OK;
}

/* The application's names, as they are stored: each after its length. */
static sigmote_status read_names(const sigmote_source *source, uint8_t *out, size_t offset,
                                 size_t size) {
    for (const char *const *name = (const char *const *)source->context; size > 0; name++) {
        size_t length = strlen(*name);
        for (; offset <= length && size > 0; offset++, size--) {
            *out++ = offset == 0 ? (uint8_t)length : (uint8_t)(*name)[offset - 1];
        }
        offset -= length + 1;
    }
    return SIGMOTE_OK;
}

/* Appends to the pending rows, making room if that is possible and allowed. */
static sigmote_status put(sigmote_outbox *outbox, const log_row *row, bool sync, bool may_drop) {
    const sigmote_queue queue = SIGMOTE_QUEUE_PENDING;
    const sigmote_log *log = &outbox->logs[queue];
    if (!outbox->names_checked) {
        TRY(sigmote_log_check_names(outbox, queue, row));
        outbox->names_checked = true;
    }
    for (;;) {
        sigmote_status status = sigmote_log_append(outbox, queue, row, sync);
        if (status != SIGMOTE_ERR_FULL) {
            return status;
        }
        uint32_t tail = log->tail.serial;
        uint64_t confirmed = outbox->state.confirmed.head.next;
        sigmote_log_retire(outbox, queue, confirmed);
        TRY(sigmote_log_release(outbox, queue, may_drop ? UINT64_MAX : confirmed, 1));
        if (log->tail.serial == tail) {
            return SIGMOTE_ERR_FULL;
        }
    }
}

static sigmote_status put_new(sigmote_outbox *outbox, const sigmote_row *row, log_time time_kind,
                              uint64_t time, bool sync) {
    if (outbox->names == NULL) {
        return SIGMOTE_ERR_ARGUMENT;
    }
    log_row stored = {.sequence = sigmote_outbox_next(outbox),
                      .time_kind = time_kind,
                      .time = time,
                      .channels = outbox->channels,
                      .names = {.read = read_names, .context = (const void *)outbox->names},
                      .row = row};
    for (size_t i = 0; i < outbox->channels; i++) {
        stored.names.size += 1 + strlen(outbox->names[i]);
    }
    return put(outbox, &stored, sync, outbox->drop_oldest);
}

static log_time time_kind_of(bool has_time) {
    return has_time ? TIME_UNIX_NS : TIME_NONE;
}

sigmote_status sigmote_outbox_append(sigmote_outbox *outbox, const sigmote_row *row) {
    return put_new(outbox, row, time_kind_of(row->has_time), (uint64_t)row->time_ns, true);
}

sigmote_status sigmote_outbox_stage(sigmote_outbox *outbox, const sigmote_row *row) {
    return put_new(outbox, row, time_kind_of(row->has_time), (uint64_t)row->time_ns, false);
}

sigmote_status sigmote_outbox_sync(sigmote_outbox *outbox) {
    return sigmote_flash_sync(outbox->flash);
}

static bool clock_time(const sigmote_clock *clock, int64_t *now) {
    return clock->unix_ns != NULL && clock->unix_ns(clock->context, now);
}

sigmote_status sigmote_outbox_date(sigmote_outbox *outbox, const sigmote_clock *clock) {
    sigmote_state *state = &outbox->state;
    int64_t now;
    if (!outbox->undated || state->dating_count == SIGMOTE_MAX_DATINGS ||
        !clock_time(clock, &now)) {
        return SIGMOTE_OK;
    }
    uint64_t boot_ns = (uint64_t)now - clock->ticks_ms(clock->context) * 1000000;
    state->datings[state->dating_count++] =
        (sigmote_dating){outbox->undated_from, sigmote_outbox_next(outbox), boot_ns};
    outbox->undated = false;
    outbox->dirty = true;
    return sigmote_journal_commit(outbox);
}

sigmote_status sigmote_outbox_append_now(sigmote_outbox *outbox, const sigmote_clock *clock,
                                         const sigmote_value *values) {
    sigmote_row row = {.values = values};
    int64_t now;
    if (clock_time(clock, &now)) {
        TRY(sigmote_outbox_date(outbox, clock));
        return put_new(outbox, &row, TIME_UNIX_NS, (uint64_t)now, true);
    }
    if (!outbox->undated) {
        outbox->undated = true;
        outbox->undated_from = sigmote_outbox_next(outbox);
    }
    return put_new(outbox, &row, TIME_TICKS_MS, clock->ticks_ms(clock->context), true);
}

uint64_t sigmote_outbox_next(const sigmote_outbox *outbox) {
    return outbox->logs[SIGMOTE_QUEUE_PENDING].next;
}

sigmote_status sigmote_outbox_read(const sigmote_outbox *outbox, sigmote_cursor *cursor,
                                   sigmote_entry *entry, sigmote_queue queue) {
    const sigmote_state *state = &outbox->state;
    bool aside = queue == SIGMOTE_QUEUE_ASIDE;
    return sigmote_log_read(outbox, cursor, entry, aside ? queue : SIGMOTE_QUEUE_PENDING,
                            aside ? state->aside_from : state->confirmed.head.next);
}

sigmote_status sigmote_entry_decode(sigmote_row *row, sigmote_value *values,
                                    uint8_t attachment[SIGMOTE_MAX_ATTACHMENT],
                                    const sigmote_entry *entry) {
    sigmote_row_coder coder;
    size_t offset = 0;
    sigmote_row_coder_init(&coder, values, entry->channels);
    TRY(sigmote_row_read(&coder, row, attachment, &offset, &entry->values));
    row->has_time = entry->has_time;
    row->time_ns = entry->time_ns;
    return SIGMOTE_OK;
}

static log_row copy_of(const sigmote_entry *entry, uint64_t sequence, uint64_t mark) {
    return (log_row){.sequence = sequence,
                     .mark = mark,
                     .time_kind = time_kind_of(entry->has_time),
                     .time = (uint64_t)entry->time_ns,
                     .channels = entry->channels,
                     .names = entry->names,
                     .values = entry->values};
}

sigmote_status sigmote_outbox_set_aside(sigmote_outbox *outbox, uint64_t sequence, uint8_t reason) {
    sigmote_cursor cursor = {0};
    sigmote_entry entry;
    /* A reset may have come between the copy and the checkpoint that confirms its gap. */
    sigmote_status status =
        sigmote_log_read(outbox, &cursor, &entry, SIGMOTE_QUEUE_ASIDE, sequence);
    if (status != SIGMOTE_END || sequence < outbox->state.aside_from) {
        return status == SIGMOTE_END ? SIGMOTE_OK : status;
    }
    status = sigmote_log_read(outbox, &cursor, &entry, SIGMOTE_QUEUE_PENDING, sequence);
    if (status == SIGMOTE_END || (status == SIGMOTE_OK && entry.sequence != sequence)) {
        return SIGMOTE_ERR_NOT_FOUND;
    }
    TRY(status);
    log_row copy = copy_of(&entry, sequence, reason);
    TRY(sigmote_log_check_names(outbox, SIGMOTE_QUEUE_ASIDE, &copy));
    status = sigmote_log_append(outbox, SIGMOTE_QUEUE_ASIDE, &copy, true);
    cursor = (sigmote_cursor){0};
    if (status != SIGMOTE_ERR_FULL ||
        sigmote_outbox_read(outbox, &cursor, &entry, SIGMOTE_QUEUE_ASIDE) != SIGMOTE_END) {
        return status;
    }
    /* The log's sectors hold no row, as when the first write to one failed, so they can go. */
    TRY(sigmote_log_release(outbox, SIGMOTE_QUEUE_ASIDE, UINT64_MAX, UINT32_MAX));
    sigmote_log_retire(outbox, SIGMOTE_QUEUE_ASIDE, UINT64_MAX);
    return sigmote_log_append(outbox, SIGMOTE_QUEUE_ASIDE, &copy, true);
}

static sigmote_status forget_aside(sigmote_outbox *outbox, uint64_t below) {
    outbox->state.aside_from = below;
    outbox->dirty = true;
    TRY(sigmote_log_release(outbox, SIGMOTE_QUEUE_ASIDE, below, UINT32_MAX));
    return sigmote_journal_commit(outbox);
}

sigmote_status sigmote_outbox_requeue(sigmote_outbox *outbox) {
    sigmote_cursor cursor = {0};
    sigmote_entry entry;
    TRY(sigmote_outbox_read(outbox, &cursor, &entry, SIGMOTE_QUEUE_ASIDE));
    /* The copy's mark says that the original is spent, so a reset cannot queue it twice. */
    log_row copy = copy_of(&entry, sigmote_outbox_next(outbox), entry.sequence + 1);
    outbox->names_checked = false;
    sigmote_status status = put(outbox, &copy, true, false);
    outbox->names_checked = false;
    TRY(status);
    return forget_aside(outbox, copy.mark);
}

sigmote_status sigmote_outbox_discard_aside(sigmote_outbox *outbox) {
    sigmote_state *state = &outbox->state;
    sigmote_cursor cursor = {0};
    sigmote_entry entry;
    sigmote_status status;
    uint64_t count = 0;
    uint64_t end = 0;
    /* A copy whose gap is not confirmed yet stays: it has not been counted as set aside. */
    while ((status = sigmote_outbox_read(outbox, &cursor, &entry, SIGMOTE_QUEUE_ASIDE)) ==
               SIGMOTE_OK &&
           entry.sequence < state->confirmed.head.next) {
        count++;
        end = entry.sequence + 1;
    }
    TRY(status == SIGMOTE_END ? SIGMOTE_OK : status);
    state->set_aside -= count;
    state->lost += count;
    return count > 0 ? forget_aside(outbox, end) : SIGMOTE_OK;
}
