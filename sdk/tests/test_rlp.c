#include "support/unhex.h"
#include <sigmote/rlp.h>

static void lengths_change_form_at_the_boundaries(void) {
    static const struct {
        size_t size;
        const char *header;
    } cases[] = {{0, "80"},     {1, ""},         {55, "b7"},        {56, "b838"},
                 {255, "b8ff"}, {256, "b90100"}, {65535, "b9ffff"}, {65536, "ba010000"}};
    static uint8_t content[65536];
    static uint8_t encoded[sizeof content + 4];
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        sigmote_source source = sigmote_source_buffer(content, cases[i].size);
        sigmote_sink counter = {0};
        sigmote_sink sink = sigmote_sink_buffer(encoded, sizeof encoded);
        sigmote_rlp_write_source(&counter, &source);
        sigmote_rlp_write_source(&sink, &source);
        CHECK(counter.size == sink.size);
        CHECK_HEX(encoded, sink.size - cases[i].size, cases[i].header);

        sigmote_rlp_item item;
        CHECK_OK(sigmote_rlp_open(&item, encoded, sink.size));
        CHECK(item.size == cases[i].size && !item.is_list);
        CHECK_STATUS(sigmote_rlp_open(&item, encoded, sink.size - 1), SIGMOTE_ERR_TRUNCATED);
    }
}

static void numbers_go_both_ways(void) {
    static const uint64_t numbers[] = {0, 127, 128, 1024, UINT64_MAX};
    uint8_t encoded[32];
    sigmote_sink sink = sigmote_sink_buffer(encoded, sizeof encoded);
    sigmote_rlp_write_list(&sink, 16);
    for (size_t i = 0; i < 5; i++) {
        sigmote_rlp_write_u64(&sink, numbers[i]);
    }
    CHECK_HEX(encoded, sink.size, "d0807f818082040088ffffffffffffffff");

    sigmote_rlp_item list;
    sigmote_rlp_item item;
    uint64_t number;
    CHECK_OK(sigmote_rlp_open(&list, encoded, sink.size));
    for (size_t i = 0; i < 5; i++) {
        CHECK_OK(sigmote_rlp_next_u64(&list, &number));
        CHECK(number == numbers[i]);
    }
    CHECK_STATUS(sigmote_rlp_next(&list, &item), SIGMOTE_END);
    CHECK_STATUS(sigmote_rlp_next_u64(&list, &number), SIGMOTE_ERR_MALFORMED);
}

static sigmote_status read_number(const char *digits) {
    uint8_t data[16];
    uint64_t number;
    sigmote_rlp_item list = {data, unhex(data, digits), true};
    return sigmote_rlp_next_u64(&list, &number);
}

static void only_the_canonical_form_is_read(void) {
    CHECK_STATUS(read_number("00"), SIGMOTE_ERR_MALFORMED);
    CHECK_STATUS(read_number("817f"), SIGMOTE_ERR_MALFORMED);
    CHECK_STATUS(read_number("820080"), SIGMOTE_ERR_MALFORMED);
    CHECK_STATUS(read_number("b80180"), SIGMOTE_ERR_MALFORMED);
    CHECK_STATUS(read_number("b90038"), SIGMOTE_ERR_MALFORMED);
    CHECK_STATUS(read_number("c0"), SIGMOTE_ERR_MALFORMED);
    CHECK_STATUS(read_number("bfffffffffffffffff"), SIGMOTE_ERR_TRUNCATED);
    CHECK_STATUS(read_number("89010000000000000000"), SIGMOTE_ERR_RANGE);
}

int main(void) {
    lengths_change_form_at_the_boundaries();
    numbers_go_both_ways();
    only_the_canonical_form_is_read();
}
