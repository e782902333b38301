#include "base/bytes.h"
#include "codec/decimal.h"
#include "net/text.h"
#include <sigmote/jsonrpc.h>

enum { BODY_EMPTY, BODY_JSON, BODY_PAGE };
enum { OTHER, ID, RESULT, ERROR, CODE, MESSAGE, DATA };

static void write_body(void *context, sigmote_window *window) {
    const sigmote_jsonrpc *rpc = context;
    sigmote_sink *out = &window->sink;
    bool batch = rpc->count > 1;
    for (unsigned index = 0; index < rpc->count; index++) {
        if (batch) {
            sigmote_sink_byte(out, index == 0 ? '[' : ',');
        }
        sigmote_sink_text(out, "{\"jsonrpc\":\"2.0\",\"id\":");
        sigmote_decimal_write(out, index + 1);
        sigmote_sink_text(out, ",\"method\":\"");
        sigmote_sink_text(out, rpc->handler->method(rpc->context, index));
        sigmote_sink_text(out, "\",\"params\":[");
        rpc->handler->write_params(rpc->context, window, index);
        sigmote_sink_text(out, "]}");
    }
    if (batch) {
        sigmote_sink_byte(out, ']');
    }
}

/* A server's words end up in logs and on terminals, so they become one line of plain ASCII. */
static void add_to_message(sigmote_jsonrpc *rpc, uint8_t byte) {
    bool blank = byte <= ' ';
    bool needless = blank && (rpc->message_size == 0 || rpc->message[rpc->message_size - 1] == ' ');
    if (!needless && rpc->message_size < sizeof rpc->message - 1) {
        rpc->message[rpc->message_size++] = (char)(blank ? ' ' : byte > '~' ? '?' : byte);
        rpc->message[rpc->message_size] = '\0';
    }
}

static void add_text(sigmote_jsonrpc *rpc, const char *text, size_t size) {
    for (size_t i = 0; i < size; i++) {
        add_to_message(rpc, (uint8_t)text[i]);
    }
}

static void begin_page(sigmote_jsonrpc *rpc) {
    uint8_t text[sizeof "HTTP 999 "];
    sigmote_sink sink = sigmote_sink_buffer(text, sizeof text);
    sigmote_sink_text(&sink, "HTTP ");
    sigmote_decimal_write(&sink, rpc->http->reply.code);
    sigmote_sink_byte(&sink, ' ');
    add_text(rpc, (const char *)text, sink.size);
}

/* Keeps a page's first words without their tags, and does not pay for the rest. */
static sigmote_status read_page(sigmote_jsonrpc *rpc, const uint8_t *data, size_t size) {
    for (size_t i = 0; i < size; i++) {
        rpc->in_tag |= data[i] == '<';
        add_to_message(rpc, rpc->in_tag ? ' ' : data[i]);
        rpc->in_tag &= data[i] != '>';
    }
    return rpc->message_size < sizeof rpc->message - 1 ? SIGMOTE_OK : SIGMOTE_ERR_HTTP;
}

static void pass_on(sigmote_jsonrpc *rpc, sigmote_jsonrpc_part part, sigmote_json_token *token,
                    uint8_t levels) {
    token->depth = (uint8_t)(token->depth - rpc->answer_depth - levels);
    if (part == SIGMOTE_JSONRPC_ERROR_MESSAGE && token->first && !rpc->message_kept) {
        rpc->message[rpc->message_size = 0] = '\0';
        add_text(rpc, token->text, token->size);
    }
    rpc->handler->token(rpc->context, part, token);
}

static uint8_t field_named(const sigmote_json_token *key, uint8_t first, uint8_t last) {
    static const char names[][8] = {"", "id", "result", "error", "code", "message", "data"};
    for (uint8_t field = first; field <= last; field++) {
        if (sigmote_json_is(key, names[field])) {
            return field;
        }
    }
    return OTHER;
}

static void read_error(sigmote_jsonrpc *rpc, sigmote_json_token *token) {
    int level = token->depth - rpc->answer_depth;
    if (level == 1) {
        rpc->has_error |= token->type != SIGMOTE_JSON_NULL;
        rpc->error_field = OTHER;
        /* Some gateways give a bare string. */
        if (token->type == SIGMOTE_JSON_STRING) {
            pass_on(rpc, SIGMOTE_JSONRPC_ERROR_MESSAGE, token, 1);
        }
    } else if (level == 2 && token->type == SIGMOTE_JSON_KEY) {
        rpc->error_field = field_named(token, CODE, DATA);
    } else if (rpc->error_field == DATA) {
        pass_on(rpc, SIGMOTE_JSONRPC_ERROR_DATA, token, 2);
    } else if (rpc->error_field == CODE && token->type == SIGMOTE_JSON_NUMBER) {
        pass_on(rpc, SIGMOTE_JSONRPC_ERROR_CODE, token, 2);
    } else if (rpc->error_field == MESSAGE && token->type == SIGMOTE_JSON_STRING) {
        pass_on(rpc, SIGMOTE_JSONRPC_ERROR_MESSAGE, token, 2);
    }
}

static sigmote_status read_id(sigmote_jsonrpc *rpc, const sigmote_json_token *token) {
    int64_t id;
    if (token->type == SIGMOTE_JSON_NULL) {
        return SIGMOTE_OK;
    }
    if (sigmote_json_to_i64(&id, token) != SIGMOTE_OK || id < 1 || id > rpc->count) {
        return SIGMOTE_ERR_MALFORMED;
    }
    rpc->index = (uint8_t)(id - 1);
    return SIGMOTE_OK;
}

