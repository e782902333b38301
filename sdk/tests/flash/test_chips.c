/* An outbox on each kind of chip, with the power cut at every write and erase. */
#include "support/cut_flash.h"
#include "support/seeded_entropy.h"
#include <sigmote/flash.h>
#include <sigmote/outbox.h>

enum { SIZE = 8 * 2048, ROWS = 130 };

typedef struct kind {
    uint32_t sector_size, unit_size, page_size;
    bool erases_to_zero, encrypts;
} kind;

static const kind kinds[] = {
    {128, 4, .erases_to_zero = true}, /* STM32L0 */
    {2048, 4, .page_size = 256},      /* RP2040, with smaller sectors */
    {2048, 16, .encrypts = true},     /* ESP32, likewise */
};

static const kind *model;
static cut_flash cells; /* A bit is 1 while it is erased. */

static void sense(uint8_t *bytes, size_t size) {
    for (size_t i = 0; i < size && model->erases_to_zero; i++) {
        bytes[i] ^= 0xff;
    }
}

/* A Feistel network that is its own inverse: as with AES, one bit changes the whole unit. */
static void cipher(uint8_t unit[16], uint32_t address) {
    uint64_t half[2];
    memcpy(half, unit, sizeof half);
    for (int round = 0; round < 5; round++) {
        half[round % 2] ^= random_u64(&(uint64_t){half[1 - round % 2] + address});
    }
    memcpy(unit, half, sizeof half);
}

static sigmote_status read_cells(void *context, uint8_t *out, uint32_t address, size_t size) {
    sigmote_status status = ram_flash_read(context, out, address, size);
    sense(out, size);
    return status;
}

static sigmote_status read_data(void *context, uint8_t *out, uint32_t address, size_t size) {
    sigmote_status status = read_cells(context, out, address, size);
    if (model->encrypts) {
        CHECK(address % 16 == 0 && size == 16);
        cipher(out, address);
    }
    return status;
}

static sigmote_status program(void *context, uint32_t address, const uint8_t *data, size_t size) {
    uint8_t bytes[256];
    CHECK(size == (model->page_size ? model->page_size : model->unit_size) && address % size == 0);
    CHECK((uintptr_t)data % 4 == 0);
    memcpy(bytes, data, size);
    if (model->encrypts) {
        cipher(bytes, address);
    }
    sense(bytes, size);
    /* Erased values leave their cells alone. `cut_flash` checks that the rest are fresh. */
    size_t from = 0, unit = model->unit_size;
    while (model->page_size && from < size && memcmp(bytes + from, "\xff\xff\xff\xff", 4) == 0) {
        from += unit;
    }
    while (model->page_size && from < size &&
           memcmp(bytes + size - 4, "\xff\xff\xff\xff", 4) == 0) {
        size -= unit;
    }
    return cut_flash_change(context, address + (uint32_t)from, bytes + from, size - from);
}

static sigmote_chip new_chip(void) {
    ram_flash_free(&cells.ram);
    cut_flash_init(&cells, model->sector_size, SIZE / model->sector_size, model->unit_size);
    sigmote_chip chip = {cells.ram.flash, model->erases_to_zero, model->page_size,
                         model->encrypts ? read_cells : NULL};
    chip.raw.read = read_data;
    chip.raw.program = program;
    return chip;
}

/* Each row's value is its number. It gives how many rows the outbox has called stored. */
static uint64_t boot_and_fill(const sigmote_flash *flash, uint64_t rows) {
    static const char *const channels[] = {"t"};
    sigmote_outbox outbox;
    uint64_t seed = 1, stored = 0;
    sigmote_entropy entropy = {&seed, read_seeded};
    sigmote_status status = sigmote_outbox_open(&outbox, flash);
    if (status == SIGMOTE_ERR_NOT_FOUND) {
        status = sigmote_outbox_create(&outbox, flash, &entropy);
    }
    status = status == SIGMOTE_OK ? sigmote_outbox_channels(&outbox, channels, 1) : status;
    while (status == SIGMOTE_OK && (stored = sigmote_outbox_next(&outbox)) < rows) {
        sigmote_value value = {.mantissa = (int64_t)stored};
        status = sigmote_outbox_append(&outbox, &(sigmote_row){&value, true, .time_ns = -1});
    }
    CHECK(status == SIGMOTE_OK || cut_flash_is_off(&cells));
    return stored;
}

