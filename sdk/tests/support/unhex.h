/* Expected bytes, written as hex. */
#ifndef SIGMOTE_TESTS_UNHEX_H
#define SIGMOTE_TESTS_UNHEX_H

#include "support/check.h"
#include <sigmote/hex.h>

/* Returns how many bytes it wrote. */
static inline size_t unhex(uint8_t *out, const char *digits) {
    size_t size = strlen(digits) / 2;
    CHECK_OK(sigmote_hex_decode(out, size, digits, 2 * size));
    return size;
}

static inline int equals_hex(const uint8_t *data, size_t size, const char *digits) {
    uint8_t want[1024];
    CHECK(strlen(digits) <= 2 * sizeof want);
    return unhex(want, digits) == size && memcmp(data, want, size) == 0;
}

#define CHECK_HEX(data, size, digits) CHECK(equals_hex((data), (size), (digits)))

#endif
