/* The tokens must not depend on how the input is cut, and any text that is read can be written. */
#include "base/bytes.h"
#include "support/check.h"
#include <sigmote/json.h>
#include <sigmote/keccak.h>

static void log_token(sigmote_sink *log, const sigmote_json_token *token) {
    const uint8_t head[] = {(uint8_t)token->type, token->depth, token->first, token->last};
    int64_t number;
    CHECK(token->size <= SIGMOTE_JSON_PIECE + 3 && token->text[token->size] == '\0');
    sigmote_json_writer writer = {.sink = log};
    sigmote_sink_write(log, head, sizeof head);
    sigmote_json_sized_string(&writer, token->text, token->size);
    CHECK_OK(log->status);
    if (sigmote_json_to_i64(&number, token) == SIGMOTE_OK) {
        CHECK(number == strtoll(token->text, NULL, 10));
    }
}

static sigmote_status read_all(uint8_t digest[32], const uint8_t *data, size_t size, size_t step) {
    sigmote_json_reader reader = {0};
    sigmote_json_token token;
    sigmote_keccak_context keccak;
    sigmote_keccak256_init(&keccak);
    sigmote_sink log = sigmote_keccak256_sink(&keccak);
    for (size_t at = 0;;) {
        sigmote_status status = sigmote_json_next(&reader, &token);
        if (status == SIGMOTE_OK) {
            log_token(&log, &token);
        } else if (status != SIGMOTE_PENDING) {
            sigmote_keccak256_final(&keccak, digest);
            return status;
        } else if (at >= size) {
            sigmote_json_finish(&reader);
        } else {
            sigmote_json_feed(&reader, data + at, min_size(step, size - at));
            at += step;
        }
    }
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    uint8_t whole[32];
    uint8_t pieces[32];
    CHECK_STATUS(read_all(pieces, data, size, 1 + size % 5), read_all(whole, data, size, size));
    CHECK_BYTES(pieces, whole, sizeof whole);
    return 0;
}
