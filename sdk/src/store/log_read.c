#include "base/bytes.h"
#include "codec/reader.h"
#include "store/log.h"
#include "store/record.h"
#include "store/sector.h"
#include "store/seek.h"

/* A record with a sound checksum that does not parse is passed over like a damaged one. */
static sigmote_status parsed(const sigmote_reader *reader) {
    bool bad = reader->status == SIGMOTE_ERR_MALFORMED || reader->status == SIGMOTE_ERR_TRUNCATED;
    return bad ? SIGMOTE_ERR_CORRUPT : reader->status;
}

static sigmote_source rest_of(const sigmote_reader *reader) {
    sigmote_source rest = *reader->source;
    rest.base += reader->offset;
    rest.size -= reader->offset;
    return rest;
}

static void resolve_time(sigmote_entry *entry, const sigmote_state *state, unsigned kind,
                         uint64_t time) {
    uint64_t run = SIGMOTE_HOSTED && kind == TIME_RUN ? time : 0;
    entry->run = (uint16_t)run;
    entry->skip = entry->run > 0 ? (uint16_t)(run >> RUN_BITS) : 0;
    entry->has_time = kind == TIME_UNIX_NS;
    entry->time_ns = entry->has_time ? (int64_t)time : 0;
    for (size_t i = 0; kind == TIME_TICKS_MS && i < state->dating_count; i++) {
        const sigmote_dating *dating = &state->datings[i];
        if (entry->sequence >= dating->first && entry->sequence < dating->end) {
            entry->has_time = true;
            entry->time_ns = (int64_t)(dating->boot_ns + time * 1000000);
        }
    }
}

/* Takes in one record: names change the cursor, and a row fills `entry` but for its names. */
static sigmote_status parse(const sigmote_outbox *outbox, sigmote_cursor *cursor,
                            sigmote_entry *entry, const record *found) {
    sigmote_source source = sigmote_record_source(outbox, cursor->place.sector, found->payload);
    sigmote_reader in = {.source = &source};
    uint64_t number = sigmote_reader_varint(&in);
    if (found->type == RECORD_NAMES) {
        TRY(parsed(&in));
        cursor->since = number;
        cursor->names = found->payload;
        return SIGMOTE_OK;
    }
    entry->sequence = number;
    entry->since = sigmote_reader_varint(&in);
    entry->mark = sigmote_reader_varint(&in);
    unsigned kind = sigmote_reader_byte(&in);
    resolve_time(entry, &outbox->state, kind, kind == TIME_NONE ? 0 : sigmote_reader_varint(&in));
    entry->values = rest_of(&in);
    bool numbered = number <= UINT64_MAX - sigmote_entry_rows(entry);
    return found->type == RECORD_ROW && numbered ? parsed(&in) : SIGMOTE_ERR_CORRUPT;
}

/* The next row in the cursor's sector that starts before `end`. */
static sigmote_status next_row(const sigmote_outbox *outbox, sigmote_cursor *cursor,
                               sigmote_entry *entry, uint32_t end) {
    for (;;) {
        record found;
        sigmote_place place = cursor->place;
        TRY(sigmote_record_next(outbox, &place, &found, end));
        sigmote_status status = parse(outbox, cursor, entry, &found);
        if (status != SIGMOTE_ERR_CORRUPT) {
            TRY(status);
        }
        cursor->place = place;
        if (status == SIGMOTE_OK && found.type == RECORD_ROW) {
            return SIGMOTE_OK;
        }
    }
}

static sigmote_status find_names(const sigmote_outbox *outbox, sigmote_entry *entry,
                                 const sigmote_cursor *cursor) {
    /* A cursor may be days old, and the names damaged since it passed them. */
    TRY(sigmote_record_verify(outbox, &cursor->place, cursor->names, true));
    sigmote_source source = sigmote_record_source(outbox, cursor->place.sector, cursor->names);
    sigmote_reader in = {.source = &source};
    uint64_t since = sigmote_reader_varint(&in);
    entry->channels = sigmote_reader_byte(&in);
    entry->names = rest_of(&in);
    TRY(parsed(&in));
    return since == entry->since ? SIGMOTE_OK : SIGMOTE_ERR_CORRUPT;
}

