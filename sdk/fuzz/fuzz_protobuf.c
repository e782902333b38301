/* The two readers must agree, however the input is cut, and entering fields must stay in bounds. */
#include "base/bytes.h"
#include "support/check.h"
#include <sigmote/protobuf.h>

static uint64_t mix(uint64_t sum, uint64_t value) {
    return (sum ^ value) * 0x100000001b3U;
}

static uint64_t mix_bytes(uint64_t sum, const sigmote_pb_field *field) {
    for (size_t i = 0; i < field->size; i++) {
        sum = mix(sum, field->data[i]);
    }
    return sum;
}

/* A digest of all that was read, or 0 if the message is refused. */
static uint64_t read_whole(const uint8_t *data, size_t size) {
    sigmote_pb_input input = {data, size};
    sigmote_pb_field field;
    sigmote_status status;
    uint64_t sum = 1;
    while ((status = sigmote_pb_next(&input, &field)) == SIGMOTE_OK) {
        sum = mix_bytes(mix(mix(sum, field.number), field.value), &field);
    }
    return status == SIGMOTE_END ? sum : 0;
}

static uint64_t read_pieces(const uint8_t *data, size_t size, size_t piece, bool enter) {
    sigmote_pb_stream stream = {0};
    uint64_t sum = 1;
    for (size_t at = 0; at < size; at += piece) {
        sigmote_pb_input input = {data + at, min_size(piece, size - at)};
        sigmote_pb_event event;
        sigmote_status status;
        while ((status = sigmote_pb_stream_next(&stream, &event, &input)) == SIGMOTE_OK) {
            if (event.kind == SIGMOTE_PB_OPEN && enter && event.field.number % 2 == 1) {
                (void)sigmote_pb_stream_enter(&stream);
            }
            if (event.kind == SIGMOTE_PB_OPEN || event.kind == SIGMOTE_PB_INTEGER) {
                sum = mix(mix(sum, event.field.number), event.field.value);
            }
            sum = mix_bytes(sum, &event.field);
        }
        if (status != SIGMOTE_PENDING) {
            return 0;
        }
    }
    return sigmote_pb_stream_finish(&stream) == SIGMOTE_OK ? sum : 0;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    CHECK(read_whole(data, size) == read_pieces(data, size, 1 + size % 7, false));
    CHECK(read_pieces(data, size, 1, true) == read_pieces(data, size, size, true));
    return 0;
}
