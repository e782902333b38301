#include "store/record.h"
#include "base/bytes.h"
#include "base/config.h"
#include "base/tiny.h"

/* CHUNK is a multiple of every unit size. */
enum { PREFIX_SIZE = 4, CRC_SIZE = 4, CHUNK = 96, ERASED = 0xff };

/* A record is sound only where it was written, so a payload cannot pass for one. */
static uint32_t crc_start(const sigmote_place *place) {
    uint8_t salt[8];
    store_le32(salt, place->serial);
    store_le32(salt + 4, place->offset);
    return sigmote_crc32(0, salt, sizeof salt);
}

static uint32_t address_of(const sigmote_flash *flash, const sigmote_place *place) {
    return place->sector * flash->sector_size + place->offset;
}

sigmote_status sigmote_flash_sync(const sigmote_flash *flash) {
    return flash->sync != NULL ? flash->sync(flash->context) : SIGMOTE_OK;
}

static size_t whole_units(const sigmote_flash *flash, size_t size) {
    return (size + flash->unit_size - 1) & ~(size_t)(flash->unit_size - 1);
}

size_t sigmote_record_span(const sigmote_flash *flash, size_t size) {
    return whole_units(flash, PREFIX_SIZE + size + CRC_SIZE);
}

sigmote_status sigmote_record_measure(size_t *size, const record_content *content) {
    sigmote_sink counter = {0};
    content->write(&counter, content->context);
    *size = counter.size;
    return counter.status;
}

typedef struct writer {
    const sigmote_flash *flash;
    uint32_t address;
    uint32_t crc;
    size_t held;
    uint8_t chunk[CHUNK];
} writer;

static sigmote_status program_held(writer *to) {
    size_t size = whole_units(to->flash, to->held);
    uint32_t address = to->address;
    memset(to->chunk + to->held, ERASED, size - to->held);
    to->address += (uint32_t)size;
    to->held = 0;
    return to->flash->program(to->flash->context, address, to->chunk, size);
}

static sigmote_status write_flash(sigmote_sink *sink, const uint8_t *data, size_t size) {
    writer *to = sink->context;
    if (size > sink->capacity - sink->size) {
        return SIGMOTE_ERR_FLASH; /* The content read differently the second time. */
    }
    to->crc = sigmote_crc32(to->crc, data, size);
    for (size_t done = 0, part; done < size; done += part, to->held += part) {
        if (to->held == CHUNK) {
            TRY(program_held(to));
        }
        part = SIGMOTE_HOSTED ? min_size(CHUNK - to->held, size - done) : 1;
        memcpy(to->chunk + to->held, data + done, part);
    }
    return SIGMOTE_OK;
}

sigmote_status sigmote_record_write(const sigmote_flash *flash, sigmote_place *place,
                                    sigmote_extent *payload, const record_content *content,
                                    size_t size) {
    writer to = {.flash = flash, .address = address_of(flash, place), .crc = crc_start(place)};
    sigmote_sink sink = {
        .write = write_flash, .context = &to, .capacity = PREFIX_SIZE + size + CRC_SIZE};
    uint8_t word[4];
    store_le32(word, (uint32_t)size << 8 | content->type);
    sigmote_sink_write(&sink, word, PREFIX_SIZE);
    content->write(&sink, content->context);
    store_le32(word, to.crc);
    sigmote_sink_write(&sink, word, CRC_SIZE);
    TRY(sink.status);
    TRY(program_held(&to));
    *payload = (sigmote_extent){place->offset + PREFIX_SIZE, (uint32_t)size};
    place->offset += (uint32_t)sigmote_record_span(flash, size);
    return SIGMOTE_OK;
}

/* The CRC-32 over the record at `place`, read as if the bits `flip` of its prefix were inverted.
 * A failed read is SIGMOTE_ERR_FLASH, never SIGMOTE_ERR_CORRUPT: only the latter gives up a row. */
static sigmote_status checksum(const sigmote_flash *flash, record *found, uint32_t *crc,
                               const sigmote_place *place, uint32_t flip) {
    uint8_t chunk[CHUNK];
    uint32_t address = address_of(flash, place);
    if (place->offset > flash->sector_size - PREFIX_SIZE - CRC_SIZE) {
        return SIGMOTE_ERR_CORRUPT;
    }
    size_t room = flash->sector_size - place->offset;
    size_t held = min_size(CHUNK, room);
    TRY(flash->read(flash->context, chunk, address, held));
    store_le32(chunk, load_le32(chunk) ^ flip);
    uint32_t size = load_le32(chunk) >> 8;
    if (chunk[0] < RECORD_NAMES || chunk[0] > RECORD_CHECKPOINT ||
        sigmote_record_span(flash, size) > room) {
        return SIGMOTE_ERR_CORRUPT;
    }
    *found = (record){(record_type)chunk[0], {place->offset + PREFIX_SIZE, size}};

    size_t total = PREFIX_SIZE + size + CRC_SIZE;
    *crc = sigmote_crc32(crc_start(place), chunk, min_size(held, total));
    for (size_t done = held; done < total; done += held) {
        held = min_size(CHUNK, total - done);
        TRY(flash->read(flash->context, chunk, address + (uint32_t)done, held));
        *crc = sigmote_crc32(*crc, chunk, held);
    }
    return SIGMOTE_OK;
}

