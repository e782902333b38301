/* The payload's CRC-32: on the unit of crc32.cpp if the design has it, and else bit by bit. */
#include <sigmote/board.h>

enum { ADDRESS = 0, SIZE = 4, RESULT = 8 };

static uint32_t on_the_unit(const board_device *unit) {
    *board_register(unit, ADDRESS) = (uintptr_t)payload;
    *board_register(unit, SIZE) = job.size;
    board_sleep(unit);
    return *board_register(unit, RESULT);
}

static uint32_t in_software(void) {
    uint32_t crc = ~0U;
    for (size_t i = 0; i < job.size; i++) {
        crc ^= payload[i];
        for (int bit = 0; bit < 8; bit++) {
            crc = crc >> 1 ^ (crc & 1 ? 0xedb88320 : 0);
        }
    }
    return ~crc;
}

int main(void) {
    const board_device *unit = board_device_named("crc");
    uint32_t crc = unit != NULL ? on_the_unit(unit) : in_software();
    board_output(&crc, sizeof crc);
    return 0;
}
