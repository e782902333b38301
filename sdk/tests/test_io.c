#include "support/check.h"
#include <sigmote/io.h>

static void a_full_buffer_fails_and_stays_failed(void) {
    uint8_t buffer[4] = {0};
    sigmote_sink sink = sigmote_sink_buffer(buffer, sizeof buffer);
    sigmote_sink_text(&sink, "abc");
    sigmote_sink_text(&sink, "de");
    sigmote_sink_byte(&sink, 'f');
    CHECK_STATUS(sink.status, SIGMOTE_ERR_SPACE);
    CHECK(sink.size == 3);
    CHECK_BYTES(buffer, "abc", 4);
}

static void a_source_is_copied_whole_and_never_read_past_its_end(void) {
    uint8_t data[150];
    uint8_t copy[sizeof data];
    uint64_t seed = 1;
    random_fill(&seed, data, sizeof data);
    sigmote_source source = sigmote_source_buffer(data, sizeof data);
    sigmote_sink counter = {0};
    sigmote_sink sink = sigmote_sink_buffer(copy, sizeof copy);
    sigmote_sink_copy(&counter, &source);
    sigmote_sink_copy(&sink, &source);
    CHECK(counter.size == sizeof data);
    CHECK_BYTES(copy, data, sizeof data);
    CHECK_STATUS(sigmote_source_read(&source, copy, 149, 2), SIGMOTE_ERR_TRUNCATED);
    CHECK_STATUS(sigmote_source_read(&source, copy, SIZE_MAX, 2), SIGMOTE_ERR_TRUNCATED);
}

int main(void) {
    a_full_buffer_fails_and_stays_failed();
    a_source_is_copied_whole_and_never_read_past_its_end();
    return 0;
}