static sigmote_status next_in_log(const sigmote_outbox *outbox, sigmote_cursor *cursor,
                                  sigmote_entry *entry, sigmote_queue queue) {
    const sigmote_log *log = &outbox->logs[queue];
    while (cursor->place.serial != log->head.serial) {
        sigmote_status status = next_row(outbox, cursor, entry, cursor->end);
        if (status != SIGMOTE_END) {
            return status;
        }
        /* Only the following sector's header says where this one ends. */
        sigmote_place following;
        sector_header header;
        TRY(sigmote_sector_after(outbox, &following, &header, queue, &cursor->place));
        if (cursor->end != 0) {
            *cursor = (sigmote_cursor){.place = following};
        } else if (header.previous == cursor->place.serial && header.previous_end != 0) {
            cursor->end = (uint32_t)min_size(header.previous_end, outbox->flash->sector_size);
        } else {
            cursor->end = outbox->flash->sector_size;
        }
    }
    return next_row(outbox, cursor, entry, log->head.offset);
}

/* Whether the entry has rows from `from` on. A run is cut down to those. */
static bool reaches(sigmote_entry *entry, uint64_t from) {
    if (SIGMOTE_HOSTED && entry->sequence < from && from - entry->sequence < entry->run) {
        entry->skip += (uint16_t)(from - entry->sequence);
        entry->run -= (uint16_t)(from - entry->sequence);
        entry->sequence = from;
    }
    return entry->sequence >= from;
}

sigmote_status sigmote_log_read(const sigmote_outbox *outbox, sigmote_cursor *cursor,
                                sigmote_entry *entry, sigmote_queue queue, uint64_t from) {
    const sigmote_log *log = &outbox->logs[queue];
    sigmote_cursor at = *cursor;
    sigmote_status status = log->sectors > 0 && from < log->next ? SIGMOTE_OK : SIGMOTE_END;
    if (status == SIGMOTE_OK && at.place.serial < log->tail.serial) {
        status = seek(outbox, &at, queue, from);
    }
    while (status == SIGMOTE_OK) {
        status = next_in_log(outbox, &at, entry, queue);
        if (status == SIGMOTE_OK && reaches(entry, from)) {
            status = find_names(outbox, entry, &at);
            if (status == SIGMOTE_OK) {
                *cursor = at;
                return SIGMOTE_OK;
            }
            status = status == SIGMOTE_ERR_CORRUPT ? SIGMOTE_OK : status;
        }
    }
    *entry = (sigmote_entry){0};
    return status;
}

static sigmote_status find_sectors(sigmote_outbox *outbox, sigmote_queue queue) {
    sigmote_log *log = &outbox->logs[queue];
    for (uint32_t sector = 0; sector < outbox->flash->sector_count; sector++) {
        sector_header header;
        TRY(sigmote_sector_read(outbox->flash, &header, sector));
        if (!sigmote_sector_owned(outbox, &header, queue) || header.serial < log->kept) {
            continue;
        }
        sigmote_place place = {sector, header.serial, SIGMOTE_SECTOR_HEADER_SIZE};
        if (log->sectors++ == 0 || header.serial < log->tail.serial) {
            log->tail = place;
            log->first = header.first;
        }
        if (header.serial > log->head.serial) {
            log->head = place;
            log->next = header.first;
        }
    }
    return SIGMOTE_OK;
}

sigmote_status sigmote_log_open(sigmote_outbox *outbox, sigmote_queue queue) {
    sigmote_log *log = &outbox->logs[queue];
    TRY(find_sectors(outbox, queue));
    if (log->sectors == 0) {
        log->tail.serial = log->kept;
        return SIGMOTE_OK;
    }
    uint32_t written;
    TRY(sigmote_record_written(outbox->flash, &written, log->head.sector));
    sigmote_cursor cursor = {.place = log->head};
    sigmote_entry entry;
    sigmote_status status;
    while ((status = next_row(outbox, &cursor, &entry, written)) == SIGMOTE_OK) {
        log->head = cursor.place;
        log->names = cursor.names;
        log->since = cursor.since;
        log->next = entry.sequence + sigmote_entry_rows(&entry);
        if (queue == SIGMOTE_QUEUE_PENDING && entry.mark > outbox->state.aside_from) {
            outbox->state.aside_from = entry.mark;
            outbox->dirty = true;
        }
    }
    log->closed = written > log->head.offset;
    return status == SIGMOTE_END ? SIGMOTE_OK : status;
}
