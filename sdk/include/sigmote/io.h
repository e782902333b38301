/* Bytes in motion: encoders push into a sink, and requests pull from a source. */
#ifndef SIGMOTE_IO_H
#define SIGMOTE_IO_H

#include <sigmote/status.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

/* The first failure sticks and later writes do nothing, so an encoder checks `status` once, at its
 * end. A zeroed sink only counts, which is how a length is learned before the bytes are written. */
typedef struct sigmote_sink sigmote_sink;
struct sigmote_sink {
    sigmote_status (*write)(sigmote_sink *sink, const uint8_t *data, size_t size);
    void *context;
    size_t size; /* Bytes taken so far; `write` sees the count before its own bytes. */
    size_t capacity;
    sigmote_status status;
};

/* A sink that fills `buffer`, and fails with SIGMOTE_ERR_SPACE past `capacity`. */
sigmote_sink sigmote_sink_buffer(uint8_t *buffer, size_t capacity);

void sigmote_sink_write(sigmote_sink *sink, const void *data, size_t size);
void sigmote_sink_byte(sigmote_sink *sink, uint8_t byte);
void sigmote_sink_text(sigmote_sink *sink, const char *text);
void sigmote_sink_fail(sigmote_sink *sink, sigmote_status status);

/* Bytes that can be read in any order and more than once, such as a record in flash. */
typedef struct sigmote_source sigmote_source;
struct sigmote_source {
    sigmote_status (*read)(const sigmote_source *source, uint8_t *out, size_t offset, size_t size);
    const void *context;
    size_t base; /* For `read` to use: where the bytes start within `context`. */
    size_t size;
};

sigmote_source sigmote_source_buffer(const uint8_t *data, size_t size);

/* SIGMOTE_ERR_TRUNCATED when the range passes the end. */
sigmote_status sigmote_source_read(const sigmote_source *source, uint8_t *out, size_t offset,
                                   size_t size);

/* Writes all of `source`; a failed read fails the sink. */
void sigmote_sink_copy(sigmote_sink *sink, const sigmote_source *source);

/* Zeroes a secret in a way that the compiler may not remove. */
void sigmote_wipe(void *secret, size_t size);

#ifdef __cplusplus
}
#endif
#endif
