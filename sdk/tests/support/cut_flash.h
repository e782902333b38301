/* Flash in RAM that loses power at a chosen write or erase, which it leaves undone, torn or done.
 */
#ifndef SIGMOTE_TESTS_CUT_FLASH_H
#define SIGMOTE_TESTS_CUT_FLASH_H

#include "ram_flash.h"

typedef enum tear { TEAR_UNDONE, TEAR_SOME_BITS, TEAR_DONE, TEAR_COUNT } tear;

typedef struct cut_flash {
    ram_flash ram;
    uint32_t changes;
    uint32_t cut_at; /* From that change on, all fail. 0 is never. */
    tear how;
    uint64_t seed;
} cut_flash;

static inline bool cut_flash_is_off(const cut_flash *cut) {
    return cut->cut_at != 0 && cut->changes >= cut->cut_at;
}

/* `data` is NULL for an erase. */
static inline sigmote_status cut_flash_change(cut_flash *cut, uint32_t address, const uint8_t *data,
                                              size_t size) {
    if (cut_flash_is_off(cut)) {
        return SIGMOTE_ERR_FLASH;
    }
    CHECK(address + size <= ram_flash_size(&cut->ram));
    CHECK(address % cut->ram.flash.unit_size == 0 && size % cut->ram.flash.unit_size == 0);
    cut->changes++;
    tear how = cut_flash_is_off(cut) ? cut->how : TEAR_DONE;
    for (size_t i = 0; i < size && how != TEAR_UNDONE; i++) {
        uint8_t *cell = &cut->ram.cells[address + i];
        CHECK(data == NULL || *cell == 0xff);
        uint8_t moved = how == TEAR_DONE ? 0xff : (uint8_t)random_u64(&cut->seed);
        *cell ^= (*cell ^ (data == NULL ? 0xff : data[i])) & moved;
    }
    return cut_flash_is_off(cut) ? SIGMOTE_ERR_FLASH : SIGMOTE_OK;
}

static inline sigmote_status cut_flash_program(void *cut, uint32_t address, const uint8_t *data,
                                               size_t size) {
    return cut_flash_change(cut, address, data, size);
}

static inline sigmote_status cut_flash_erase(void *context, uint32_t sector) {
    cut_flash *cut = context;
    uint32_t size = cut->ram.flash.sector_size;
    return cut_flash_change(cut, sector * size, NULL, size);
}

static inline void cut_flash_init(cut_flash *cut, uint32_t sector_size, uint32_t sector_count,
                                  uint32_t unit_size) {
    *cut = (cut_flash){0};
    ram_flash_init(&cut->ram, sector_size, sector_count);
    cut->ram.flash.program = cut_flash_program;
    cut->ram.flash.erase = cut_flash_erase;
    cut->ram.flash.unit_size = unit_size;
}

#endif
