/* Uses the header that test_header.py makes. Usage: typed_calls REPLY TOPICS LOG REVERT, in hex. */
#include "every.h"
#include <sigmote/hex.h>
#include <stdio.h>
#include <stdlib.h>

#define CHECK(condition) ((condition) ? (void)0 : (void)(puts(#condition), exit(1)))

static uint8_t out[4096], in[4096];
static sigmote_sink sink;

static void show(sigmote_status status) {
    CHECK(status == SIGMOTE_OK);
    for (size_t i = 0; i < sink.size; i++) {
        printf("%02x", out[i]);
    }
    puts("");
    sink = sigmote_sink_buffer(out, sizeof out);
}

static size_t load(uint8_t *bytes, const char *hex) {
    CHECK(sigmote_hex_decode(bytes, strlen(hex) / 2, hex, strlen(hex)) == SIGMOTE_OK);
    return strlen(hex) / 2;
}

int main(int argc, char **argv) {
    CHECK(argc == 5);
    sink = sigmote_sink_buffer(out, sizeof out);
    show(every_ping(&sink));
    show(every_ping_uint24(&sink, 0xffffff));
    CHECK(every_ping_uint24(&sink, 0x1000000) == SIGMOTE_ERR_RANGE && sink.size == 0);
    sink = sigmote_sink_buffer(out, sizeof out);
    show(every_constructor(&sink, "née"));

    /* Each value of the reply goes back into a call, so that both directions are compared. */
    every_echo_result r;
    size_t size = load(in, argv[1]);
    CHECK(every_echo_decode(&r, in, size - 32) == SIGMOTE_ERR_TRUNCATED && r.small == 0);
    CHECK(every_echo_decode(&r, in, size) == SIGMOTE_OK);
    every_Sample samples[3];
    sigmote_abi_text notes[3][3];
    uint8_t owners[3][20];
    for (size_t i = 0; i < r.samples.count; i++) {
        CHECK(every_Sample_list_at(&samples[i], &r.samples, i) == SIGMOTE_OK);
        for (size_t j = 0; j < samples[i].notes.count; j++) {
            CHECK(every_string_list_at(&notes[i][j], &samples[i].notes, j) == SIGMOTE_OK);
        }
    }
    CHECK(r.samples.count == 3 && samples[0].notes.count > 0);
    CHECK(every_echo(&sink, 0, &r.wide, false, r.default_, NULL, 0, &r.grid, samples, 1, NULL, 0) ==
          SIGMOTE_ERR_ARGUMENT);
    sink = sigmote_sink_buffer(out, sizeof out);
    for (size_t i = 0; i < 3; i++) {
        samples[i].notes.items = notes[i];
        CHECK(every_address_list_at(owners[i], &r.owners, i) ==
              (i < 2 ? SIGMOTE_OK : SIGMOTE_ERR_NOT_FOUND));
    }
    show(every_echo(&sink, r.small, &r.wide, r.value, r.default_, r.sink.data, r.sink.size, &r.grid,
                    samples, 3, owners[0], r.owners.count));

    sigmote_eth_log log = {.data = in, .size = load(in, argv[3])};
    log.topic_count = load(log.topics, argv[2]) / 32;
    every_Seen_event seen;
    CHECK(every_Tick_event_decode(&log) == SIGMOTE_ERR_NOT_FOUND);
    CHECK(every_Seen_event_decode(&seen, &log) == SIGMOTE_OK);
    CHECK(memcmp(seen.tag, log.topics + 32, 32) == 0);
    printf("%d %.*s\n", seen.level, (int)seen.note.size, seen.note.data);

    every_Cold_error cold;
    CHECK(every_Cold_error_decode(&cold, in, 4) == SIGMOTE_ERR_NOT_FOUND);
    size = load(in, argv[4]);
    CHECK(every_Cold_error_decode(&cold, in, size) == SIGMOTE_OK);
    printf("%lld\n", (long long)cold.level);
}
