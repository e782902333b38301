/* What an application does with an open outbox: store rows, date them, and look at them. */
#include "base/bytes.h"
#include "store/flight.h"
#include "store/lock.h"
#include "store/pending.h"
#include "store/record.h"

enum { MAX_NAME = 255 };

sigmote_status sigmote_outbox_channels(sigmote_outbox *outbox, const char *const *names,
                                       size_t count) {
    if (count > SIGMOTE_MAX_CHANNELS) {
        return SIGMOTE_ERR_LIMIT;
    }
    for (size_t i = 0; i < count; i++) {
        if (names == NULL || names[i] == NULL) {
            return SIGMOTE_ERR_ARGUMENT;
        }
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
    TRY(sigmote_outbox_lock(outbox));
    outbox->names = names;
    outbox->channels = count;
    outbox->names_checked = false;
    return sigmote_outbox_unlock(outbox, SIGMOTE_OK);
}

static sigmote_status append(sigmote_outbox *outbox, const sigmote_row *row, bool sync) {
    TRY(sigmote_outbox_lock(outbox));
    log_row stored = {.time_kind = row->has_time ? TIME_UNIX_NS : TIME_NONE,
                      .time = (uint64_t)row->time_ns,
                      .row = row};
    return sigmote_outbox_unlock(outbox, sigmote_pending_new(outbox, &stored, sync));
}

sigmote_status sigmote_outbox_append(sigmote_outbox *outbox, const sigmote_row *row) {
    return append(outbox, row, true);
}

sigmote_status sigmote_outbox_stage(sigmote_outbox *outbox, const sigmote_row *row) {
    return append(outbox, row, false);
}

sigmote_status sigmote_outbox_sync(sigmote_outbox *outbox) {
    TRY(sigmote_outbox_lock(outbox));
    return sigmote_outbox_unlock(outbox, sigmote_flash_sync(outbox->flash));
}

sigmote_status sigmote_outbox_date(sigmote_outbox *outbox, const sigmote_clock *clock) {
    TRY(sigmote_outbox_lock(outbox));
    return sigmote_outbox_unlock(outbox, sigmote_dating_update(outbox, clock));
}

sigmote_status sigmote_outbox_append_now(sigmote_outbox *outbox, const sigmote_clock *clock,
                                         const sigmote_value *values) {
    log_row row = {.row = &(sigmote_row){.values = values}};
    TRY(sigmote_outbox_lock(outbox));
    return sigmote_outbox_unlock(outbox, sigmote_pending_measured(outbox, clock, &row, 0));
}

/* These cannot fail, so where the lock cannot be had they read without it. */
static uint64_t count_of(const sigmote_outbox *outbox, uint64_t (*count)(const sigmote_outbox *)) {
    bool locked = sigmote_outbox_lock(outbox) == SIGMOTE_OK;
    uint64_t found = count(outbox);
    if (locked) {
        (void)sigmote_outbox_unlock(outbox, SIGMOTE_OK);
    }
    return found;
}

uint64_t sigmote_outbox_next(const sigmote_outbox *outbox) {
    return count_of(outbox, sigmote_pending_next);
}

uint64_t sigmote_outbox_lost(const sigmote_outbox *outbox) {
    return count_of(outbox, sigmote_flight_lost);
}

const uint8_t *sigmote_outbox_stream(const sigmote_outbox *outbox) {
    return outbox->state.sequel ? outbox->state.stream : outbox->stream;
}

sigmote_status sigmote_outbox_read(const sigmote_outbox *outbox, sigmote_cursor *cursor,
                                   sigmote_entry *entry, sigmote_queue queue) {
    const sigmote_state *state = &outbox->state;
    bool aside = queue == SIGMOTE_QUEUE_ASIDE;
    TRY(sigmote_outbox_lock(outbox));
    return sigmote_outbox_unlock(
        outbox, sigmote_log_read(outbox, cursor, entry, aside ? queue : SIGMOTE_QUEUE_PENDING,
                                 aside ? state->aside_from : state->confirmed.head.next));
}

sigmote_status sigmote_entry_decode(sigmote_row *row, sigmote_value *values,
                                    uint8_t attachment[SIGMOTE_MAX_ATTACHMENT],
                                    const sigmote_entry *entry) {
    sigmote_row_coder coder;
    size_t offset = 0;
    if (SIGMOTE_HOSTED && entry->run > 0) {
        *row = (sigmote_row){0};
        return SIGMOTE_ERR_UNSUPPORTED;
    }
    sigmote_row_coder_init(&coder, values, entry->channels);
    TRY(sigmote_row_read(&coder, row, attachment, &offset, &entry->values));
    row->has_time = entry->has_time;
    row->time_ns = entry->time_ns;
    return SIGMOTE_OK;
}
