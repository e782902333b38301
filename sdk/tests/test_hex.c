#include "support/check.h"
#include <ctype.h>
#include <sigmote/hex.h>

static void every_byte_is_written_as_printf_does(void) {
    for (int value = 0; value < 256; value++) {
        uint8_t byte = (uint8_t)value;
        char got[2];
        char want[3];
        sigmote_hex_encode(got, &byte, 1);
        CHECK(snprintf(want, sizeof want, "%02x", value) == 2);
        CHECK_BYTES(got, want, 2);
    }
}

static void every_character_is_read_as_strtol_does(void) {
    for (int c = 0; c < 256; c++) {
        const char text[] = {'7', (char)c, '\0'};
        uint8_t byte = 0xff;
        sigmote_status status = sigmote_hex_decode(&byte, 1, text, 2);
        CHECK_STATUS(status, isxdigit(c) ? SIGMOTE_OK : SIGMOTE_ERR_MALFORMED);
        CHECK(byte == (isxdigit(c) ? strtol(text, NULL, 16) : 0));
    }
}

static void the_length_must_be_exact(void) {
    uint8_t out[2];
    CHECK_OK(sigmote_hex_decode(out, 2, "0xaBcD", 6));
    CHECK_BYTES(out, "\xab\xcd", 2);
    CHECK_STATUS(sigmote_hex_decode(out, 2, "0xab", 4), SIGMOTE_ERR_MALFORMED);
    CHECK_STATUS(sigmote_hex_decode(out, 2, "abc", 3), SIGMOTE_ERR_MALFORMED);
    CHECK_STATUS(sigmote_hex_decode(out, 2, "00abcd", 6), SIGMOTE_ERR_MALFORMED);
}

static void numbers_go_both_ways(void) {
    uint64_t value;
    CHECK_OK(sigmote_hex_u64(&value, "0x539", 5));
    CHECK(value == 1337);
    CHECK_OK(sigmote_hex_u64(&value, "00ffffffffffffffff", 18));
    CHECK(value == UINT64_MAX);
    CHECK_STATUS(sigmote_hex_u64(&value, "1ffffffffffffffff", 17), SIGMOTE_ERR_RANGE);
    CHECK(value == 0);
    CHECK_STATUS(sigmote_hex_u64(&value, "0x", 2), SIGMOTE_ERR_MALFORMED);
    CHECK_STATUS(sigmote_hex_u64(&value, "0x-1", 4), SIGMOTE_ERR_MALFORMED);

    uint8_t text[8];
    sigmote_sink sink = sigmote_sink_buffer(text, sizeof text);
    sigmote_hex_write_number(&sink, (const uint8_t *)"\0\x05\x39", 3);
    sigmote_hex_write_number(&sink, (const uint8_t *)"\0\0", 2);
    sigmote_hex_write_number(&sink, (const uint8_t *)"\x10\0", 2);
    CHECK(sink.size == 8);
    CHECK_BYTES(text, "53901000", 8);
}

static void the_adapter_fails_with_its_target(void) {
    uint8_t data[100];
    uint8_t back[sizeof data];
    uint8_t text[2 * sizeof data + 1];
    uint64_t seed = 1;
    random_fill(&seed, data, sizeof data);
    sigmote_sink target = sigmote_sink_buffer(text, sizeof text);
    sigmote_sink digits = sigmote_hex_sink(&target);
    sigmote_sink_write(&digits, data, sizeof data);
    CHECK_OK(sigmote_hex_decode(back, sizeof back, (const char *)text, target.size));
    CHECK_BYTES(back, data, sizeof data);
    sigmote_sink_byte(&digits, 0);
    CHECK_STATUS(digits.status, SIGMOTE_ERR_SPACE);
}

int main(void) {
    every_byte_is_written_as_printf_does();
    every_character_is_read_as_strtol_does();
    the_length_must_be_exact();
    numbers_go_both_ways();
    the_adapter_fails_with_its_target();
}
