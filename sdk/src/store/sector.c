#include "store/sector.h"
#include "base/bytes.h"
#include "store/record.h"

enum {
    AT_VERSION = 4,
    AT_OWNER = 5,
    AT_UNIT_SIZE = 6,
    AT_SECTOR_SIZE = 8,
    AT_SECTOR_COUNT = 12,
    AT_GENERATION = 16,
    AT_SERIAL = 20,
    AT_PREVIOUS = 24,
    AT_PREVIOUS_END = 28,
    AT_FIRST = 32,
    AT_STREAM = 40,
    AT_CRC = 60
};

static const uint8_t magic[4] = {'S', 'G', 'M', 'O'};

/* Mends one flipped bit. */
static sigmote_status check_header(sigmote_flash *geometry,
                                   uint8_t bytes[SIGMOTE_SECTOR_HEADER_SIZE]) {
    uint32_t wrong = load_le32(bytes) ^ load_le32(magic);
    size_t bit;
    if ((wrong & (wrong - 1)) != 0 ||
        sigmote_crc32_locate(&bit, sigmote_crc32(0, bytes, SIGMOTE_SECTOR_HEADER_SIZE),
                             SIGMOTE_SECTOR_HEADER_SIZE) != SIGMOTE_OK) {
        return SIGMOTE_ERR_NOT_FOUND;
    }
    if (bit != SIZE_MAX) {
        bytes[bit / 8] ^= (uint8_t)(1U << bit % 8);
    }
    if (bytes[AT_VERSION] == 0 || bytes[AT_VERSION] > SIGMOTE_OUTBOX_VERSION) {
        return SIGMOTE_ERR_VERSION;
    }
    geometry->unit_size = bytes[AT_UNIT_SIZE];
    geometry->sector_size = load_le32(bytes + AT_SECTOR_SIZE);
    geometry->sector_count = load_le32(bytes + AT_SECTOR_COUNT);
    return SIGMOTE_OK;
}

sigmote_status sigmote_outbox_geometry(sigmote_flash *flash,
                                       const uint8_t header[SIGMOTE_SECTOR_HEADER_SIZE]) {
    uint8_t bytes[SIGMOTE_SECTOR_HEADER_SIZE];
    memcpy(bytes, header, sizeof bytes);
    return check_header(flash, bytes);
}

sigmote_status sigmote_sector_read(const sigmote_flash *flash, sector_header *header,
                                   uint32_t sector) {
    uint8_t bytes[SIGMOTE_SECTOR_HEADER_SIZE];
    sigmote_flash stored;
    *header = (sector_header){0};
    TRY(flash->read(flash->context, bytes, sector * flash->sector_size, sizeof bytes));
    sigmote_status status = check_header(&stored, bytes);
    if (status != SIGMOTE_OK) {
        return status == SIGMOTE_ERR_NOT_FOUND ? SIGMOTE_OK : status;
    }
    if (stored.unit_size != flash->unit_size || stored.sector_size != flash->sector_size) {
        return SIGMOTE_ERR_ARGUMENT;
    }
    header->version = bytes[AT_VERSION];
    header->sector_count = stored.sector_count;
    header->owner = bytes[AT_OWNER];
    header->generation = load_le32(bytes + AT_GENERATION);
    header->serial = load_le32(bytes + AT_SERIAL);
    header->previous = load_le32(bytes + AT_PREVIOUS);
    header->previous_end = load_le32(bytes + AT_PREVIOUS_END);
    header->first = load_le64(bytes + AT_FIRST);
    memcpy(header->stream, bytes + AT_STREAM, sizeof header->stream);
    return SIGMOTE_OK;
}

