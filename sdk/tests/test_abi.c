/* The API as a firmware uses it. tests/ethereum/ checks the encoding itself at breadth. */
#include "support/unhex.h"
#include <sigmote/abi.h>
#include <sigmote/keccak.h>

#define ZEROS "00000000000000000000000000000000000000000000000000000000"
#define WORD(low) ZEROS "0000" low

static uint8_t buffer[1024];

static sigmote_status encode_one(const char *types, sigmote_abi_value value) {
    sigmote_sink sink = sigmote_sink_buffer(buffer, sizeof buffer);
    sigmote_status status = sigmote_abi_encode(&sink, types, &value, 1);
    CHECK((status == SIGMOTE_OK) == (sink.size > 0));
    return status;
}

static void a_narrow_negative_number_is_sign_extended(void) {
    sigmote_sink sink = sigmote_sink_buffer(buffer, sizeof buffer);
    sigmote_abi_value arguments[] = {sigmote_abi_int(-185)};
    CHECK_OK(sigmote_abi_encode_call(&sink, "saveTemperature(int16)", arguments, 1));
    CHECK_HEX(buffer + 4, sink.size - 4,
              "ffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffff47");
    sigmote_abi_write_int(&sink, -185);
    CHECK_BYTES(buffer + 4, buffer + 36, 32);

    sigmote_abi_item call;
    int64_t back;
    uint64_t natural;
    CHECK_OK(sigmote_abi_decode_call(&call, "saveTemperature(int16)", buffer, 36));
    CHECK_OK(sigmote_abi_i64_at(&back, &call, 0));
    CHECK(back == -185);
    CHECK_STATUS(sigmote_abi_u64_at(&natural, &call, 0), SIGMOTE_ERR_RANGE);
    CHECK_STATUS(sigmote_abi_i64_at(&back, &call, 1), SIGMOTE_ERR_NOT_FOUND);
    CHECK_OK(sigmote_abi_decode(&call, "(uint256)", buffer + 4, 32));
    CHECK_STATUS(sigmote_abi_i64_at(&back, &call, 0), SIGMOTE_ERR_RANGE);
    CHECK_STATUS(sigmote_abi_decode_call(&call, "other(int16)", buffer, 36), SIGMOTE_ERR_NOT_FOUND);
}

static void a_value_that_does_not_fit_writes_nothing(void) {
    sigmote_abi_value two[] = {sigmote_abi_uint(1), sigmote_abi_uint(256)};
    CHECK_OK(encode_one("(int16)", sigmote_abi_int(-32768)));
    CHECK_OK(encode_one("(int72)", sigmote_abi_uint(UINT64_MAX)));
    CHECK_STATUS(encode_one("(int16)", sigmote_abi_int(-32769)), SIGMOTE_ERR_RANGE);
    CHECK_STATUS(encode_one("(int16)", sigmote_abi_int(32768)), SIGMOTE_ERR_RANGE);
    CHECK_STATUS(encode_one("(uint256)", sigmote_abi_int(-1)), SIGMOTE_ERR_RANGE);
    CHECK_STATUS(encode_one("(bool)", sigmote_abi_uint(2)), SIGMOTE_ERR_RANGE);
    CHECK_STATUS(encode_one("(bytes2)", sigmote_abi_string("abc")), SIGMOTE_ERR_RANGE);
    CHECK_STATUS(encode_one("(address)", sigmote_abi_string("abc")), SIGMOTE_ERR_RANGE);
    CHECK_STATUS(encode_one("(uint8[])", sigmote_abi_list(two, 2)), SIGMOTE_ERR_RANGE);
    CHECK_STATUS(encode_one("(uint16[3])", sigmote_abi_list(two, 2)), SIGMOTE_ERR_ARGUMENT);
    CHECK_STATUS(encode_one("(string)", sigmote_abi_uint(1)), SIGMOTE_ERR_ARGUMENT);
    CHECK_STATUS(encode_one("(string)", sigmote_abi_string("\xff")), SIGMOTE_ERR_MALFORMED);
    CHECK_STATUS(encode_one("(uint8,uint8)", two[0]), SIGMOTE_ERR_ARGUMENT);
    CHECK_STATUS(encode_one("uint8", two[0]), SIGMOTE_ERR_ARGUMENT);
}

static void only_canonical_signatures_get_a_selector(void) {
    static const char *const bad[] = {"f(uint)",    "f(uint8 a)", "f(uint8, bool)", "f",
                                      "(bool)",     "f(bool)[]",  "f(bool,)",       "f(())",
                                      "f(bool[0])", "f(bool"};
    CHECK_OK(sigmote_abi_selector(buffer, "transfer(address,uint256)"));
    CHECK_HEX(buffer, 4, "a9059cbb");
    for (size_t i = 0; i < sizeof bad / sizeof *bad; i++) {
        CHECK_STATUS(sigmote_abi_selector(buffer, bad[i]), SIGMOTE_ERR_ARGUMENT);
    }
}

