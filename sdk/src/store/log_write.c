#include "base/bytes.h"
#include "codec/reader.h"
#include "store/journal.h"
#include "store/log.h"
#include "store/record.h"
#include "store/sector.h"

/* Pending rows also leave one sector for set-aside rows. */
static const uint32_t reserve[] = {[SIGMOTE_QUEUE_PENDING] = JOURNAL_SECTORS + 1,
                                   [SIGMOTE_QUEUE_ASIDE] = JOURNAL_SECTORS};

typedef struct placed_row {
    const log_row *row;
    uint64_t since;
} placed_row;

static void write_names(sigmote_sink *out, const void *context) {
    const placed_row *placed = context;
    sigmote_sink_varint(out, placed->since);
    sigmote_sink_byte(out, (uint8_t)placed->row->channels);
    sigmote_sink_copy(out, &placed->row->names);
}

static void write_row(sigmote_sink *out, const void *context) {
    const placed_row *placed = context;
    const log_row *row = placed->row;
    sigmote_sink_varint(out, row->sequence);
    sigmote_sink_varint(out, placed->since);
    sigmote_sink_varint(out, row->mark);
    sigmote_sink_byte(out, (uint8_t)row->time_kind);
    if (row->time_kind != TIME_NONE) {
        sigmote_sink_varint(out, row->time);
    }
    if (row->row == NULL) {
        sigmote_sink_copy(out, &row->values);
        return;
    }
    sigmote_row timeless = *row->row;
    sigmote_row_coder coder;
    timeless.has_time = false;
    sigmote_row_coder_init(&coder, NULL, row->channels);
    sigmote_row_write(&coder, out, &timeless);
}

static sigmote_status compare(sigmote_sink *sink, const uint8_t *data, size_t size) {
    sigmote_reader *stored = sink->context;
    for (size_t i = 0; i < size; i++) {
        if (sigmote_reader_byte(stored) != data[i]) {
            sigmote_reader_fail(stored, SIGMOTE_ERR_NOT_FOUND);
        }
    }
    return stored->status;
}

sigmote_status sigmote_log_check_names(sigmote_outbox *outbox, sigmote_queue queue,
                                       const log_row *row) {
    sigmote_log *log = &outbox->logs[queue];
    sigmote_source source = sigmote_record_source(outbox, log->head.sector, log->names);
    sigmote_reader stored = {.source = &source};
    sigmote_sink sink = {.write = compare, .context = &stored};
    write_names(&sink, &(placed_row){row, log->since});
    if (sink.status == SIGMOTE_ERR_NOT_FOUND || sink.status == SIGMOTE_ERR_TRUNCATED) {
        log->names = (sigmote_extent){0};
        log->since = row->sequence;
        return SIGMOTE_OK;
    }
    return sink.status;
}

bool sigmote_log_at_limit(const sigmote_outbox *outbox, sigmote_queue queue) {
    /* However many rows are set aside, the pending ones may have one sector. */
    uint32_t spare =
        outbox->logs[queue].sectors > 0 ? reserve[queue] : reserve[SIGMOTE_QUEUE_ASIDE];
    return outbox->logs[0].sectors + outbox->logs[1].sectors + spare >= outbox->flash->sector_count;
}

static sigmote_status open_sector(sigmote_outbox *outbox, sigmote_queue queue, uint64_t first) {
    sigmote_log *log = &outbox->logs[queue];
    if (sigmote_log_at_limit(outbox, queue)) {
        return SIGMOTE_ERR_FULL;
    }
    /* Released sectors are free only after a commit. It also records any row that was queued again,
     * which opening the outbox learns from the head sector alone. */
    TRY(sigmote_journal_commit(outbox));
    sector_header header = {.owner = (uint8_t)queue,
                            .previous = log->head.serial,
                            .previous_end = log->head.offset,
                            .first = first};
    log->closed = true; /* The new header may be stored even if this fails. */
    sigmote_status status = sigmote_sector_open(outbox, &log->head, &header);
    if (log->head.serial == header.previous) {
        return status;
    }
    if (log->sectors++ == 0) {
        log->tail = log->head;
        log->first = first;
    }
    log->closed = status != SIGMOTE_OK;
    log->names = (sigmote_extent){0};
    return status;
}

sigmote_status sigmote_log_append(sigmote_outbox *outbox, sigmote_queue queue, const log_row *row,
                                  bool sync) {
    const sigmote_flash *flash = outbox->flash;
    sigmote_log *log = &outbox->logs[queue];
    placed_row placed = {row, log->since};
    record_content names = {RECORD_NAMES, write_names, &placed};
    record_content content = {RECORD_ROW, write_row, &placed};
    size_t size;
    TRY(sigmote_record_measure(&size, &content));

    /* Each sector repeats the names, so that it can be read once those before it are gone. */
    sigmote_sink names_counter = {0};
    sigmote_sink_varint(&names_counter, log->since);
    size_t names_size = names_counter.size + 1 + row->names.size;
    size_t row_span = sigmote_record_span(flash, size);
    size_t both_span = row_span + sigmote_record_span(flash, names_size);
    if (both_span > flash->sector_size - SIGMOTE_SECTOR_HEADER_SIZE) {
        return SIGMOTE_ERR_LIMIT;
    }
    if (log->sectors == 0 || log->closed ||
        (log->names.offset != 0 ? row_span : both_span) > flash->sector_size - log->head.offset) {
        TRY(open_sector(outbox, queue, row->sequence));
    }

    /* Until the row is stored the head stays where it was, and a failure leaves the sector closed:
     * the next sector's header then voids whatever was written here. */
    sigmote_place place = log->head;
    sigmote_extent stored_names = log->names;
    sigmote_extent stored;
    log->closed = true;
    if (stored_names.offset == 0) {
        TRY(sigmote_record_write(flash, &place, &stored_names, &names, names_size));
        TRY(sigmote_flash_sync(flash)); /* A cache must not store the row without them. */
    }
    TRY(sigmote_record_write(flash, &place, &stored, &content, size));
    TRY(sync ? sigmote_flash_sync(flash) : SIGMOTE_OK);
    log->closed = false;
    log->head = place;
    log->names = stored_names;
    log->next =
        row->sequence + (SIGMOTE_HOSTED && row->time_kind == TIME_RUN ? (uint16_t)row->time : 1);
    return SIGMOTE_OK;
}

sigmote_status sigmote_log_release(sigmote_outbox *outbox, sigmote_queue queue, uint64_t below,
                                   uint32_t most) {
    sigmote_log *log = &outbox->logs[queue];
    for (; most > 0 && log->sectors > 1; most--) {
        sigmote_place place;
        sector_header header;
        TRY(sigmote_sector_after(outbox, &place, &header, queue, &log->tail));
        if (header.first > below) {
            break;
        }
        log->tail = place;
        log->first = header.first;
        log->sectors = place.serial == log->head.serial ? 1 : log->sectors - 1;
        outbox->dirty = true;
    }
    return SIGMOTE_OK;
}

void sigmote_log_retire(sigmote_outbox *outbox, sigmote_queue queue, uint64_t below) {
    sigmote_log *log = &outbox->logs[queue];
    if (log->sectors == 1 && log->next <= below) {
        log->sectors = 0;
        log->first = log->next;
        log->tail.serial = log->head.serial + 1;
        outbox->dirty = true;
    }
}