static sigmote_status write_header(const sigmote_outbox *outbox, uint32_t sector,
                                   const sector_header *header) {
    const sigmote_flash *flash = outbox->flash;
    uint8_t bytes[SIGMOTE_SECTOR_HEADER_SIZE] = {0};
    memcpy(bytes, magic, sizeof magic);
    bytes[AT_VERSION] = SIGMOTE_OUTBOX_VERSION;
    bytes[AT_OWNER] = header->owner;
    bytes[AT_UNIT_SIZE] = (uint8_t)flash->unit_size;
    store_le32(bytes + AT_SECTOR_SIZE, flash->sector_size);
    store_le32(bytes + AT_SECTOR_COUNT, flash->sector_count);
    store_le32(bytes + AT_GENERATION, outbox->generation);
    store_le32(bytes + AT_SERIAL, header->serial);
    store_le32(bytes + AT_PREVIOUS, header->previous);
    store_le32(bytes + AT_PREVIOUS_END, header->previous_end);
    store_le64(bytes + AT_FIRST, header->first);
    memcpy(bytes + AT_STREAM, outbox->stream, sizeof outbox->stream);
    store_le32(bytes + AT_CRC, sigmote_crc32(0, bytes, AT_CRC));

    /* An erase that was cut short can look complete, so a sector is erased just before its use. The
     * sync keeps a cache from storing the new header over old records, or ahead of staged rows. */
    TRY(flash->erase(flash->context, sector));
    TRY(sigmote_flash_sync(flash));
    return flash->program(flash->context, sector * flash->sector_size, bytes, sizeof bytes);
}

bool sigmote_sector_owned(const sigmote_outbox *outbox, const sector_header *header,
                          unsigned owner) {
    return header->serial != 0 && header->serial <= outbox->serial &&
           header->generation == outbox->generation && header->owner == owner;
}

static bool in_use(const sigmote_outbox *outbox, const sector_header *header, uint32_t sector) {
    for (unsigned queue = 0; queue < OWNER_JOURNAL; queue++) {
        const sigmote_log *log = &outbox->logs[queue];
        if ((sigmote_sector_owned(outbox, header, queue) && header->serial >= log->kept) ||
            (log->sectors > 0 && sector == log->head.sector)) {
            return true;
        }
    }
    return outbox->journal.serial != 0 && sector == outbox->journal.sector;
}

static void forget_mended(sigmote_outbox *outbox, uint32_t sector) {
    for (size_t i = 0; i < SIGMOTE_MAX_MENDED; i++) {
        if (outbox->mended[i].address / outbox->flash->sector_size == sector) {
            outbox->mended[i].address = 0;
        }
    }
}

sigmote_status sigmote_sector_open(sigmote_outbox *outbox, sigmote_place *place,
                                   sector_header *header) {
    const sigmote_flash *flash = outbox->flash;
    for (uint32_t tried = 0; tried < flash->sector_count; tried++) {
        uint32_t sector = outbox->search;
        uint32_t following = (sector + 1) % flash->sector_count;
        sector_header old;
        TRY(sigmote_sector_read(flash, &old, sector));
        if (in_use(outbox, &old, sector)) {
            outbox->search = following;
            continue;
        }
        header->serial = outbox->serial + 1;
        forget_mended(outbox, sector);
        sigmote_status status = write_header(outbox, sector, header);
        if (status != SIGMOTE_OK) {
            /* Leave a worn sector behind. If it took the header all the same, the serial is spent.
             */
            TRY(sigmote_sector_read(flash, &old, sector));
            if (old.serial != header->serial || old.generation != outbox->generation) {
                outbox->search = following;
                return status;
            }
            if (old.owner != header->owner) {
                return status; /* An earlier attempt's, which must be erased first. */
            }
        }
        outbox->search = following;
        outbox->serial = header->serial;
        *place = (sigmote_place){sector, header->serial, SIGMOTE_SECTOR_HEADER_SIZE};
        return status;
    }
    return SIGMOTE_ERR_FULL;
}

sigmote_status sigmote_sector_after(const sigmote_outbox *outbox, sigmote_place *place,
                                    sector_header *header, sigmote_queue queue,
                                    const sigmote_place *from) {
    const sigmote_flash *flash = outbox->flash;
    *place = (sigmote_place){0};
    *header = (sector_header){0};
    /* Sectors are opened in rising order, so the search is short unless a header was damaged. */
    for (uint32_t step = 1; step < flash->sector_count; step++) {
        uint32_t sector = (from->sector + step) % flash->sector_count;
        sector_header other;
        TRY(sigmote_sector_read(flash, &other, sector));
        if (sigmote_sector_owned(outbox, &other, queue) && other.serial > from->serial &&
            (place->serial == 0 || other.serial < place->serial)) {
            *header = other;
            *place = (sigmote_place){sector, other.serial, SIGMOTE_SECTOR_HEADER_SIZE};
            if (other.previous == from->serial) {
                break;
            }
        }
    }
    return place->serial != 0 ? SIGMOTE_OK : SIGMOTE_ERR_CORRUPT;
}