static uint64_t sound_rows(const sigmote_flash *flash) {
    sigmote_outbox outbox;
    sigmote_cursor cursor = {0};
    sigmote_entry entry;
    uint64_t count = 0;
    sigmote_status status = sigmote_outbox_open(&outbox, flash);
    CHECK(status == SIGMOTE_OK || status == SIGMOTE_ERR_NOT_FOUND);
    while (status == SIGMOTE_OK &&
           sigmote_outbox_read(&outbox, &cursor, &entry, SIGMOTE_QUEUE_PENDING) == SIGMOTE_OK) {
        sigmote_row row;
        sigmote_value value;
        uint8_t attachment[SIGMOTE_MAX_ATTACHMENT];
        CHECK_OK(sigmote_entry_decode(&row, &value, attachment, &entry));
        CHECK(entry.sequence == count && (uint64_t)value.mantissa == count);
        count++;
    }
    return count;
}

/* False once the cut comes too late to matter. */
static bool no_stored_row_is_lost(uint32_t cut_at, tear how) {
    sigmote_chip chip = new_chip();
    sigmote_flash flash;
    CHECK_OK(sigmote_flash_adapt(&flash, &chip));
    CHECK(flash.sector_size == 2048 && flash.sector_count == 8);
    cells.seed = cut_at;
    random_fill(&cells.seed, cells.ram.cells, SIZE); /* An earlier firmware's. */
    cells.cut_at = cut_at;
    cells.how = how;
    uint64_t stored = boot_and_fill(&flash, ROWS);
    bool was_cut = cut_flash_is_off(&cells);
    cells.cut_at = 0;
    uint64_t found = sound_rows(&flash);
    CHECK(found == stored || found == stored + 1);
    CHECK(boot_and_fill(&flash, found + 2) == found + 2 && sound_rows(&flash) == found + 2);
    return was_cut;
}

static void blanks_leave_the_cells_erased(void) {
    sigmote_chip chip = new_chip();
    sigmote_flash flash;
    uint8_t blanks[32], read[29];
    memset(blanks, 0xff, sizeof blanks);
    CHECK_OK(sigmote_flash_adapt(&flash, &chip));
    CHECK_OK(flash.program(flash.context, 0, blanks, sizeof blanks));
    CHECK_OK(flash.read(flash.context, read, 3, sizeof read));
    CHECK(cells.changes == 0 && memcmp(read, blanks, sizeof read) == 0);
}

static void bad_chips_and_too_many_are_refused(void) {
    sigmote_flash flash;
    sigmote_chip chip = new_chip();
    for (uint32_t page = 6; page <= 1536; page *= 2) {
        chip.page_size = page;
        CHECK_STATUS(sigmote_flash_adapt(&flash, &chip), SIGMOTE_ERR_ARGUMENT);
    }
    CHECK_STATUS(sigmote_flash_adapt_copy(&flash, &(sigmote_chip){0}), SIGMOTE_ERR_ARGUMENT);
    chip.page_size = 0;
    for (size_t i = 0; i < 2 * (size_t)(SIGMOTE_KEPT_CHIPS + 1); i++) {
        chip.raw.context = cells.ram.cells + i / 2;
        CHECK_STATUS(sigmote_flash_adapt_copy(&flash, &chip),
                     i / 2 < SIGMOTE_KEPT_CHIPS ? SIGMOTE_OK : SIGMOTE_ERR_LIMIT);
    }
    CHECK_OK(sigmote_flash_adapt_copy(&flash, &(sigmote_chip){.raw = {.context = &chip,
                                                                      .read = read_data,
                                                                      .program = program,
                                                                      .erase = cut_flash_erase,
                                                                      .sector_size = 4096,
                                                                      .unit_size = 4}}));
    CHECK(flash.context == &chip);
}

int main(void) {
    for (model = kinds; model < kinds + sizeof kinds / sizeof *kinds; model++) {
        uint32_t cut_at = 1;
        while (no_stored_row_is_lost(cut_at, TEAR_SOME_BITS)) {
            no_stored_row_is_lost(cut_at++, TEAR_UNDONE);
        }
        CHECK(cut_at > ROWS);
        blanks_leave_the_cells_erased();
    }
    model = kinds;
    bad_chips_and_too_many_are_refused();
    ram_flash_free(&cells.ram);
}
