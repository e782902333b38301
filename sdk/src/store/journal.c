#include "store/journal.h"
#include "base/bytes.h"
#include "store/checkpoint.h"
#include "store/lock.h"
#include "store/log.h"
#include "store/record.h"
#include "store/sector.h"
#include "store/trail.h"

/* The state's extents, in order: the notes, the trail, and two for each flight. */
enum { NOTE_COUNT = 2, TRAIL = 2, FLIGHTS = 3, MAX_EXTENTS = FLIGHTS + 2 * SIGMOTE_MAX_FLIGHTS };

static size_t extent_count(const sigmote_state *state) {
    return FLIGHTS + 2U * state->flight_count;
}

static sigmote_extent *extent_at(sigmote_state *state, size_t index) {
    if (index < FLIGHTS) {
        return index == TRAIL ? &state->trail : &state->notes[index];
    }
    sigmote_flight *flight = &state->flights[(index - FLIGHTS) / 2];
    return (index - FLIGHTS) % 2 == 0 ? &flight->batch : &flight->transaction;
}

static size_t checkpoint_span(const sigmote_outbox *outbox, size_t flights) {
    return sigmote_record_span(outbox->flash,
                               CHECKPOINT_BASE_SIZE + flights * CHECKPOINT_FLIGHT_SIZE);
}

/* The last checkpoint in the sector at `place`, which moves to the end of the sound records. */
static sigmote_status scan(sigmote_outbox *outbox, sigmote_place *place, sigmote_extent *last) {
    uint32_t written;
    record found;
    sigmote_status status;
    TRY(sigmote_record_written(outbox->flash, &written, place->sector));
    while ((status = sigmote_record_next(outbox, place, &found, written)) == SIGMOTE_OK) {
        if (found.type == RECORD_CHECKPOINT) {
            *last = found.payload;
        }
    }
    outbox->journal_closed = written > place->offset;
    return status == SIGMOTE_END ? SIGMOTE_OK : status;
}

static sigmote_status newest_sector(const sigmote_outbox *outbox, sigmote_place *place,
                                    uint8_t *version, uint32_t at_most) {
    *place = (sigmote_place){0};
    for (uint32_t sector = 0; sector < outbox->flash->sector_count; sector++) {
        sector_header header;
        TRY(sigmote_sector_read(outbox->flash, &header, sector));
        if (sigmote_sector_owned(outbox, &header, OWNER_JOURNAL) && header.serial <= at_most &&
            header.serial > place->serial) {
            *place = (sigmote_place){sector, header.serial, SIGMOTE_SECTOR_HEADER_SIZE};
            *version = header.version;
        }
    }
    return place->serial != 0 ? SIGMOTE_OK : SIGMOTE_ERR_NOT_FOUND;
}

sigmote_status sigmote_journal_open(sigmote_outbox *outbox, uint64_t *stored) {
    /* A sector without a checkpoint is a move that was cut short; the one before it still holds. */
    sigmote_extent last = {0};
    uint8_t version = 0;
    for (uint32_t at_most = outbox->serial; last.offset == 0;
         at_most = outbox->journal.serial - 1) {
        TRY(newest_sector(outbox, &outbox->journal, &version, at_most));
        TRY(scan(outbox, &outbox->journal, &last));
    }
    log_marks logs = {0};
    TRY(sigmote_record_verify(outbox, &outbox->journal, last, true));
    sigmote_source source = sigmote_record_source(outbox, outbox->journal.sector, last);
    TRY(sigmote_checkpoint_read(&outbox->state, &logs, &source, version));
    outbox->logs[SIGMOTE_QUEUE_PENDING].kept = logs.tails[SIGMOTE_QUEUE_PENDING];
    outbox->logs[SIGMOTE_QUEUE_ASIDE].kept = logs.tails[SIGMOTE_QUEUE_ASIDE];
    outbox->journal_closed |= version != SIGMOTE_OUTBOX_VERSION;
    *stored = logs.next;
    return SIGMOTE_OK;
}

static sigmote_status put(const sigmote_flash *flash, sigmote_place *place, sigmote_extent *stored,
                          const record_content *content, size_t size) {
    if (sigmote_record_span(flash, size) > flash->sector_size - place->offset) {
        return SIGMOTE_ERR_SPACE;
    }
    return sigmote_record_write(flash, place, stored, content, size);
}

static void write_source(sigmote_sink *out, const void *source) {
    sigmote_sink_copy(out, source);
}

static sigmote_status put_blob(const sigmote_flash *flash, sigmote_place *place,
                               sigmote_extent *stored, const sigmote_source *source) {
    return put(flash, place, stored, &(record_content){RECORD_BLOB, write_source, source},
               source->size);
}

static void write_state(sigmote_sink *out, const void *context) {
    sigmote_outbox *outbox = *(sigmote_outbox *const *)context;
    log_marks logs = {{outbox->logs[0].tail.serial, outbox->logs[1].tail.serial},
                      sigmote_pending_next(outbox)};
    sigmote_checkpoint_write(out, &outbox->state, &logs);
}

