#include "base/bytes.h"
#include <sigmote/protobuf.h>

enum { MAX_VARINT = 10 };

static size_t put_varint(uint8_t *out, uint64_t value) {
    size_t size = 0;
    for (; value >= 0x80; value >>= 7) {
        out[size++] = (uint8_t)(value | 0x80);
    }
    out[size++] = (uint8_t)value;
    return size;
}

static size_t varint_size(uint64_t value) {
    size_t size = 1;
    for (; value >= 0x80; value >>= 7) {
        size++;
    }
    return size;
}

static void write_tagged(sigmote_sink *sink, uint32_t number, sigmote_pb_type type,
                         uint64_t value) {
    uint8_t bytes[2 * MAX_VARINT];
    size_t size = put_varint(bytes, (uint64_t)number << 3 | type);
    size += put_varint(bytes + size, value);
    sigmote_sink_write(sink, bytes, size);
}

void sigmote_pb_write_varint(sigmote_sink *sink, uint64_t value) {
    uint8_t bytes[MAX_VARINT];
    sigmote_sink_write(sink, bytes, put_varint(bytes, value));
}

void sigmote_pb_write_uint(sigmote_sink *sink, uint32_t number, uint64_t value) {
    write_tagged(sink, number, SIGMOTE_PB_VARINT, value);
}

void sigmote_pb_write_head(sigmote_sink *sink, uint32_t number, size_t size) {
    write_tagged(sink, number, SIGMOTE_PB_BYTES, size);
}

void sigmote_pb_write_bytes(sigmote_sink *sink, uint32_t number, const void *data, size_t size) {
    sigmote_pb_write_head(sink, number, size);
    sigmote_sink_write(sink, data, size);
}

void sigmote_pb_write_text(sigmote_sink *sink, uint32_t number, const char *text) {
    sigmote_pb_write_bytes(sink, number, text, strlen(text));
}

size_t sigmote_pb_uint_size(uint32_t number, uint64_t value) {
    return varint_size((uint64_t)number << 3) + varint_size(value);
}

size_t sigmote_pb_bytes_size(uint32_t number, size_t size) {
    return sigmote_pb_uint_size(number, size) + size;
}
