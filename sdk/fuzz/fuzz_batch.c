/* Whatever decodes as a batch gives the same rows after being written and read again. */
#include "support/check.h"
#include <sigmote/batch.h>

static void check_same(const sigmote_row *a, const sigmote_row *b, size_t channels) {
    CHECK(a->has_time == b->has_time && a->time_ns == b->time_ns);
    CHECK(a->attachment_size == b->attachment_size);
    CHECK(a->attachment_size == 0 || memcmp(a->attachment, b->attachment, a->attachment_size) == 0);
    for (size_t i = 0; i < channels; i++) {
        CHECK(a->values[i].empty == b->values[i].empty);
        CHECK(a->values[i].mantissa == b->values[i].mantissa);
        CHECK(a->values[i].exponent == b->values[i].exponent);
    }
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    sigmote_value values[3][SIGMOTE_MAX_CHANNELS];
    sigmote_batch_reader batch;
    if (sigmote_batch_open(&batch, values[0], SIGMOTE_MAX_CHANNELS, data, size) != SIGMOTE_OK) {
        return 0;
    }
    sigmote_row_coder writer;
    sigmote_row_coder reader;
    sigmote_row_coder_init(&writer, values[1], batch.coder.channels);
    sigmote_row_coder_init(&reader, values[2], batch.coder.channels);
    sigmote_row row;
    while (sigmote_batch_next(&batch, &row) == SIGMOTE_OK) {
        uint8_t bytes[4096];
        uint8_t attachment[SIGMOTE_MAX_ATTACHMENT];
        sigmote_sink sink = sigmote_sink_buffer(bytes, sizeof bytes);
        sigmote_row_write(&writer, &sink, &row);
        CHECK_OK(sink.status);
        sigmote_source source = sigmote_source_buffer(bytes, sink.size);
        sigmote_row again;
        size_t offset = 0;
        CHECK_OK(sigmote_row_read(&reader, &again, attachment, &offset, &source));
        CHECK(offset == sink.size);
        check_same(&row, &again, batch.coder.channels);
    }
    return 0;
}
