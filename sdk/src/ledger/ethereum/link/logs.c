/* A log's address may follow its data, so each log is read whole and only then kept or dropped. */
#include "base/bytes.h"
#include "net/text.h"
#include <sigmote/eth_logs.h>
#include <sigmote/eth_rpc.h>
#include <sigmote/hex.h>

enum { ADDRESS = 1, TOPICS = 2, DATA = 4, ALL_FIELDS = 7 };
/* Depths within the receipt. */
enum { RECEIPT_FIELD = 1, LOG = 2, LOG_FIELD = 3, TOPIC = 4 };

static const char *method(void *context, unsigned index) {
    (void)context;
    (void)index;
    return "eth_getTransactionReceipt";
}

static void write_params(void *context, sigmote_window *out, unsigned index) {
    const sigmote_eth_logs *reader = context;
    (void)index;
    sigmote_sink_text(&out->sink, "\"0x");
    sigmote_hex_write(&out->sink, reader->hash, sizeof reader->hash);
    sigmote_sink_byte(&out->sink, '"');
}

static bool read_fixed(uint8_t *out, size_t size, const sigmote_json_token *token) {
    return token->type == SIGMOTE_JSON_STRING && token->first && token->last &&
           sigmote_hex_decode(out, size, token->text, token->size) == SIGMOTE_OK;
}

static bool read_data(sigmote_eth_logs *reader, const sigmote_json_token *token) {
    if (token->type != SIGMOTE_JSON_STRING ||
        (token->first && sigmote_text_after(token->text, "0x") == NULL)) {
        return false;
    }
    for (size_t i = token->first ? 2 : 0; i < token->size; i++, reader->digits++) {
        uint32_t digit = digit_value(token->text[i]);
        size_t at = reader->used + reader->digits / 2;
        if (digit >= 16) {
            return false;
        }
        if (at < reader->data_capacity) {
            uint8_t *byte = &reader->data[at];
            *byte = (uint8_t)(reader->digits % 2 == 0 ? digit << 4 : *byte | digit);
        }
    }
    return true;
}

static bool read_field(sigmote_eth_logs *reader, const sigmote_json_token *token) {
    sigmote_eth_log *log = &reader->current;
    uint8_t address[sizeof reader->contract];
    if (token->depth == LOG_FIELD && token->type == SIGMOTE_JSON_KEY) {
        reader->field = (uint8_t)(ADDRESS * sigmote_json_is(token, "address") +
                                  TOPICS * sigmote_json_is(token, "topics") +
                                  DATA * sigmote_json_is(token, "data"));
        bool repeated = (reader->seen & reader->field) != 0;
        reader->seen |= reader->field;
        return !repeated;
    }
    switch (reader->field) {
    case ADDRESS:
        if (!read_fixed(address, sizeof address, token)) {
            return false;
        }
        reader->ours = memcmp(address, reader->contract, sizeof address) == 0;
        return true;
    case TOPICS:
        if (token->depth < TOPIC) {
            return token->type == SIGMOTE_JSON_ARRAY || token->type == SIGMOTE_JSON_ARRAY_END;
        }
        if (log->topic_count >= sizeof log->topics / 32) {
            return false;
        }
        return read_fixed(log->topics + 32 * log->topic_count++, 32, token);
    case DATA:
        return read_data(reader, token);
    default:
        return true;
    }
}

static bool end_log(sigmote_eth_logs *reader) {
    bool whole = reader->seen == ALL_FIELDS && reader->digits % 2 == 0;
    size_t size = reader->digits / 2;
    if (whole && reader->ours) {
        reader->overflowed |=
            reader->count == reader->capacity || size > reader->data_capacity - reader->used;
        if (!reader->overflowed) {
            reader->current.data = size > 0 ? reader->data + reader->used : NULL;
            reader->current.size = size;
            reader->logs[reader->count++] = reader->current;
            reader->used += size;
        }
    }
    reader->current = (sigmote_eth_log){0};
    reader->digits = reader->seen = reader->field = 0;
    return whole;
}

static void take(void *context, sigmote_jsonrpc_part part, const sigmote_json_token *token) {
    sigmote_eth_logs *reader = context;
    int64_t code;
    if (part == SIGMOTE_JSONRPC_ERROR_CODE && sigmote_json_to_i64(&code, token) == SIGMOTE_OK &&
        code == (int32_t)code) {
        reader->busy |= sigmote_eth_refusal((int32_t)code, "") == SIGMOTE_ERR_BUSY;
    } else if (part == SIGMOTE_JSONRPC_ERROR_MESSAGE && token->first) {
        reader->busy |= sigmote_eth_refusal(0, token->text) == SIGMOTE_ERR_BUSY;
    }
    if (part != SIGMOTE_JSONRPC_RESULT || reader->malformed) {
        return;
    }
    if (token->depth == 0 && token->type == SIGMOTE_JSON_NULL) {
        reader->outcome = SIGMOTE_ERR_NOT_FOUND;
    } else if (token->depth == RECEIPT_FIELD && token->type == SIGMOTE_JSON_KEY) {
        reader->in_logs = sigmote_json_is(token, "logs");
    } else if (!reader->in_logs || token->depth == 0) {
        return;
    } else if (token->depth == RECEIPT_FIELD) {
        /* Some nodes write an empty list as null. */
        reader->outcome = SIGMOTE_OK;
        reader->malformed = token->type != SIGMOTE_JSON_ARRAY && token->type != SIGMOTE_JSON_NULL &&
                            token->type != SIGMOTE_JSON_ARRAY_END;
    } else if (token->depth == LOG) {
        reader->malformed = token->type != SIGMOTE_JSON_OBJECT && !end_log(reader);
    } else {
        reader->malformed = !read_field(reader, token);
    }
}

static bool answered(void *context, unsigned index, bool failed) {
    sigmote_eth_logs *reader = context;
    (void)index;
    if (failed) {
        reader->outcome = reader->busy ? SIGMOTE_ERR_BUSY : SIGMOTE_ERR_REFUSED;
    } else if (reader->malformed) {
        reader->outcome = SIGMOTE_ERR_MALFORMED;
    } else if (reader->overflowed) {
        reader->outcome = SIGMOTE_ERR_SPACE;
    }
    return true;
}

sigmote_status sigmote_eth_logs_start(sigmote_eth_logs *reader, sigmote_http *http,
                                      const uint8_t contract[20], const uint8_t hash[32]) {
    static const sigmote_jsonrpc_handler handler = {method, write_params, take, answered};
    *reader = (sigmote_eth_logs){.logs = reader->logs,
                                 .capacity = reader->capacity,
                                 .data = reader->data,
                                 .data_capacity = reader->data_capacity,
                                 .outcome = SIGMOTE_ERR_MALFORMED};
    memcpy(reader->contract, contract, sizeof reader->contract);
    memcpy(reader->hash, hash, sizeof reader->hash);
    return sigmote_jsonrpc_start(&reader->jsonrpc, http, &handler, reader, 1);
}

sigmote_status sigmote_eth_logs_poll(sigmote_eth_logs *reader) {
    sigmote_status status = sigmote_jsonrpc_poll(&reader->jsonrpc);
    status = status == SIGMOTE_OK ? reader->outcome : status;
    if (status != SIGMOTE_OK && status != SIGMOTE_PENDING) {
        reader->count = 0;
    }
    return status;
}
