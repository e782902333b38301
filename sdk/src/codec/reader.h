/* Reads small fields from a source through a short cache, and writes varints. */
#ifndef SIGMOTE_CODEC_READER_H
#define SIGMOTE_CODEC_READER_H

#include <sigmote/io.h>

/* As with a sink, the first failure sticks: later reads give zeros. */
typedef struct sigmote_reader {
    const sigmote_source *source;
    size_t offset;
    sigmote_status status;
    uint8_t next;
    uint8_t cached;
    uint8_t cache[48];
} sigmote_reader;

void sigmote_reader_fail(sigmote_reader *reader, sigmote_status status);
uint8_t sigmote_reader_byte(sigmote_reader *reader);
void sigmote_reader_bytes(sigmote_reader *reader, uint8_t *out, size_t size);

/* LEB128 in its shortest form. */
uint64_t sigmote_reader_varint(sigmote_reader *reader);
void sigmote_sink_varint(sigmote_sink *sink, uint64_t value);

/* Signed numbers travel as their two's complement, so that differences wrap without overflow. */
static inline uint64_t zigzag(uint64_t value) {
    return value << 1 ^ (0 - (value >> 63));
}

static inline uint64_t unzigzag(uint64_t value) {
    return value >> 1 ^ (0 - (value & 1));
}

#endif
