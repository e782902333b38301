#include "base/bytes.h"
#include <sigmote/io.h>

static sigmote_status write_buffer(sigmote_sink *sink, const uint8_t *data, size_t size) {
    if (size > sink->capacity - sink->size) {
        return SIGMOTE_ERR_SPACE;
    }
    memcpy((uint8_t *)sink->context + sink->size, data, size);
    return SIGMOTE_OK;
}

sigmote_sink sigmote_sink_buffer(uint8_t *buffer, size_t capacity) {
    return (sigmote_sink){.write = write_buffer, .context = buffer, .capacity = capacity};
}

void sigmote_sink_write(sigmote_sink *sink, const void *data, size_t size) {
    if (sink->status == SIGMOTE_OK && sink->write != NULL && size > 0) {
        sink->status = sink->write(sink, data, size);
    }
    if (sink->status == SIGMOTE_OK) {
        sink->size += size;
    }
}

void sigmote_sink_byte(sigmote_sink *sink, uint8_t byte) {
    sigmote_sink_write(sink, &byte, 1);
}

void sigmote_sink_text(sigmote_sink *sink, const char *text) {
    sigmote_sink_write(sink, text, strlen(text));
}

void sigmote_sink_fail(sigmote_sink *sink, sigmote_status status) {
    if (sink->status == SIGMOTE_OK) {
        sink->status = status;
    }
}

static sigmote_status read_buffer(const sigmote_source *source, uint8_t *out, size_t offset,
                                  size_t size) {
    memcpy(out, (const uint8_t *)source->context + source->base + offset, size);
    return SIGMOTE_OK;
}

sigmote_source sigmote_source_buffer(const uint8_t *data, size_t size) {
    return (sigmote_source){.read = read_buffer, .context = data, .size = size};
}

sigmote_status sigmote_source_read(const sigmote_source *source, uint8_t *out, size_t offset,
                                   size_t size) {
    if (offset > source->size || size > source->size - offset) {
        return SIGMOTE_ERR_TRUNCATED;
    }
    return size == 0 ? SIGMOTE_OK : source->read(source, out, offset, size);
}

void sigmote_sink_copy(sigmote_sink *sink, const sigmote_source *source) {
    uint8_t chunk[64];
    for (size_t at = 0; at < source->size && sink->status == SIGMOTE_OK; at += sizeof chunk) {
        size_t size = min_size(sizeof chunk, source->size - at);
        sigmote_sink_fail(sink, sigmote_source_read(source, chunk, at, size));
        sigmote_sink_write(sink, chunk, size);
    }
}

void sigmote_wipe(void *secret, size_t size) {
#ifdef __GNUC__
    memset(secret, 0, size);
    __asm__ __volatile__("" : : "r"(secret) : "memory");
#else
    for (volatile uint8_t *byte = secret; size > 0; size--) {
        *byte++ = 0;
    }
#endif
}
