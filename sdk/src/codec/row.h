/* The bitmaps of a row, with a bit for each channel or column. */
#ifndef SIGMOTE_CODEC_ROW_H
#define SIGMOTE_CODEC_ROW_H

#include "codec/reader.h"
#include <stdbool.h>

static inline bool bit(const uint8_t *bitmap, size_t at) {
    return (bitmap[at / 8] >> at % 8 & 1) != 0;
}

static inline void sigmote_read_bitmap(sigmote_reader *in, uint8_t *bitmap, size_t bits) {
    sigmote_reader_bytes(in, bitmap, (bits + 7) / 8);
    if (bits % 8 != 0 && bitmap[bits / 8] >> bits % 8 != 0) {
        sigmote_reader_fail(in, SIGMOTE_ERR_MALFORMED);
    }
}

#endif