static void bytes_stream_from_a_source_beside_an_array(void) {
    sigmote_source source = sigmote_source_buffer((const uint8_t *)"\xab\xcd\xef\x01", 4);
    sigmote_abi_value numbers[] = {sigmote_abi_uint(7), sigmote_abi_uint(9)};
    sigmote_abi_value values[] = {sigmote_abi_source(&source), sigmote_abi_list(numbers, 2)};
    sigmote_sink sink = sigmote_sink_buffer(buffer, sizeof buffer);
    CHECK_OK(sigmote_abi_encode(&sink, "(bytes,uint8[])", values, 2));
    CHECK_HEX(buffer, sink.size,
              WORD("0040") WORD("0080") WORD("0004") "abcdef01" ZEROS WORD("0002") WORD("0007")
                  WORD("0009"));

    sigmote_abi_item item;
    uint64_t number;
    CHECK_OK(sigmote_abi_decode(&item, "(bytes,uint8[])", buffer, sink.size));
    CHECK_OK(sigmote_abi_at(&item, &item, 1));
    CHECK_OK(sigmote_abi_u64_at(&number, &item, 1));
    CHECK(item.size == 2 && number == 9);
    for (size_t size = 0; size < sink.size; size++) {
        CHECK_STATUS(sigmote_abi_decode(&item, "(bytes,uint8[])", buffer, size),
                     SIGMOTE_ERR_TRUNCATED);
    }
}

static void an_event_mixes_topics_and_data(void) {
    const char *event = "Set(string,uint8,int8)";
    uint8_t topics[3 * 32];
    sigmote_abi_value name = sigmote_abi_string("door");
    sigmote_abi_value level = sigmote_abi_int(-3);
    sigmote_keccak256(topics, event, strlen(event));
    CHECK_OK(sigmote_abi_topic(topics + 32, "string", &name));
    CHECK_OK(sigmote_abi_topic(topics + 64, "int8", &level));
    unhex(buffer, WORD("0005"));

    sigmote_abi_item log;
    sigmote_abi_item hash;
    int64_t numbers[2];
    CHECK_OK(sigmote_abi_decode_event(&log, event, 5, topics, 3, buffer, 32));
    CHECK_OK(sigmote_abi_at(&hash, &log, 0));
    CHECK_OK(sigmote_abi_i64_at(&numbers[0], &log, 1));
    CHECK_OK(sigmote_abi_i64_at(&numbers[1], &log, 2));
    CHECK(hash.data == topics + 32 && hash.size == 32 && numbers[0] == 5 && numbers[1] == -3);
    CHECK_STATUS(sigmote_abi_decode_event(&log, event, 5, topics, 2, buffer, 32),
                 SIGMOTE_ERR_NOT_FOUND);
    CHECK_STATUS(sigmote_abi_decode_event(&log, event, 9, topics, 3, buffer, 32),
                 SIGMOTE_ERR_ARGUMENT);
}

static void reverts_are_explained(void) {
    sigmote_abi_revert revert;
    size_t size = unhex(buffer, "08c379a0" WORD("0020") WORD("0004") "6e6f7065" ZEROS);
    CHECK_OK(sigmote_abi_decode_revert(&revert, buffer, size));
    CHECK(revert.kind == SIGMOTE_ABI_REVERT_ERROR && revert.text_size == 4);
    CHECK_BYTES(revert.text, "nope", 4);
    CHECK_OK(sigmote_abi_decode_revert(&revert, buffer, unhex(buffer, "4e487b71" WORD("0012"))));
    CHECK(revert.kind == SIGMOTE_ABI_REVERT_PANIC && revert.panic_code == 0x12);
    CHECK_OK(sigmote_abi_decode_revert(&revert, buffer, unhex(buffer, "01020304")));
    CHECK(revert.kind == SIGMOTE_ABI_REVERT_CUSTOM);
    CHECK_OK(sigmote_abi_decode_revert(&revert, NULL, 0));
    CHECK(revert.kind == SIGMOTE_ABI_REVERT_EMPTY);
}

int main(void) {
    a_narrow_negative_number_is_sign_extended();
    a_value_that_does_not_fit_writes_nothing();
    only_canonical_signatures_get_a_selector();
    bytes_stream_from_a_source_beside_an_array();
    an_event_mixes_topics_and_data();
    reverts_are_explained();
}