static sigmote_status put_checkpoint(sigmote_outbox *outbox, sigmote_place *place) {
    record_content content = {RECORD_CHECKPOINT, write_state, (const void *)&outbox};
    sigmote_extent stored;
    size_t size;
    TRY(sigmote_record_measure(&size, &content));
    TRY(sigmote_flash_sync(outbox->flash)); /* What it points at must not be stored after it. */
    TRY(put(outbox->flash, place, &stored, &content, size));
    TRY(sigmote_flash_sync(outbox->flash));
    outbox->logs[0].kept = outbox->logs[0].tail.serial;
    outbox->logs[1].kept = outbox->logs[1].tail.serial;
    outbox->dirty = false;
    return SIGMOTE_OK;
}

static void swap_extents(sigmote_state *state, sigmote_extent others[MAX_EXTENTS]) {
    for (size_t i = 0; i < extent_count(state); i++) {
        sigmote_extent own = *extent_at(state, i);
        *extent_at(state, i) = others[i];
        others[i] = own;
    }
}

static size_t note_budget(const sigmote_flash *flash) {
    return flash->sector_size / 4;
}

/* The trail has what the notes leave of their budget. */
static uint32_t marks_kept(const sigmote_outbox *outbox) {
    const sigmote_flash *flash = outbox->flash;
    const sigmote_state *state = &outbox->state;
    size_t notes = sigmote_record_span(flash, state->notes[0].size) +
                   sigmote_record_span(flash, state->notes[1].size);
    size_t spare = note_budget(flash) - min_size(notes, note_budget(flash));
    return (uint32_t)min_size(state->trail_count, spare / TRAIL_MARK_SIZE);
}

static void write_trail(sigmote_sink *out, const void *outbox) {
    sigmote_trail_write(out, outbox, marks_kept(outbox));
}

/* Leaves `moved` empty where there is nothing sound to copy. A flight can be made again, so only
 * the notes take the small risk of being mended wrongly. */
static sigmote_status copy(sigmote_outbox *outbox, sigmote_place *place, sigmote_extent *moved,
                           size_t index) {
    sigmote_extent extent = *extent_at(&outbox->state, index);
    if (index == TRAIL && extent.offset != 0) {
        return put(outbox->flash, place, moved, &(record_content){RECORD_BLOB, write_trail, outbox},
                   TRAIL_LINK_SIZE + marks_kept(outbox) * TRAIL_MARK_SIZE);
    }
    sigmote_status status =
        sigmote_record_verify(outbox, &outbox->journal, extent, index < NOTE_COUNT);
    if (status != SIGMOTE_OK) {
        outbox->state.rebuilt |= status == SIGMOTE_ERR_CORRUPT &&
                                 index == SIGMOTE_NOTE_APPLICATION && extent.offset != 0;
        return status == SIGMOTE_ERR_CORRUPT ? SIGMOTE_OK : status;
    }
    sigmote_source source = sigmote_record_source(outbox, outbox->journal.sector, extent);
    return put_blob(outbox->flash, place, moved, &source);
}

/* Once begun, a move must be finished before any other write: even a failed one may have left a
 * sound checkpoint, which would outrank later ones in the old sector. */
static sigmote_status move(sigmote_outbox *outbox) {
    sigmote_extent moved[MAX_EXTENTS] = {{0}};
    sigmote_place place;
    outbox->journal_closed = true;
    outbox->dirty = true;
    TRY(sigmote_sector_open(outbox, &place, &(sector_header){.owner = OWNER_JOURNAL}));
    for (size_t i = 0; i < extent_count(&outbox->state); i++) {
        TRY(copy(outbox, &place, &moved[i], i));
    }
    swap_extents(&outbox->state, moved);
    sigmote_status status = put_checkpoint(outbox, &place);
    if (status != SIGMOTE_OK) {
        swap_extents(&outbox->state, moved);
        return status;
    }
    outbox->journal = place;
    outbox->journal_closed = false;
    return SIGMOTE_OK;
}

sigmote_status sigmote_journal_commit(sigmote_outbox *outbox) {
    if (!outbox->dirty) {
        return SIGMOTE_OK;
    }
    sigmote_status status =
        outbox->journal_closed ? SIGMOTE_ERR_SPACE : put_checkpoint(outbox, &outbox->journal);
    outbox->journal_closed = status != SIGMOTE_OK;
    return status == SIGMOTE_ERR_SPACE ? move(outbox) : status;
}

sigmote_status sigmote_journal_reserve(sigmote_outbox *outbox, size_t size) {
    const sigmote_flash *flash = outbox->flash;
    bool fits = !outbox->journal_closed &&
                sigmote_record_span(flash, size) <= flash->sector_size - outbox->journal.offset;
    return fits ? SIGMOTE_OK : move(outbox);
}

