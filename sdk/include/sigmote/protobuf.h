/* The Protocol Buffers wire format, without schemas: a writer, a reader of buffers, and a reader of
 * input that arrives in pieces. Groups, which proto3 dropped, are refused. */
#ifndef SIGMOTE_PROTOBUF_H
#define SIGMOTE_PROTOBUF_H

#include <sigmote/io.h>
#include <stdbool.h>

#ifdef __cplusplus
extern "C" {
#endif

/* Every call writes its field, even a zero or an empty one. To match a proto3 library byte for
 * byte, skip those, and write fields in the order of their numbers. */
void sigmote_pb_write_varint(sigmote_sink *sink, uint64_t value);
void sigmote_pb_write_uint(sigmote_sink *sink, uint32_t number, uint64_t value);
void sigmote_pb_write_bytes(sigmote_sink *sink, uint32_t number, const void *data, size_t size);
void sigmote_pb_write_text(sigmote_sink *sink, uint32_t number, const char *text);

/* Opens a field of bytes, or a message; its `size` bytes follow from the caller. */
void sigmote_pb_write_head(sigmote_sink *sink, uint32_t number, size_t size);

/* How much `sigmote_pb_write_uint` and `sigmote_pb_write_bytes` write. */
size_t sigmote_pb_uint_size(uint32_t number, uint64_t value);
size_t sigmote_pb_bytes_size(uint32_t number, size_t size);

typedef enum sigmote_pb_type {
    SIGMOTE_PB_VARINT = 0,
    SIGMOTE_PB_FIXED64 = 1,
    SIGMOTE_PB_BYTES = 2,
    SIGMOTE_PB_FIXED32 = 5
} sigmote_pb_type;

typedef struct sigmote_pb_field {
    uint32_t number;
    sigmote_pb_type type;
    uint64_t value;      /* The integer; for bytes, how many the whole field has. */
    const uint8_t *data; /* Bytes only. Points into the input. */
    size_t size;
} sigmote_pb_field;

/* What is left of a message, or of the latest piece of one. */
typedef struct sigmote_pb_input {
    const uint8_t *data;
    size_t size;
} sigmote_pb_input;

/* Takes one field off a whole message. SIGMOTE_END after the last. */
sigmote_status sigmote_pb_next(sigmote_pb_input *input, sigmote_pb_field *field);

/* The last field of that number and type, since the last one counts; else SIGMOTE_ERR_NOT_FOUND. */
sigmote_status sigmote_pb_find(sigmote_pb_field *field, const uint8_t *data, size_t size,
                               uint32_t number, sigmote_pb_type type);

#define SIGMOTE_PB_MAX_DEPTH 8

typedef enum sigmote_pb_event_kind {
    SIGMOTE_PB_INTEGER, /* A whole varint or fixed field. */
    SIGMOTE_PB_OPEN,    /* Bytes begin. PIECEs follow, unless the caller enters them. */
    SIGMOTE_PB_PIECE,
    SIGMOTE_PB_CLOSE /* The field that was opened has ended. */
} sigmote_pb_event_kind;

typedef struct sigmote_pb_event {
    sigmote_pb_event_kind kind;
    /* The field numbers from the top down, a byte each: 0x0402 is field 2 within field 4. A number
     * above 255 stands as 255. */
    uint64_t path;
    sigmote_pb_field field; /* OPEN and INTEGER fill all but the data; PIECE only the data. */
} sigmote_pb_event;

/* Start it zeroed. A message may have up to 4 GiB. */
typedef struct sigmote_pb_stream {
    uint64_t path;
    uint64_t value;
    uint32_t ends[SIGMOTE_PB_MAX_DEPTH];
    uint32_t at;
    uint32_t tag;
    uint8_t depth;
    uint8_t shift;
    bool in_bytes;
} sigmote_pb_stream;

/* The next event, or SIGMOTE_PENDING once `input` is used up. An error ends the stream's use. */
sigmote_status sigmote_pb_stream_next(sigmote_pb_stream *stream, sigmote_pb_event *event,
                                      sigmote_pb_input *input);

/* Straight after SIGMOTE_PB_OPEN: reads the field as a message. SIGMOTE_ERR_LIMIT if too deep. */
sigmote_status sigmote_pb_stream_enter(sigmote_pb_stream *stream);

/* At the end of the input: SIGMOTE_ERR_TRUNCATED if it stopped within a field. */
sigmote_status sigmote_pb_stream_finish(const sigmote_pb_stream *stream);

#ifdef __cplusplus
}
#endif
#endif
