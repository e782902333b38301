#include "fabric/wire.h"
#include "codec/utf8.h"

enum { VARINT, FIXED64, BYTES, GROUP, GROUP_END, FIXED32 };
enum { MAX_NESTING = 5, MAX_GROUP_DEPTH = 10001 /* Go's */, MAX_NUMBER = (1 << 29) - 1 };

static const uint8_t shapes[SHAPE_COUNT][WIRE_FIELDS] = {
    [SHAPE_FIRST_NESTED] = {[1] = SHAPE_FLAT},
    [SHAPE_SECOND_NESTED] = {[2] = SHAPE_FLAT},
    [SHAPE_NAMED] = {[1] = SHAPE_TEXT},
    [SHAPE_THREE_NAMES] = {[1] = SHAPE_TEXT, [2] = SHAPE_TEXT, [3] = SHAPE_TEXT},
    [SHAPE_BLOCK] = {[1] = SHAPE_FLAT, [2] = SHAPE_FLAT, [3] = SHAPE_FLAT},
    [SHAPE_CHANNEL_HEADER] = {[3] = SHAPE_FLAT, [4] = SHAPE_TEXT, [5] = SHAPE_TEXT},
    [SHAPE_HEADER_EXTENSION] = {[2] = SHAPE_THREE_NAMES},
    [SHAPE_ACTION_PAYLOAD] = {[2] = SHAPE_SECOND_NESTED},
    [SHAPE_RESPONSE] = {[2] = SHAPE_TEXT},
    [SHAPE_CHAINCODE_ACTION] = {[3] = SHAPE_RESPONSE, [4] = SHAPE_THREE_NAMES},
    [SHAPE_RESULTS] = {[2] = SHAPE_NAMESPACE},
    [SHAPE_NAMESPACE] = {[1] = SHAPE_TEXT, [3] = SHAPE_NAMED},
    [SHAPE_PUBLIC_SET] = {[1] = SHAPE_READ,
                          [2] = SHAPE_RANGE,
                          [3] = SHAPE_NAMED,
                          [4] = SHAPE_METADATA_WRITE},
    [SHAPE_READ] = {[1] = SHAPE_TEXT, [2] = SHAPE_FLAT},
    [SHAPE_READS] = {[1] = SHAPE_READ},
    [SHAPE_RANGE] = {[1] = SHAPE_TEXT, [2] = SHAPE_TEXT, [4] = SHAPE_READS, [5] = SHAPE_FLAT},
    [SHAPE_METADATA_WRITE] = {[1] = SHAPE_TEXT, [2] = SHAPE_NAMED},
    [SHAPE_HASHED_SET] = {[1] = SHAPE_SECOND_NESTED,
                          [2] = SHAPE_FLAT,
                          [3] = SHAPE_HASHED_METADATA_WRITE},
    [SHAPE_HASHED_METADATA_WRITE] = {[2] = SHAPE_NAMED},
};

typedef struct wire_field {
    uint32_t number, type;
    uint64_t integer;
    span bytes;
} wire_field;

static inline bool take(span *rest, span *value, uint64_t size) {
    if (size > rest->size) {
        return false;
    }
    *value = (span){rest->data, (size_t)size};
    *rest = (span){rest->data + size, rest->size - (size_t)size};
    return true;
}

static inline bool varint(span *rest, uint64_t *value) {
    uint64_t sum = 0;
    for (size_t i = 0; i < rest->size && i < 10; i++) {
        uint8_t byte = rest->data[i];
        sum |= (uint64_t)(byte & 0x7f) << 7 * i;
        if (byte < 0x80) {
            *rest = (span){rest->data + i + 1, rest->size - i - 1};
            *value = sum;
            return i < 9 || byte < 2;
        }
    }
    return false;
}

bool sigmote_wire_varint(span *rest, uint64_t *value) {
    return varint(rest, value);
}

bool sigmote_wire_bytes(span *rest, span *value) {
    uint64_t size = 0;
    return varint(rest, &size) && take(rest, value, size);
}