sigmote_status sigmote_journal_store(sigmote_outbox *outbox, sigmote_extent *stored,
                                     const uint8_t *data, size_t size) {
    const sigmote_flash *flash = outbox->flash;
    sigmote_source source = sigmote_source_buffer(data, size);
    TRY(sigmote_journal_reserve(outbox, size));
    sigmote_status status = put_blob(flash, &outbox->journal, stored, &source);
    outbox->journal_closed = status != SIGMOTE_OK;
    outbox->dirty = true;
    return status;
}

size_t sigmote_journal_room(const sigmote_outbox *outbox, size_t overhead) {
    const sigmote_flash *flash = outbox->flash;
    const sigmote_state *state = &outbox->state;
    size_t frame = sigmote_record_span(flash, 0) + flash->unit_size;
    size_t flights = 0;
    for (size_t i = 0; i < state->flight_count; i++) {
        flights += 2 * (state->flights[i].batch.size + frame) + overhead;
    }
    size_t trail = 2 * (frame + TRAIL_LINK_SIZE) + TRAIL_MARK_SIZE; /* Its frame, and a new mark. */
    size_t taken = SIGMOTE_SECTOR_HEADER_SIZE + note_budget(flash) + trail + flights + 2 * frame +
                   overhead + checkpoint_span(outbox, state->flight_count + 1U);
    /* Past a third, moving the flights would wear the flash more than storing them. */
    if (state->flight_count == SIGMOTE_MAX_FLIGHTS || flights > flash->sector_size / 3 ||
        taken > flash->sector_size) {
        return 0;
    }
    return (flash->sector_size - taken) / 2;
}

static sigmote_status read_extent(const sigmote_source *source, uint8_t *out, size_t offset,
                                  size_t size) {
    const sigmote_outbox *outbox = source->context;
    const sigmote_extent *extent = (const void *)((const uint8_t *)outbox + source->base);
    TRY(sigmote_outbox_lock(outbox));
    sigmote_source now = sigmote_record_source(outbox, outbox->journal.sector, *extent);
    return sigmote_outbox_unlock(outbox, now.size == source->size
                                             ? sigmote_source_read(&now, out, offset, size)
                                             : SIGMOTE_ERR_CORRUPT);
}

sigmote_status sigmote_journal_source(const sigmote_outbox *outbox, sigmote_source *source,
                                      const sigmote_extent *extent) {
    *source = (sigmote_source){0};
    TRY(sigmote_record_verify(outbox, &outbox->journal, *extent, false));
    size_t base = (size_t)((const uint8_t *)extent - (const uint8_t *)outbox);
    *source = (sigmote_source){read_extent, outbox, base, extent->size};
    return SIGMOTE_OK;
}

static sigmote_status write_note(sigmote_outbox *outbox, sigmote_note note, const uint8_t *data,
                                 size_t size) {
    const sigmote_flash *flash = outbox->flash;
    sigmote_extent *notes = outbox->state.notes;
    if ((unsigned)note >= NOTE_COUNT) {
        return SIGMOTE_ERR_ARGUMENT;
    }
    size_t other = sigmote_record_span(flash, notes[note == SIGMOTE_NOTE_TLS].size);
    if (size > note_budget(flash) ||
        sigmote_record_span(flash, size) + other > note_budget(flash)) {
        return SIGMOTE_ERR_SPACE;
    }
    /* The old note is not dropped first, since a reset would then leave neither. If the two do not
     * fit beside the flights, the answer is SIGMOTE_ERR_SPACE until those are confirmed. */
    sigmote_extent stored;
    TRY(sigmote_journal_store(outbox, &stored, data, size));
    notes[note] = stored;
    return sigmote_journal_commit(outbox);
}

sigmote_status sigmote_outbox_note_write(sigmote_outbox *outbox, sigmote_note note,
                                         const uint8_t *data, size_t size) {
    TRY(sigmote_outbox_lock(outbox));
    return sigmote_outbox_unlock(outbox, write_note(outbox, note, data, size));
}

static sigmote_status read_note(const sigmote_outbox *outbox, sigmote_sink *out,
                                sigmote_note note) {
    if ((unsigned)note >= NOTE_COUNT) {
        return SIGMOTE_ERR_ARGUMENT;
    }
    if (outbox->state.notes[note].offset == 0) {
        return SIGMOTE_ERR_NOT_FOUND;
    }
    TRY(sigmote_record_verify(outbox, &outbox->journal, outbox->state.notes[note], true));
    sigmote_source source =
        sigmote_record_source(outbox, outbox->journal.sector, outbox->state.notes[note]);
    sigmote_sink_copy(out, &source);
    return out->status;
}

sigmote_status sigmote_outbox_note_read(const sigmote_outbox *outbox, sigmote_sink *out,
                                        sigmote_note note) {
    TRY(sigmote_outbox_lock(outbox));
    return sigmote_outbox_unlock(outbox, read_note(outbox, out, note));
}