/* Flash cannot be corrected in place, so the byte is remembered. Readers change nothing else. */
static sigmote_status remember(const sigmote_outbox *outbox, uint32_t address, unsigned bit) {
    sigmote_mended *mended = (sigmote_mended *)outbox->mended;
    uint8_t value;
    TRY(outbox->flash->read(outbox->flash->context, &value, address, 1));
    size_t old = 0;
    while (old + 1 < SIGMOTE_MAX_MENDED && mended[old].address != address) {
        old++;
    }
    move_bytes(mended + 1, mended, old * sizeof *mended);
    mended[0] = (sigmote_mended){address, (uint8_t)(value ^ 1U << bit)};
    return SIGMOTE_OK;
}

static sigmote_status read_record(const sigmote_outbox *outbox, record *found,
                                  const sigmote_place *place, bool mend) {
    /* A flipped bit in the prefix moves the checksum, so each of those is tried in turn. */
    for (uint32_t flip = 0, tries = mend ? 8 * PREFIX_SIZE + 1 : 1; tries-- > 0;
         flip = flip == 0 ? 1 : flip << 1) {
        uint32_t crc;
        size_t bit;
        sigmote_status status = checksum(outbox->flash, found, &crc, place, flip);
        if (status == SIGMOTE_ERR_CORRUPT) {
            continue;
        }
        TRY(status);
        size_t searched = mend && flip == 0 ? found->payload.size + CRC_SIZE : 0;
        if (sigmote_crc32_locate(&bit, crc, searched) == SIGMOTE_OK) {
            uint32_t payload = address_of(outbox->flash, place) + PREFIX_SIZE;
            return bit == SIZE_MAX ? SIGMOTE_OK
                                   : remember(outbox, payload + (uint32_t)(bit / 8), bit % 8);
        }
    }
    return SIGMOTE_ERR_CORRUPT;
}

sigmote_status sigmote_record_next(const sigmote_outbox *outbox, sigmote_place *place,
                                   record *found, uint32_t end) {
    const sigmote_flash *flash = outbox->flash;
    for (sigmote_place at = *place; at.offset < end; at.offset += flash->unit_size) {
        sigmote_status status = read_record(outbox, found, &at, at.offset == place->offset);
        if (status != SIGMOTE_ERR_CORRUPT) {
            TRY(status);
            place->offset = at.offset + (uint32_t)sigmote_record_span(flash, found->payload.size);
            return SIGMOTE_OK;
        }
    }
    return SIGMOTE_END;
}

sigmote_status sigmote_record_verify(const sigmote_outbox *outbox, const sigmote_place *place,
                                     sigmote_extent payload, bool mend) {
    sigmote_place at = {place->sector, place->serial, payload.offset - PREFIX_SIZE};
    record found;
    if (payload.offset < SIGMOTE_SECTOR_HEADER_SIZE) {
        return SIGMOTE_ERR_CORRUPT;
    }
    TRY(read_record(outbox, &found, &at, mend));
    return found.payload.size == payload.size ? SIGMOTE_OK : SIGMOTE_ERR_CORRUPT;
}

sigmote_status sigmote_record_written(const sigmote_flash *flash, uint32_t *end, uint32_t sector) {
    uint8_t chunk[CHUNK];
    for (*end = flash->sector_size; *end > 0;) {
        uint32_t size = (uint32_t)min_size(CHUNK, *end);
        TRY(flash->read(flash->context, chunk, sector * flash->sector_size + *end - size, size));
        for (; size > 0; size--, (*end)--) {
            if (chunk[size - 1] != ERASED) {
                return SIGMOTE_OK;
            }
        }
    }
    return SIGMOTE_OK;
}

static sigmote_status read_flash(const sigmote_source *source, uint8_t *out, size_t offset,
                                 size_t size) {
    const sigmote_outbox *outbox = source->context;
    uint32_t address = (uint32_t)(source->base + offset);
    TRY(outbox->flash->read(outbox->flash->context, out, address, size));
    for (size_t i = 0; i < SIGMOTE_MAX_MENDED; i++) {
        if (outbox->mended[i].address != 0 && outbox->mended[i].address - address < size) {
            out[outbox->mended[i].address - address] = outbox->mended[i].value;
        }
    }
    return SIGMOTE_OK;
}

sigmote_source sigmote_record_source(const sigmote_outbox *outbox, uint32_t sector,
                                     sigmote_extent payload) {
    return (sigmote_source){read_flash, outbox,
                            sector * outbox->flash->sector_size + payload.offset, payload.size};
}
