#include "base/bytes.h"
#include <sigmote/window.h>

/* The part of the message's next bytes that falls inside the window. */
typedef struct overlap {
    uint8_t *out;
    size_t skip;
    size_t size;
} overlap;

static overlap overlap_of(const sigmote_window *window, size_t size) {
    const sigmote_sink *sink = &window->sink;
    size_t skip = sink->size < window->start ? window->start - sink->size : 0;
    size_t filled = sigmote_window_filled(window);
    if (skip >= size || filled == sink->capacity || sink->status != SIGMOTE_OK) {
        return (overlap){0};
    }
    return (overlap){(uint8_t *)sink->context + filled, skip,
                     min_size(size - skip, sink->capacity - filled)};
}

static sigmote_status write_window(sigmote_sink *sink, const uint8_t *data, size_t size) {
    overlap due = overlap_of((const sigmote_window *)sink, size);
    if (due.size > 0) {
        memcpy(due.out, data + due.skip, due.size);
    }
    return SIGMOTE_OK;
}

void sigmote_window_init(sigmote_window *window, uint8_t *buffer, size_t capacity, size_t start) {
    *window = (sigmote_window){
        .sink = {.write = write_window, .context = buffer, .capacity = capacity}, .start = start};
}

size_t sigmote_window_filled(const sigmote_window *window) {
    const sigmote_sink *sink = &window->sink;
    return sink->size < window->start ? 0 : min_size(sink->size - window->start, sink->capacity);
}

void sigmote_window_copy(sigmote_window *window, const sigmote_source *source) {
    overlap due = overlap_of(window, source->size);
    sigmote_sink_fail(&window->sink, sigmote_source_read(source, due.out, due.skip, due.size));
    window->sink.size += source->size;
}

void sigmote_window_hex(sigmote_window *window, const sigmote_source *source) {
    overlap due = overlap_of(window, 2 * source->size);
    window->sink.size += 2 * source->size;
    if (due.size == 0) {
        return;
    }
    /* The window may start or end in the middle of a byte. The bytes are read into its front and
     * spread out from the back, so no digit overwrites a byte that is still needed. */
    size_t odd = due.skip % 2;
    sigmote_sink_fail(&window->sink,
                      sigmote_source_read(source, due.out, due.skip / 2, (odd + due.size + 1) / 2));
    for (size_t i = due.size; i-- > 0;) {
        uint8_t byte = due.out[(i + odd) / 2];
        due.out[i] = (uint8_t)"0123456789abcdef"[(i + odd) % 2 == 0 ? byte >> 4 : byte & 15];
    }
}
