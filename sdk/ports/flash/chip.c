#include "base/bytes.h"
#include "blank.h"
#include <sigmote/flash.h>
#include <sigmote/outbox.h>

/* How many of the chip's sectors make one of ours. */
static uint32_t joined(const sigmote_chip *chip) {
    return (SIGMOTE_MIN_SECTOR_SIZE - 1) / chip->raw.sector_size + 1;
}

static void flip(const sigmote_chip *chip, uint8_t *bytes, size_t size) {
    for (size_t i = 0; chip->erases_to_zero && i < size; i++) {
        bytes[i] ^= 0xff;
    }
}

/* Erased cells decrypt to noise. */
static sigmote_status read_unit(const sigmote_chip *chip, uint8_t *unit, uint32_t address) {
    const sigmote_flash *raw = &chip->raw;
    TRY(chip->read_cells(raw->context, unit, address, raw->unit_size));
    flip(chip, unit, raw->unit_size);
    if (!is_blank(unit, raw->unit_size)) {
        TRY(raw->read(raw->context, unit, address, raw->unit_size));
        flip(chip, unit, raw->unit_size);
    }
    return SIGMOTE_OK;
}

static sigmote_status read_chip(void *context, uint8_t *out, uint32_t address, size_t size) {
    const sigmote_chip *chip = context;
    if (chip->read_cells == NULL) {
        TRY(chip->raw.read(chip->raw.context, out, address, size));
        flip(chip, out, size);
        return SIGMOTE_OK;
    }
    for (size_t part; size > 0; out += part, address += (uint32_t)part, size -= part) {
        _Alignas(8) uint8_t unit[UNIT_MAX];
        uint32_t skip = address % chip->raw.unit_size;
        part = min_size(size, chip->raw.unit_size - skip);
        TRY(read_unit(chip, unit, address - skip));
        memcpy(out, unit + skip, part);
    }
    return SIGMOTE_OK;
}

static sigmote_status program(void *context, uint32_t address, const uint8_t *data, size_t size) {
    const sigmote_chip *chip = context;
    uint32_t step = chip->page_size != 0 ? chip->page_size : chip->raw.unit_size;
    _Alignas(8) uint8_t page[SIGMOTE_CHIP_PAGE_MAX];
    sigmote_status status = SIGMOTE_OK;
    while (size > 0 && status == SIGMOTE_OK) {
        uint32_t skip = address % step, part = (uint32_t)min_size(size, step - skip);
        /* What reads as erased must be erased, and encrypted blanks would not be. */
        if (!is_blank(data, part)) {
            memset(page, 0xff, step);
            memcpy(page + skip, data, part);
            flip(chip, page, step);
            status = chip->raw.program(chip->raw.context, address - skip, page, step);
        }
        data += part, address += part, size -= part;
    }
    sigmote_wipe(page, step);
    return status;
}

/* A header comes first, so an erase that is cut short never leaves one without its records. */
static sigmote_status erase(void *context, uint32_t sector) {
    const sigmote_chip *chip = context;
    for (uint32_t i = 0, count = joined(chip); i < count; i++) {
        TRY(chip->raw.erase(chip->raw.context, sector * count + i));
    }
    return SIGMOTE_OK;
}

static sigmote_status sync_chip(void *context) {
    const sigmote_chip *chip = context;
    return chip->raw.sync(chip->raw.context);
}

static bool is_sound(const sigmote_chip *chip) {
    const sigmote_flash *raw = &chip->raw;
    uint32_t unit = raw->unit_size, page = chip->page_size != 0 ? chip->page_size : unit;
    return raw->read != NULL && raw->program != NULL && raw->erase != NULL && unit != 0 &&
           UNIT_MAX % unit == 0 && page <= SIGMOTE_CHIP_PAGE_MAX && page % unit == 0 &&
           raw->sector_size != 0 && raw->sector_size % page == 0 &&
           (chip->read_cells == NULL || chip->page_size == 0);
}

sigmote_status sigmote_flash_adapt(sigmote_flash *flash, const sigmote_chip *chip) {
    *flash = (sigmote_flash){0};
    if (!is_sound(chip)) {
        return SIGMOTE_ERR_ARGUMENT;
    }
    *flash = (sigmote_flash){.context = (void *)chip,
                             .read = read_chip,
                             .program = program,
                             .erase = erase,
                             .sync = chip->raw.sync != NULL ? sync_chip : NULL,
                             .sector_size = chip->raw.sector_size * joined(chip),
                             .sector_count = chip->raw.sector_count / joined(chip),
                             .unit_size = chip->raw.unit_size,
                             .lock = chip->raw.lock};
    return SIGMOTE_OK;
}

sigmote_status sigmote_flash_adapt_copy(sigmote_flash *flash, const sigmote_chip *chip) {
    static sigmote_chip kept[SIGMOTE_KEPT_CHIPS];
    *flash = (sigmote_flash){0};
    if (!is_sound(chip)) {
        return SIGMOTE_ERR_ARGUMENT;
    }
    if (!chip->erases_to_zero && chip->page_size == 0 && chip->read_cells == NULL &&
        joined(chip) == 1) {
        *flash = chip->raw;
        return SIGMOTE_OK;
    }
    for (sigmote_chip *copy = kept; copy < kept + SIGMOTE_KEPT_CHIPS; copy++) {
        if (copy->raw.read == NULL || copy->raw.context == chip->raw.context) {
            *copy = *chip;
            return sigmote_flash_adapt(flash, copy);
        }
    }
    return SIGMOTE_ERR_LIMIT;
}
