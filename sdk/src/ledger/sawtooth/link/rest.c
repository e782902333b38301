#include "base/bytes.h"
#include "codec/base64.h"
#include "codec/decimal.h"
#include "ledger/sawtooth/transaction.h"
#include <sigmote/sawtooth_rest.h>

enum { SUBMIT, STATUS, STATE };

/* The members that are read. A section is a member of the reply itself. */
enum { OTHER, DATA, LINK, ERROR, CODE, MESSAGE, VERDICT };
static const char *const members[] = {"", "data", "link", "error", "code", "message", "status"};
static const char *const verdicts[] = {"", "UNKNOWN", "PENDING", "INVALID", "COMMITTED"};

/* The API's own error codes. */
enum { NOT_ADMITTED = 30, QUEUE_FULL = 31, NO_STATE = 75 };

static uint8_t index_of(const sigmote_json_token *token, const char *const *names, uint8_t count) {
    for (uint8_t i = 1; i < count; i++) {
        if (sigmote_json_is(token, names[i])) {
            return i;
        }
    }
    return 0;
}

static void take_base64(sigmote_sawtooth_rest *rest, const sigmote_json_token *token) {
    for (size_t i = 0; i < token->size; i++) {
        /* Padding stands for the bits that a last, short group leaves over. */
        if (token->text[i] == '=' && (rest->bit_count == 2 || rest->bit_count == 4)) {
            rest->padded = true;
            rest->bit_count -= 2;
        } else if (rest->padded || !sigmote_base64_take(&rest->state, &rest->bits, &rest->bit_count,
                                                        token->text[i])) {
            sigmote_sink_fail(&rest->state, SIGMOTE_ERR_MALFORMED);
        }
    }
    rest->answered = token->last && rest->bit_count == 0;
}

static void take_string(sigmote_sawtooth_rest *rest, const sigmote_json_token *token) {
    if (rest->field == MESSAGE && token->first && rest->message[0] == '\0') {
        memcpy(rest->message, token->text, token->size + 1);
    } else if (rest->kind == SUBMIT) {
        rest->answered |= rest->section == LINK;
    } else if (rest->section == DATA && rest->kind == STATE && token->depth == 1) {
        take_base64(rest, token);
    } else if (rest->section == DATA && rest->kind == STATUS && rest->field == VERDICT &&
               token->depth == 3) {
        rest->verdict = index_of(token, verdicts, sizeof verdicts / sizeof *verdicts);
        rest->answered = rest->verdict != SIGMOTE_SAWTOOTH_NO_VERDICT;
    }
}

static void take_token(sigmote_sawtooth_rest *rest, const sigmote_json_token *token) {
    int64_t code;
    if (token->type == SIGMOTE_JSON_KEY) {
        rest->field = index_of(token, members, sizeof members / sizeof *members);
        rest->section = token->depth == 1 ? rest->field : rest->section;
    } else if (token->type == SIGMOTE_JSON_STRING) {
        take_string(rest, token);
    } else if (rest->section == ERROR && rest->field == CODE &&
               sigmote_json_to_i64(&code, token) == SIGMOTE_OK && code > 0 && code <= UINT16_MAX) {
        rest->error = (uint16_t)code;
    }
}

static sigmote_status drain(sigmote_sawtooth_rest *rest) {
    for (;;) {
        sigmote_json_token token;
        TRY(sigmote_json_next(&rest->reader, &token));
        take_token(rest, &token);
    }
}

/* A page that is no JSON is read to its end, since its HTTP code says more. */
static sigmote_status read_body(void *context, const uint8_t *data, size_t size) {
    sigmote_sawtooth_rest *rest = context;
    sigmote_json_feed(&rest->reader, data, size);
    (void)drain(rest);
    return SIGMOTE_OK;
}

static void write_body(void *context, sigmote_window *out) {
    sigmote_sawtooth_batch_show(out, ((const sigmote_sawtooth_rest *)context)->batch);
}

/* The path buffer is zeroed, and longer than any path. */
static sigmote_sink begin(sigmote_sawtooth_rest *rest, sigmote_http *http, uint8_t kind,
                          const char *path) {
    *rest = (sigmote_sawtooth_rest){.http = http, .kind = kind};
    sigmote_sink sink = sigmote_sink_buffer((uint8_t *)rest->path, sizeof rest->path - 1);
    sigmote_sink_text(&sink, path);
    return sink;
}

static sigmote_status start(sigmote_sawtooth_rest *rest) {
    bool posts = rest->kind == SUBMIT;
    sigmote_http_request request = {.path = rest->path,
                                    .content_type = posts ? "application/octet-stream" : NULL,
                                    .context = rest,
                                    .write_body = posts ? write_body : NULL,
                                    .read_body = read_body,
                                    .reply_limit = SIGMOTE_SAWTOOTH_REPLY_LIMIT};
    return sigmote_http_start(rest->http, &request);
}

sigmote_status sigmote_sawtooth_submit_start(sigmote_sawtooth_rest *rest, sigmote_http *http,
                                             const sigmote_sawtooth_batch *batch) {
    (void)begin(rest, http, SUBMIT, "/batches");
    rest->batch = batch;
    return batch->id[0] != '\0' ? start(rest) : SIGMOTE_ERR_ARGUMENT;
}

sigmote_status sigmote_sawtooth_status_start(sigmote_sawtooth_rest *rest, sigmote_http *http,
                                             const char *batch_id, uint16_t wait_s) {
    sigmote_sink path = begin(rest, http, STATUS, "/batch_statuses?id=");
    if (!sigmote_sawtooth_is_hex(batch_id, ID_DIGITS, ID_DIGITS)) {
        return SIGMOTE_ERR_ARGUMENT;
    }
    sigmote_sink_text(&path, batch_id);
    if (wait_s > 0) {
        sigmote_sink_text(&path, "&wait=");
        sigmote_decimal_write(&path, wait_s);
    }
    return start(rest);
}

sigmote_status sigmote_sawtooth_state_start(sigmote_sawtooth_rest *rest, uint8_t *out,
                                            size_t capacity, sigmote_http *http,
                                            const char *address) {
    sigmote_sink path = begin(rest, http, STATE, "/state/");
    if (!sigmote_sawtooth_is_hex(address, ADDRESS_DIGITS, ADDRESS_DIGITS)) {
        return SIGMOTE_ERR_ARGUMENT;
    }
    sigmote_sink_text(&path, address);
    rest->state = sigmote_sink_buffer(out, capacity);
    return start(rest);
}

sigmote_status sigmote_sawtooth_poll(sigmote_sawtooth_rest *rest) {
    TRY(sigmote_http_poll(rest->http));
    sigmote_json_finish(&rest->reader);
    bool whole = drain(rest) == SIGMOTE_END;
    switch (whole ? rest->error : 0) {
    case NOT_ADMITTED:
        return SIGMOTE_ERR_NOT_PERMITTED;
    case QUEUE_FULL:
        return SIGMOTE_ERR_POOL_FULL;
    case NO_STATE:
        return SIGMOTE_ERR_NOT_FOUND;
    default:
        TRY(sigmote_http_code_status(rest->http->reply.code));
        return whole && rest->answered ? rest->state.status : SIGMOTE_ERR_MALFORMED;
    }
}
