/* Protocol Buffers as Go reads them, since a verdict depends on what Go would accept: groups are
 * skipped, text must be UTF-8, and a message that stands twice is merged. The SDK's reader is built
 * for streams and small code; this one is for whole blocks. */
#ifndef SIGMOTE_FABRIC_WIRE_H
#define SIGMOTE_FABRIC_WIRE_H

#include <sigmote/blocks.h>
#include <string.h>

typedef sigmote_block_bytes span;

enum { WIRE_FIELDS = 8 };

/* Which fields of a message hold text or further messages. */
typedef enum wire_shape {
    SHAPE_NONE,
    SHAPE_TEXT,
    SHAPE_FLAT,
    SHAPE_FIRST_NESTED,
    SHAPE_SECOND_NESTED,
    SHAPE_NAMED,
    SHAPE_THREE_NAMES,
    SHAPE_BLOCK,
    SHAPE_CHANNEL_HEADER,
    SHAPE_HEADER_EXTENSION,
    SHAPE_ACTION_PAYLOAD,
    SHAPE_RESPONSE,
    SHAPE_CHAINCODE_ACTION,
    SHAPE_RESULTS,
    SHAPE_NAMESPACE,
    SHAPE_PUBLIC_SET,
    SHAPE_READ,
    SHAPE_READS,
    SHAPE_RANGE,
    SHAPE_METADATA_WRITE,
    SHAPE_HASHED_SET,
    SHAPE_HASHED_METADATA_WRITE,
    SHAPE_COUNT
} wire_shape;

/* The last value of each field, by its number. */
typedef struct wire_message {
    span bytes[WIRE_FIELDS];
    uint64_t integer[WIRE_FIELDS];
    uint32_t count[WIRE_FIELDS]; /* How often it stands as bytes */
} wire_message;

bool sigmote_wire_varint(span *rest, uint64_t *value);
bool sigmote_wire_bytes(span *rest, span *value);

/* False if Go would refuse the message. */
bool sigmote_wire_read(wire_message *out, span data, wire_shape shape);

/* These two walk a message that has been read. `next` takes a repeated field's next value. */
bool sigmote_wire_next(span *rest, span *value, uint32_t number);
void sigmote_wire_merge(wire_message *out, span parent, uint32_t number);

static inline bool span_equals(span a, span b) {
    return a.size == b.size && (a.size == 0 || memcmp(a.data, b.data, a.size) == 0);
}

/* Returns where the copy ends. */
static inline uint8_t *span_copy(uint8_t *out, span from) {
    if (from.size > 0) {
        memcpy(out, from.data, from.size);
    }
    return out + from.size;
}

#endif