static inline bool token(span *rest, wire_field *field, uint32_t max_number) {
    uint64_t tag = 0;
    if (!varint(rest, &tag) || tag < 8 || tag >> 3 > max_number) {
        return false;
    }
    *field = (wire_field){.number = (uint32_t)(tag >> 3), .type = tag & 7};
    switch (field->type) {
    case BYTES:
        return varint(rest, &field->integer) && take(rest, &field->bytes, field->integer);
    case VARINT:
        return varint(rest, &field->integer);
    case FIXED64:
    case FIXED32:
        return take(rest, &field->bytes, field->type == FIXED64 ? 8 : 4);
    default:
        return field->type == GROUP || field->type == GROUP_END;
    }
}

/* The size of a group's contents and end, or 0 if they are malformed. */
__attribute__((noinline, cold)) static size_t group_size(span data, uint32_t number) {
    uint32_t open[MAX_GROUP_DEPTH];
    size_t depth = 0;
    span rest = data;
    open[depth++] = number;
    for (wire_field field; depth > 0;) {
        if (!token(&rest, &field, INT32_MAX)) {
            return 0;
        }
        if (field.type == GROUP) {
            if (depth == MAX_GROUP_DEPTH) {
                return 0;
            }
            open[depth++] = field.number;
        } else if (field.type == GROUP_END && open[--depth] != field.number) {
            return 0;
        }
    }
    return data.size - rest.size;
}

static inline bool next_field(span *rest, wire_field *field) {
    if (!token(rest, field, MAX_NUMBER) || field->type == GROUP_END) {
        return false;
    }
    if (field->type == GROUP) {
        size_t size = group_size(*rest, field->number);
        return size > 0 && take(rest, &field->bytes, size);
    }
    return true;
}

static inline void keep(wire_message *out, const wire_field *field) {
    if (field->number < WIRE_FIELDS && field->type == BYTES) {
        out->bytes[field->number] = field->bytes;
        out->count[field->number]++;
    } else if (field->number < WIRE_FIELDS && field->type == VARINT) {
        out->integer[field->number] = field->integer;
    }
}

static bool is_text(span text) {
    uint64_t any = 0, word;
    size_t at = 0;
    for (; at + sizeof word <= text.size; at += sizeof word) {
        memcpy(&word, text.data + at, sizeof word);
        any |= word;
    }
    for (; at < text.size; at++) {
        any |= text.data[at];
    }
    return (any & 0x8080808080808080) == 0 || sigmote_utf8_valid(text.data, text.size);
}

bool sigmote_wire_read(wire_message *out, span data, wire_shape shape) {
    struct {
        span rest;
        wire_shape shape;
    } outer[MAX_NESTING];
    size_t depth = 0;
    *out = (wire_message){0};
    while (data.size > 0 || depth > 0) {
        if (data.size == 0) {
            depth--;
            data = outer[depth].rest, shape = outer[depth].shape;
            continue;
        }
        wire_field field;
        if (!next_field(&data, &field)) {
            return false;
        }
        if (depth == 0) {
            keep(out, &field);
        }
        bool known = field.type == BYTES && field.number < WIRE_FIELDS;
        wire_shape inner = known ? shapes[shape][field.number] : SHAPE_NONE;
        if (inner == SHAPE_TEXT && !is_text(field.bytes)) {
            return false;
        }
        if (inner > SHAPE_TEXT) {
            outer[depth].rest = data, outer[depth].shape = shape;
            depth++;
            data = field.bytes, shape = inner;
        }
    }
    return true;
}

bool sigmote_wire_next(span *rest, span *value, uint32_t number) {
    for (wire_field field; next_field(rest, &field);) {
        if (field.number == number && field.type == BYTES) {
            *value = field.bytes;
            return true;
        }
    }
    return false;
}

void sigmote_wire_merge(wire_message *out, span parent, uint32_t number) {
    *out = (wire_message){0};
    for (span part; sigmote_wire_next(&parent, &part, number);) {
        for (wire_field field; next_field(&part, &field);) {
            keep(out, &field);
        }
    }
}