static sigmote_status end_answer(sigmote_jsonrpc *rpc) {
    if (rpc->has_error && rpc->count == 1) {
        rpc->index = 0;
    }
    uint32_t bit = rpc->index == SIGMOTE_JSONRPC_NO_CALL ? 0 : (uint32_t)1 << rpc->index;
    bool awaited = (rpc->unanswered & bit) != 0;
    if (rpc->has_error ? bit != 0 && !awaited : !rpc->has_result || !awaited) {
        return SIGMOTE_ERR_MALFORMED;
    }
    rpc->unanswered &= ~bit;
    rpc->message_kept |= rpc->handler->answered(rpc->context, rpc->index, rpc->has_error);
    return SIGMOTE_OK;
}

static sigmote_status read_token(sigmote_jsonrpc *rpc, sigmote_json_token *token) {
    if (token->depth == 0 &&
        (token->type == SIGMOTE_JSON_ARRAY || token->type == SIGMOTE_JSON_ARRAY_END)) {
        rpc->answer_depth = 1;
    } else if (token->depth == rpc->answer_depth) {
        if (token->type != SIGMOTE_JSON_OBJECT) {
            return token->type == SIGMOTE_JSON_OBJECT_END ? end_answer(rpc) : SIGMOTE_ERR_MALFORMED;
        }
        rpc->index = SIGMOTE_JSONRPC_NO_CALL;
        rpc->has_result = rpc->has_error = false;
    } else if (token->depth == rpc->answer_depth + 1 && token->type == SIGMOTE_JSON_KEY) {
        rpc->field = field_named(token, ID, ERROR);
    } else if (rpc->field == ID) {
        return read_id(rpc, token);
    } else if (rpc->field == ERROR) {
        read_error(rpc, token);
    } else if (rpc->field == RESULT && !rpc->has_error) {
        rpc->has_result = true;
        pass_on(rpc, SIGMOTE_JSONRPC_RESULT, token, 1);
    }
    return SIGMOTE_OK;
}

static sigmote_status read_tokens(sigmote_jsonrpc *rpc) {
    sigmote_json_token token;
    sigmote_status status;
    while ((status = sigmote_json_next(&rpc->reader, &token)) == SIGMOTE_OK) {
        TRY(read_token(rpc, &token));
    }
    return status == SIGMOTE_PENDING || status == SIGMOTE_END ? SIGMOTE_OK : status;
}

static sigmote_status read_body(void *context, const uint8_t *data, size_t size) {
    sigmote_jsonrpc *rpc = context;
    for (; rpc->body == BODY_EMPTY && size > 0 && *data <= ' '; size--) {
        data++;
    }
    if (rpc->body == BODY_EMPTY && size > 0) {
        rpc->body = *data == '{' || *data == '[' ? BODY_JSON : BODY_PAGE;
        if (rpc->body == BODY_PAGE) {
            begin_page(rpc);
        }
    }
    if (rpc->body == BODY_PAGE) {
        return read_page(rpc, data, size);
    }
    sigmote_json_feed(&rpc->reader, data, size);
    return read_tokens(rpc);
}

sigmote_status sigmote_jsonrpc_start(sigmote_jsonrpc *rpc, sigmote_http *http,
                                     const sigmote_jsonrpc_handler *handler, void *context,
                                     size_t count) {
    *rpc = (sigmote_jsonrpc){.http = http, .handler = handler, .context = context};
    if (count == 0 || count > SIGMOTE_JSONRPC_BATCH_MAX) {
        return SIGMOTE_ERR_ARGUMENT;
    }
    rpc->count = (uint8_t)count;
    rpc->unanswered = UINT32_MAX >> (32 - count);
    return sigmote_http_start(http, &(sigmote_http_request){.content_type = "application/json",
                                                            .context = rpc,
                                                            .write_body = write_body,
                                                            .read_body = read_body});
}

static sigmote_status end_body(sigmote_jsonrpc *rpc) {
    if (rpc->body != BODY_JSON) {
        return SIGMOTE_ERR_HTTP;
    }
    sigmote_json_finish(&rpc->reader);
    TRY(read_tokens(rpc));
    return rpc->unanswered == 0 ? SIGMOTE_OK : SIGMOTE_ERR_TRUNCATED;
}

sigmote_status sigmote_jsonrpc_poll(sigmote_jsonrpc *rpc) {
    sigmote_status status = sigmote_http_poll(rpc->http);
    if (status == SIGMOTE_OK) {
        status = end_body(rpc);
    }
    uint16_t code = rpc->http->reply.code;
    if (status == SIGMOTE_PENDING || code == 0) {
        return status;
    }
    /* Besu has sent ordinary refusals with code 400, so whole answers outrank a code that says
     * nothing more. */
    sigmote_status by_code = sigmote_http_code_status(code);
    if (by_code != SIGMOTE_OK && (by_code != SIGMOTE_ERR_HTTP || status != SIGMOTE_OK)) {
        status = by_code;
    }
    if (rpc->message_size == 0 && (by_code != SIGMOTE_OK || status == SIGMOTE_ERR_HTTP)) {
        begin_page(rpc);
    }
    if (rpc->message_size > 0 && rpc->message[rpc->message_size - 1] == ' ') {
        rpc->message[--rpc->message_size] = '\0';
    }
    /* That a batch is too large says nothing against any call in it. */
    return status == SIGMOTE_ERR_OVERSIZED && rpc->count > 1 ? SIGMOTE_ERR_LIMIT : status;
}
