#include "support/check.h"
#include <inttypes.h>
#include <sigmote/json.h>

/* Reads `text`, `step` bytes at a time, and logs each token as depth, type and text. */
static sigmote_status trace(char log[512], const char *text, size_t step) {
    sigmote_json_reader reader = {0};
    sigmote_json_token token;
    size_t left = strlen(text);
    int at = 0;
    for (;;) {
        sigmote_status status = sigmote_json_next(&reader, &token);
        if (status == SIGMOTE_OK) {
            at += snprintf(log + at, 512 - (size_t)at, "%d%c%s%s", token.depth,
                           " {}[]ksn!!!"[token.type], token.text, token.last ? " " : "+");
        } else if (status != SIGMOTE_PENDING) {
            CHECK_STATUS(sigmote_json_next(&reader, &token), status);
            return status;
        } else if (left == 0) {
            sigmote_json_finish(&reader);
        } else {
            size_t size = step < left ? step : left;
            sigmote_json_feed(&reader, text, size);
            text += size;
            left -= size;
        }
    }
}

static void expect(const char *text, sigmote_status status, const char *want) {
    for (size_t step = 1; step <= strlen(text) + 1; step++) {
        char log[512] = "";
        CHECK_STATUS(trace(log, text, step), status);
        CHECK(want == NULL || strcmp(log, want) == 0);
    }
}

#define TWENTY "0123456789abcdefghij"
#define EIGHTY TWENTY TWENTY TWENTY TWENTY

static void tokens_do_not_depend_on_the_split(void) {
    expect(" {\"a\" : [1,-0.5e+3,true,false],\"b\":null,\"\":{}}\r\n", SIGMOTE_END,
           "0{ 1ka 1[ 2n1 2n-0.5e+3 2!true 2!false 1] 1kb 1!null 1k 1{ 1} 0} ");
    expect("12", SIGMOTE_END, "0n12 ");
    expect("\"\\n\\/\\u00e9\\ud83d\\ude00€\"", SIGMOTE_END, "0s\n/é😀€ ");
    expect("\"" EIGHTY "\"", SIGMOTE_END, "0s" EIGHTY " ");
    expect("\"" EIGHTY "z\"", SIGMOTE_END, "0s" EIGHTY "+0sz ");
}

static void only_json_is_accepted(void) {
    static const char *const bad[] = {"[1,]",
                                      "{\"a\":1,}",
                                      "{\"a\" 1}",
                                      "{1:1}",
                                      "[}",
                                      "{]",
                                      "]",
                                      "1,2",
                                      "[] []",
                                      "01",
                                      "1.e3",
                                      "+1",
                                      "[-]",
                                      ".5",
                                      "NaN",
                                      "nul ",
                                      "'a'",
                                      "\"\n\"",
                                      "\"\\x\"",
                                      "\"\\u0x12\"",
                                      "\"\\ud83d\"",
                                      "\"\\ude00\"",
                                      "\"\\ud83d\\n\"",
                                      "\"\xc0\x80\"",
                                      "\"\xed\xa0\x80\"",
                                      "\"\xe2\x82\"",
                                      "<html>"};
    static const char *const cut[] = {"", " ", "[", "[1", "{\"a\"", "\"a", "-", "1e", "tru"};
    for (size_t i = 0; i < sizeof bad / sizeof *bad; i++) {
        expect(bad[i], SIGMOTE_ERR_MALFORMED, NULL);
    }
    for (size_t i = 0; i < sizeof cut / sizeof *cut; i++) {
        expect(cut[i], SIGMOTE_ERR_TRUNCATED, NULL);
    }
    char deep[SIGMOTE_JSON_MAX_DEPTH + 2] = "";
    memset(deep, '[', sizeof deep - 1);
    expect(deep, SIGMOTE_ERR_LIMIT, NULL);
    expect(deep + 1, SIGMOTE_ERR_TRUNCATED, NULL);
}

static sigmote_status to_i64(int64_t *out, const char *text) {
    sigmote_json_token token = {SIGMOTE_JSON_NUMBER, text, strlen(text), 0, true, true};
    return sigmote_json_to_i64(out, &token);
}

static void integers_go_both_ways(void) {
    uint64_t seed = 1;
    int64_t back;
    for (int i = 0; i < 1000; i++) {
        int64_t value = i == 0 ? INT64_MIN : (int64_t)(random_u64(&seed) >> (i % 64));
        char got[24] = "";
        char want[24];
        sigmote_sink sink = sigmote_sink_buffer((uint8_t *)got, sizeof got);
        sigmote_json_i64(&(sigmote_json_writer){.sink = &sink}, value);
        CHECK(snprintf(want, sizeof want, "%" PRId64, value) > 0 && strcmp(got, want) == 0);
        CHECK_OK(to_i64(&back, got));
        CHECK(back == value);
    }
    CHECK_STATUS(to_i64(&back, "9223372036854775808"), SIGMOTE_ERR_RANGE);
    CHECK_STATUS(to_i64(&back, "18446744073709551617"), SIGMOTE_ERR_RANGE);
    CHECK_STATUS(to_i64(&back, "1.0"), SIGMOTE_ERR_MALFORMED);
}

static void the_writer_places_commas_and_escapes_text(void) {
    char text[128] = "";
    sigmote_sink sink = sigmote_sink_buffer((uint8_t *)text, sizeof text);
    sigmote_json_writer json = {.sink = &sink};
    sigmote_source data = sigmote_source_buffer((const uint8_t *)"\x01\xfe", 2);
    sigmote_json_begin_object(&json);
    sigmote_json_key(&json, "a\"");
    sigmote_json_begin_array(&json);
    sigmote_json_u64(&json, UINT64_MAX);
    sigmote_json_string(&json, "é\\\n");
    sigmote_json_hex(&json, &data);
    sigmote_json_null(&json);
    sigmote_json_end_array(&json);
    sigmote_json_key(&json, "b");
    sigmote_json_bool(&json, true);
    sigmote_json_end_object(&json);
    CHECK(strcmp(text, "{\"a\\\"\":[18446744073709551615,\"é\\\\\\u000a\",\"0x01fe\",null],"
                       "\"b\":true}") == 0);
    sigmote_json_string(&json, "\xff");
    CHECK_STATUS(sink.status, SIGMOTE_ERR_MALFORMED);
}

int main(void) {
    tokens_do_not_depend_on_the_split();
    only_json_is_accepted();
    integers_go_both_ways();
    the_writer_places_commas_and_escapes_text();
}
