/* Faultless flash in RAM that counts its reads and erases. */
#ifndef SIGMOTE_TESTS_RAM_FLASH_H
#define SIGMOTE_TESTS_RAM_FLASH_H

#include "check.h"
#include <sigmote/port.h>

typedef struct ram_flash {
    sigmote_flash flash;
    uint8_t *cells;
    uint32_t *erases;
    uint64_t reads;
} ram_flash;

static inline size_t ram_flash_size(const ram_flash *ram) {
    return (size_t)ram->flash.sector_size * ram->flash.sector_count;
}

static inline sigmote_status ram_flash_read(void *context, uint8_t *out, uint32_t address,
                                            size_t size) {
    ram_flash *ram = context;
    if (address + size > ram_flash_size(ram)) {
        return SIGMOTE_ERR_FLASH;
    }
    memcpy(out, ram->cells + address, size);
    ram->reads++;
    return SIGMOTE_OK;
}

static inline sigmote_status ram_flash_program(void *context, uint32_t address, const uint8_t *data,
                                               size_t size) {
    ram_flash *ram = context;
    CHECK(address + size <= ram_flash_size(ram));
    for (size_t i = 0; i < size; i++) {
        CHECK(ram->cells[address + i] == 0xff);
        ram->cells[address + i] = data[i];
    }
    return SIGMOTE_OK;
}

static inline sigmote_status ram_flash_erase(void *context, uint32_t sector) {
    ram_flash *ram = context;
    CHECK(sector < ram->flash.sector_count);
    memset(ram->cells + (size_t)sector * ram->flash.sector_size, 0xff, ram->flash.sector_size);
    ram->erases[sector]++;
    return SIGMOTE_OK;
}

static inline void ram_flash_init(ram_flash *ram, uint32_t sector_size, uint32_t sector_count) {
    *ram = (ram_flash){.flash = {.context = ram,
                                 .read = ram_flash_read,
                                 .program = ram_flash_program,
                                 .erase = ram_flash_erase,
                                 .sector_size = sector_size,
                                 .sector_count = sector_count,
                                 .unit_size = 4}};
    ram->cells = malloc(ram_flash_size(ram));
    ram->erases = calloc(sector_count, sizeof *ram->erases);
    CHECK(ram->cells != NULL && ram->erases != NULL);
    memset(ram->cells, 0xff, ram_flash_size(ram));
}

static inline void ram_flash_free(ram_flash *ram) {
    free(ram->cells);
    free(ram->erases);
}

#endif
