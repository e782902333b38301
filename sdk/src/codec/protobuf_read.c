#include "base/bytes.h"
#include <sigmote/protobuf.h>

/* Where the innermost open field ends. */
static uint32_t limit(const sigmote_pb_stream *stream) {
    return stream->depth == 0 ? UINT32_MAX : stream->ends[stream->depth - 1];
}

static bool between_fields(const sigmote_pb_stream *stream) {
    return stream->tag == 0 && stream->shift == 0;
}

static const uint8_t *take(sigmote_pb_stream *stream, sigmote_pb_input *input, size_t size) {
    const uint8_t *taken = input->data;
    input->data += size;
    input->size -= size;
    stream->at += (uint32_t)size;
    return taken;
}

/* Adds a byte to the integer being read; SIGMOTE_PENDING until that is whole. */
static sigmote_status add_byte(sigmote_pb_stream *stream, uint8_t byte) {
    uint32_t type = stream->tag & 7;
    if (type == SIGMOTE_PB_FIXED32 || type == SIGMOTE_PB_FIXED64) {
        stream->value |= (uint64_t)byte << stream->shift;
        stream->shift += 8;
        return stream->shift == (type == SIGMOTE_PB_FIXED32 ? 32 : 64) ? SIGMOTE_OK
                                                                       : SIGMOTE_PENDING;
    }
    if (stream->shift == 63 && byte > 1) {
        return SIGMOTE_ERR_MALFORMED;
    }
    stream->value |= (uint64_t)(byte & 0x7f) << stream->shift;
    stream->shift += 7;
    return byte & 0x80 ? SIGMOTE_PENDING : SIGMOTE_OK;
}

static sigmote_status read_integer(sigmote_pb_stream *stream, uint64_t *value,
                                   sigmote_pb_input *input) {
    sigmote_status status = SIGMOTE_PENDING;
    while (status == SIGMOTE_PENDING) {
        if (stream->at == limit(stream)) {
            return SIGMOTE_ERR_MALFORMED;
        }
        if (input->size == 0) {
            return SIGMOTE_PENDING;
        }
        status = add_byte(stream, *take(stream, input, 1));
    }
    *value = stream->value;
    stream->value = 0;
    stream->shift = 0;
    return status;
}

static sigmote_status read_tag(sigmote_pb_stream *stream, sigmote_pb_input *input) {
    uint64_t tag = 0;
    TRY(read_integer(stream, &tag, input));
    uint64_t type = tag & 7;
    if (tag < 8 || tag > UINT32_MAX || (type > SIGMOTE_PB_BYTES && type != SIGMOTE_PB_FIXED32)) {
        return SIGMOTE_ERR_MALFORMED;
    }
    stream->tag = (uint32_t)tag;
    return SIGMOTE_OK;
}

static sigmote_status read_field(sigmote_pb_stream *stream, sigmote_pb_event *event,
                                 sigmote_pb_input *input) {
    sigmote_pb_field *field = &event->field;
    if (stream->tag == 0) {
        TRY(read_tag(stream, input));
    }
    TRY(read_integer(stream, &field->value, input));
    field->number = stream->tag >> 3;
    field->type = (sigmote_pb_type)(stream->tag & 7);
    stream->tag = 0;
    event->path = stream->path << 8 | min_size(field->number, 255);
    if (field->type != SIGMOTE_PB_BYTES) {
        event->kind = SIGMOTE_PB_INTEGER;
        return SIGMOTE_OK;
    }
    if (field->value > limit(stream) - stream->at) {
        return SIGMOTE_ERR_MALFORMED;
    }
    event->kind = SIGMOTE_PB_OPEN;
    stream->path = event->path;
    stream->ends[stream->depth++] = stream->at + (uint32_t)field->value;
    stream->in_bytes = true;
    return SIGMOTE_OK;
}

sigmote_status sigmote_pb_stream_next(sigmote_pb_stream *stream, sigmote_pb_event *event,
                                      sigmote_pb_input *input) {
    *event = (sigmote_pb_event){.path = stream->path};
    if (stream->depth > 0 && stream->at == limit(stream) && between_fields(stream)) {
        event->kind = SIGMOTE_PB_CLOSE;
        stream->depth--;
        stream->path >>= 8;
        stream->in_bytes = false;
        return SIGMOTE_OK;
    }
    if (!stream->in_bytes) {
        return read_field(stream, event, input);
    }
    event->kind = SIGMOTE_PB_PIECE;
    event->field.size = min_size(input->size, limit(stream) - stream->at);
    if (event->field.size == 0) {
        return SIGMOTE_PENDING;
    }
    event->field.data = take(stream, input, event->field.size);
    return SIGMOTE_OK;
}

sigmote_status sigmote_pb_stream_enter(sigmote_pb_stream *stream) {
    if (stream->depth == SIGMOTE_PB_MAX_DEPTH) {
        return SIGMOTE_ERR_LIMIT;
    }
    stream->in_bytes = false;
    return SIGMOTE_OK;
}

sigmote_status sigmote_pb_stream_finish(const sigmote_pb_stream *stream) {
    return stream->depth == 0 && between_fields(stream) ? SIGMOTE_OK : SIGMOTE_ERR_TRUNCATED;
}

sigmote_status sigmote_pb_next(sigmote_pb_input *input, sigmote_pb_field *field) {
    *field = (sigmote_pb_field){0};
    if (input->size == 0) {
        return SIGMOTE_END;
    }
    sigmote_pb_stream stream = {0};
    sigmote_pb_event event = {0};
    sigmote_status status = read_field(&stream, &event, input);
    if (status != SIGMOTE_OK) {
        return status == SIGMOTE_PENDING ? SIGMOTE_ERR_TRUNCATED : status;
    }
    if (event.kind == SIGMOTE_PB_OPEN) {
        if (event.field.value > input->size) {
            return SIGMOTE_ERR_TRUNCATED;
        }
        event.field.size = (size_t)event.field.value;
        event.field.data = take(&stream, input, event.field.size);
    }
    *field = event.field;
    return SIGMOTE_OK;
}

sigmote_status sigmote_pb_find(sigmote_pb_field *field, const uint8_t *data, size_t size,
                               uint32_t number, sigmote_pb_type type) {
    sigmote_pb_input input = {data, size};
    sigmote_pb_field next;
    sigmote_status status;
    *field = (sigmote_pb_field){0};
    while ((status = sigmote_pb_next(&input, &next)) == SIGMOTE_OK) {
        if (next.number == number && next.type == type) {
            *field = next;
        }
    }
    if (status != SIGMOTE_END) {
        *field = (sigmote_pb_field){0};
        return status;
    }
    return field->number == 0 ? SIGMOTE_ERR_NOT_FOUND : SIGMOTE_OK;
}
