/* A model of memory-mapped NOR flash. Each change goes to a file of the host a few bytes at a time,
 * so that killing QEMU tears a write or an erase as a power cut would. */
#include "firmware.h"
#include <string.h>

enum { SECTOR_SIZE = 4096, SECTORS = 16, UNIT_SIZE = 4, PROGRAM_STEP = 16, ERASE_STEP = 512 };

static uint8_t cells[SECTORS * SECTOR_SIZE];
static host_file file;

static void persist(uint32_t address, size_t size, size_t step) {
    host_seek(file, address);
    for (size_t done = 0; done < size; done += step) {
        host_write(file, cells + address + done, size - done < step ? size - done : step);
    }
}

static sigmote_status read_cells(void *context, uint8_t *out, uint32_t address, size_t size) {
    (void)context;
    memcpy(out, cells + address, size);
    return SIGMOTE_OK;
}

static sigmote_status program(void *context, uint32_t address, const uint8_t *data, size_t size) {
    (void)context;
    for (size_t i = 0; i < size; i++) {
        if (cells[address + i] != 0xff) {
            halt("flash was programmed twice between erases");
        }
        cells[address + i] = data[i];
    }
    persist(address, size, PROGRAM_STEP);
    return SIGMOTE_OK;
}

static sigmote_status erase(void *context, uint32_t sector) {
    (void)context;
    memset(cells + sector * SECTOR_SIZE, 0xff, SECTOR_SIZE);
    persist(sector * SECTOR_SIZE, SECTOR_SIZE, ERASE_STEP);
    return SIGMOTE_OK;
}

const sigmote_flash *flash_open(void) {
    static const sigmote_flash flash = {.read = read_cells,
                                        .program = program,
                                        .erase = erase,
                                        .sector_size = SECTOR_SIZE,
                                        .sector_count = SECTORS,
                                        .unit_size = UNIT_SIZE};
    file = host_open("flash.bin", HOST_UPDATE);
    host_read(file, cells, sizeof cells);
    return &flash;
}
