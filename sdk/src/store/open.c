/* Opening an outbox after any reset, and making a new one. */
#include "base/bytes.h"
#include "store/flight.h"
#include "store/journal.h"
#include "store/log.h"
#include "store/sector.h"

static sigmote_status check_geometry(const sigmote_flash *flash) {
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
static sigmote_status survey(sigmote_outbox *outbox, const sigmote_flash *flash,
                             bool erase_foreign) {
    memset(outbox, 0, sizeof *outbox);
    outbox->flash = flash;
    TRY(check_geometry(flash));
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
            outbox->search = (sector + 1) % flash->sector_count;
            memcpy(outbox->stream, header.stream, sizeof outbox->stream);
        }
    }
    return SIGMOTE_OK;
}

static sigmote_status load(sigmote_outbox *outbox, const sigmote_flash *flash) {
    TRY(survey(outbox, flash, false));
    sigmote_status status = sigmote_journal_open(outbox);
    if (status == SIGMOTE_ERR_NOT_FOUND && outbox->serial > 1) {
        return SIGMOTE_ERR_CORRUPT; /* More than a `create` that was cut short: do not invite one.
                                     */
    }
    TRY(status);
    TRY(sigmote_log_open(outbox, SIGMOTE_QUEUE_PENDING));
    TRY(sigmote_log_open(outbox, SIGMOTE_QUEUE_ASIDE));

    /* If the last rows were damaged after they were sealed, their numbers are still taken. */
    sigmote_log *pending = &outbox->logs[SIGMOTE_QUEUE_PENDING];
    uint64_t sealed = sigmote_flight_last(outbox)->head.next;
    if (pending->next < sealed) {
        pending->next = sealed;
    }
    return SIGMOTE_OK;
}

static sigmote_status start(sigmote_outbox *outbox, const sigmote_flash *flash,
                            const sigmote_entropy *entropy) {
    TRY(survey(outbox, flash, true));
    TRY(entropy->read(entropy->context, outbox->stream, sizeof outbox->stream));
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
