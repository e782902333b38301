#include "store/pending.h"
#include "base/bytes.h"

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

sigmote_status sigmote_pending_put(sigmote_outbox *outbox, const log_row *row, bool sync,
                                   bool may_drop) {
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
        uint64_t final = outbox->state.finalized.next;
        sigmote_log_retire(outbox, queue, final);
        TRY(sigmote_log_release(outbox, queue, may_drop ? UINT64_MAX : final, 1));
        if (may_drop && log->first > final) {
            outbox->state.dropped_end = log->first;
        }
        if (log->tail.serial == tail) {
            return SIGMOTE_ERR_FULL;
        }
    }
}

sigmote_status sigmote_pending_new(sigmote_outbox *outbox, log_row *row, bool sync) {
    if (outbox->names == NULL ||
        (row->row != NULL && row->row->values == NULL && outbox->channels > 0)) {
        return SIGMOTE_ERR_ARGUMENT;
    }
    row->sequence = sigmote_pending_next(outbox);
    row->channels = outbox->channels;
    row->names.read = read_names;
    row->names.context = (const void *)outbox->names;
    for (size_t i = 0; i < outbox->channels; i++) {
        row->names.size += 1 + strlen(outbox->names[i]);
    }
    return sigmote_pending_put(outbox, row, sync, outbox->drop_oldest);
}
