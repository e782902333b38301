/* Opening an outbox after any reset, and making a new one. */
#include "base/bytes.h"
#include "store/flight.h"
#include "store/journal.h"
#include "store/log.h"
#include "store/sector.h"

static sigmote_status check_port(const sigmote_flash *flash) {
    if (flash == NULL || flash->read == NULL || flash->program == NULL || flash->erase == NULL) {
        return SIGMOTE_ERR_ARGUMENT;
    }
    uint32_t unit = flash->unit_size;
    bool good = unit >= 1 && unit <= 32 && (unit & (unit - 1)) == 0 &&
                flash->sector_size >= SIGMOTE_MIN_SECTOR_SIZE &&
                flash->sector_size <= SIGMOTE_MAX_SECTOR_SIZE && flash->sector_size % unit == 0 &&
                flash->sector_count >= SIGMOTE_MIN_SECTORS &&
                flash->sector_count <= UINT32_MAX / flash->sector_size;
    return good ? SIGMOTE_OK : SIGMOTE_ERR_ARGUMENT;
}

/* The newest sector of the newest generation gives the stream, and where to look for a free sector.
 * With `erase_foreign`, sectors of another version or geometry are erased instead of refused. */
static sigmote_status survey(sigmote_outbox *outbox, bool *shrunk, const sigmote_flash *flash,
                             bool erase_foreign) {
    memset(outbox, 0, sizeof *outbox);
    outbox->flash = flash;
    TRY(check_port(flash));
    for (uint32_t sector = 0; sector < flash->sector_count; sector++) {
        sector_header header;
        sigmote_status status = sigmote_sector_read(flash, &header, sector);
        if (erase_foreign && (status == SIGMOTE_ERR_VERSION || status == SIGMOTE_ERR_ARGUMENT)) {
            status = flash->erase(flash->context, sector);
        }
        TRY(status);
        if (header.generation > outbox->generation ||
            (header.generation == outbox->generation && header.serial > outbox->serial)) {
            outbox->generation = header.generation;
            outbox->serial = header.serial;
            *shrunk = header.sector_count > flash->sector_count;
            outbox->search = (sector + 1) % flash->sector_count;
            memcpy(outbox->stream, header.stream, sizeof outbox->stream);
        }
    }
    return SIGMOTE_OK;
}

/* Without its latest checkpoints, an outbox takes sectors that it had freed for live ones. Only the
 * oldest can be in the journal's way, unless the flash has shrunk: then all of them hold rows. */
static sigmote_status leave_room(sigmote_outbox *outbox, bool shrunk) {
    sigmote_log *pending = &outbox->logs[SIGMOTE_QUEUE_PENDING];
    uint32_t count = outbox->flash->sector_count;
    uint32_t aside = outbox->logs[SIGMOTE_QUEUE_ASIDE].sectors;
    uint32_t others = aside + JOURNAL_SECTORS;
    /* A head that was opened in a flash no larger than this left one more sector free, and beside a
     * worn sector the journal needs it. */
    sector_header head;
    TRY(sigmote_sector_read(outbox->flash, &head, pending->head.sector));
    uint32_t wanted = pending->sectors + others + (aside == 0 && head.sector_count <= count);
    if (!shrunk && wanted > count) {
        TRY(sigmote_log_release(outbox, SIGMOTE_QUEUE_PENDING, UINT64_MAX, wanted - count));
        pending->kept = pending->tail.serial;
    }
    return pending->sectors + others > count ? SIGMOTE_ERR_FULL : SIGMOTE_OK;
}

static sigmote_status load(sigmote_outbox *outbox, const sigmote_flash *flash) {
    bool shrunk = false;
    uint64_t stored = 0;
    TRY(survey(outbox, &shrunk, flash, false));
    sigmote_status status = sigmote_journal_open(outbox, &stored);
    /* With one sector, this is a `create` that was cut short. With more, the rows are kept, and the
     * ledger will tell where they stand. */
    if ((status == SIGMOTE_ERR_NOT_FOUND && outbox->serial > 1) || status == SIGMOTE_ERR_CORRUPT) {
        outbox->state = (sigmote_state){.rebuilt = true};
        outbox->journal = (sigmote_place){0};
        outbox->journal_closed = true;
        status = SIGMOTE_OK;
    }
    TRY(status);
    for (unsigned queue = 0; queue < OWNER_JOURNAL; queue++) {
        TRY(sigmote_log_open(outbox, (sigmote_queue)queue));
        /* If the newest sectors are gone, their serials are spent all the same. */
        if (outbox->logs[queue].kept > outbox->serial) {
            outbox->serial = outbox->logs[queue].kept - 1;
        }
    }

    /* If the last rows were damaged or cut off, their numbers are still taken. */
    sigmote_log *pending = &outbox->logs[SIGMOTE_QUEUE_PENDING];
    pending->next = max_u64(pending->next, max_u64(stored, sigmote_flight_last(outbox)->head.next));
    return leave_room(outbox, shrunk);
}

/* A sound source gives fewer than eight different bytes in sixteen once in 10^12 draws. */
static sigmote_status draw_stream(uint8_t id[SIGMOTE_STREAM_ID_SIZE],
                                  const sigmote_entropy *entropy) {
    if (entropy == NULL || entropy->read == NULL) {
        return SIGMOTE_ERR_ENTROPY;
    }
    TRY(entropy->read(entropy->context, id, SIGMOTE_STREAM_ID_SIZE));
    unsigned different = 0;
    for (size_t i = 0; i < SIGMOTE_STREAM_ID_SIZE; i++) {
        size_t first = 0;
        while (id[first] != id[i]) {
            first++;
        }
        different += first == i;
    }
    return different < SIGMOTE_STREAM_ID_SIZE / 2 ? SIGMOTE_ERR_ENTROPY : SIGMOTE_OK;
}

static sigmote_status start(sigmote_outbox *outbox, const sigmote_flash *flash,
                            const sigmote_entropy *entropy) {
    uint8_t stream[SIGMOTE_STREAM_ID_SIZE];
    TRY(draw_stream(stream, entropy));
    TRY(survey(outbox, &(bool){false}, flash, true));
    memcpy(outbox->stream, stream, sizeof stream);
    /* A higher generation frees every old sector at once. */
    outbox->generation++;
    outbox->serial = 0;
    outbox->journal_closed = true;
    outbox->dirty = true;

    /* This function keeps nothing between calls, so it passes over worn sectors itself. */
    sigmote_status status = SIGMOTE_ERR_FLASH;
    for (uint32_t i = 0; i < flash->sector_count && status != SIGMOTE_OK && outbox->serial == 0;
         i++) {
        status = sigmote_journal_commit(outbox);
    }
    return status;
}

static sigmote_status zeroed_on_failure(sigmote_outbox *outbox, sigmote_status status) {
    if (status != SIGMOTE_OK) {
        memset(outbox, 0, sizeof *outbox);
    }
    return status;
}

sigmote_status sigmote_outbox_open(sigmote_outbox *outbox, const sigmote_flash *flash) {
    return zeroed_on_failure(outbox, load(outbox, flash));
}

sigmote_status sigmote_outbox_create(sigmote_outbox *outbox, const sigmote_flash *flash,
                                     const sigmote_entropy *entropy) {
    return zeroed_on_failure(outbox, start(outbox, flash, entropy));
}
