#include "codec/reader.h"
#include "base/bytes.h"

void sigmote_reader_fail(sigmote_reader *reader, sigmote_status status) {
    if (reader->status == SIGMOTE_OK) {
        reader->status = status;
    }
}

uint8_t sigmote_reader_byte(sigmote_reader *reader) {
    if (reader->status == SIGMOTE_OK && reader->offset >= reader->source->size) {
        reader->status = SIGMOTE_ERR_TRUNCATED;
    }
    if (reader->status == SIGMOTE_OK && reader->next == reader->cached) {
        size_t size = min_size(sizeof reader->cache, reader->source->size - reader->offset);
        reader->status = sigmote_source_read(reader->source, reader->cache, reader->offset, size);
        reader->cached = (uint8_t)size;
        reader->next = 0;
    }
    if (reader->status != SIGMOTE_OK) {
        return 0;
    }
    reader->offset++;
    return reader->cache[reader->next++];
}

void sigmote_reader_bytes(sigmote_reader *reader, uint8_t *out, size_t size) {
    for (size_t i = 0; i < size; i++) {
        out[i] = sigmote_reader_byte(reader);
    }
}

uint64_t sigmote_reader_varint(sigmote_reader *reader) {
    uint64_t value = 0;
    for (unsigned shift = 0;; shift += 7) {
        uint8_t byte = sigmote_reader_byte(reader);
        if ((shift == 63 && byte > 1) || (shift > 0 && byte == 0)) {
            sigmote_reader_fail(reader, SIGMOTE_ERR_MALFORMED);
            return 0;
        }
        value |= (uint64_t)(byte & 0x7f) << shift;
        if (byte < 0x80) {
            return value;
        }
    }
}

void sigmote_sink_varint(sigmote_sink *sink, uint64_t value) {
    uint8_t bytes[10];
    size_t size = 0;
    for (; value >= 0x80; value >>= 7) {
        bytes[size++] = (uint8_t)(value | 0x80);
    }
    bytes[size++] = (uint8_t)value;
    sigmote_sink_write(sink, bytes, size);
}
