#ifndef SIGMOTE_FLASH_BLANK_H
#define SIGMOTE_FLASH_BLANK_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum { UNIT_MAX = 32 };

/* It reads every byte, since they may be a key's. */
static inline bool is_blank(const uint8_t *bytes, size_t size) {
    uint8_t common = 0xff;
    for (size_t i = 0; i < size; i++) {
        common &= bytes[i];
    }
    return common == 0xff;
}

#endif
