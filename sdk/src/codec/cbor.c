#include "base/bytes.h"
#include "codec/utf8.h"
#include <sigmote/cbor.h>

/* The low five bits of a head: a small value itself, or how many bytes hold the value. */
enum { ONE_BYTE = 24, EIGHT_BYTES = 27, INDEFINITE = 31 };
enum { FIRST_LONG_SIMPLE = 32 };

static size_t width_of(unsigned info) {
    return info < ONE_BYTE ? 0 : (size_t)1 << (info - ONE_BYTE);
}

static void write_sized(sigmote_sink *sink, unsigned major, unsigned info, uint64_t value) {
    uint8_t head[9];
    size_t start = 8 - width_of(info);
    store_be64(head + 1, value);
    head[start] = (uint8_t)(major << 5 | info);
    sigmote_sink_write(sink, head + start, sizeof head - start);
}

void sigmote_cbor_write_head(sigmote_sink *sink, sigmote_cbor_type type, uint64_t value) {
    bool simple = value < ONE_BYTE || (value >= FIRST_LONG_SIMPLE && value <= UINT8_MAX);
    if (type > SIGMOTE_CBOR_SIMPLE || (type == SIGMOTE_CBOR_SIMPLE && !simple)) {
        sigmote_sink_fail(sink, SIGMOTE_ERR_ARGUMENT);
    }
    unsigned info = value < ONE_BYTE ? (unsigned)value : ONE_BYTE;
    while (info >= ONE_BYTE && info < EIGHT_BYTES && value >> (8 * width_of(info)) != 0) {
        info++;
    }
    write_sized(sink, type, info, value);
}

void sigmote_cbor_write_int(sigmote_sink *sink, int64_t value) {
    if (value < 0) {
        sigmote_cbor_write_head(sink, SIGMOTE_CBOR_NEGATIVE, ~(uint64_t)value);
    } else {
        sigmote_cbor_write_head(sink, SIGMOTE_CBOR_UINT, (uint64_t)value);
    }
}

void sigmote_cbor_write_bytes(sigmote_sink *sink, const void *data, size_t size) {
    sigmote_cbor_write_head(sink, SIGMOTE_CBOR_BYTES, size);
    sigmote_sink_write(sink, data, size);
}

void sigmote_cbor_write_double(sigmote_sink *sink, double value) {
    uint64_t bits;
    _Static_assert(sizeof value == sizeof bits, "a double must be IEEE 754 binary64");
    memcpy(&bits, &value, sizeof bits);
    write_sized(sink, SIGMOTE_CBOR_SIMPLE, EIGHT_BYTES, bits);
}

void sigmote_cbor_write_text(sigmote_sink *sink, const char *text) {
    size_t size = strlen(text);
    if (!sigmote_utf8_valid((const uint8_t *)text, size)) {
        sigmote_sink_fail(sink, SIGMOTE_ERR_MALFORMED);
    }
    sigmote_cbor_write_head(sink, SIGMOTE_CBOR_TEXT, size);
    sigmote_sink_write(sink, text, size);
}

static const uint8_t *take(sigmote_cbor_input *input, size_t size) {
    input->data += size;
    input->size -= size;
    return input->data - size;
}

static sigmote_status read_head(sigmote_cbor_input *input, sigmote_cbor_item *item) {
    uint8_t first = *take(input, 1);
    unsigned info = first & 31;
    item->type = (sigmote_cbor_type)(first >> 5);
    if (info > EIGHT_BYTES) {
        bool has_length = item->type >= SIGMOTE_CBOR_BYTES && item->type <= SIGMOTE_CBOR_MAP;
        return info == INDEFINITE && has_length ? SIGMOTE_ERR_UNSUPPORTED : SIGMOTE_ERR_MALFORMED;
    }
    size_t width = width_of(info);
    if (width > input->size) {
        return SIGMOTE_ERR_TRUNCATED;
    }
    item->value = width == 0 ? info : 0;
    for (size_t i = 0; i < width; i++) {
        item->value = item->value << 8 | *take(input, 1);
    }
    if (item->type == SIGMOTE_CBOR_SIMPLE && width > 1) {
        item->type = SIGMOTE_CBOR_FLOAT;
        item->size = width;
    }
    bool reserved =
        item->type == SIGMOTE_CBOR_SIMPLE && width == 1 && item->value < FIRST_LONG_SIMPLE;
    return reserved ? SIGMOTE_ERR_MALFORMED : SIGMOTE_OK;
}

static sigmote_status read_item(sigmote_cbor_input *input, sigmote_cbor_item *item) {
    TRY(read_head(input, item));
    if (item->type < SIGMOTE_CBOR_BYTES || item->type > SIGMOTE_CBOR_MAP) {
        return SIGMOTE_OK;
    }
    if (item->value > input->size / (item->type == SIGMOTE_CBOR_MAP ? 2 : 1)) {
        return SIGMOTE_ERR_TRUNCATED;
    }
    if (item->type <= SIGMOTE_CBOR_TEXT) {
        item->size = (size_t)item->value;
        item->data = take(input, item->size);
    }
    bool valid = item->type != SIGMOTE_CBOR_TEXT || sigmote_utf8_valid(item->data, item->size);
    return valid ? SIGMOTE_OK : SIGMOTE_ERR_MALFORMED;
}

sigmote_status sigmote_cbor_next(sigmote_cbor_input *input, sigmote_cbor_item *item) {
    *item = (sigmote_cbor_item){0};
    sigmote_status status = input->size == 0 ? SIGMOTE_END : read_item(input, item);
    if (status != SIGMOTE_OK) {
        *item = (sigmote_cbor_item){0};
    }
    return status;
}

static sigmote_status expect_item(sigmote_cbor_input *input, sigmote_cbor_item *item) {
    sigmote_status status = sigmote_cbor_next(input, item);
    return status == SIGMOTE_END ? SIGMOTE_ERR_TRUNCATED : status;
}

sigmote_status sigmote_cbor_skip(sigmote_cbor_input *input) {
    for (uint64_t due = 1; due > 0; due--) {
        sigmote_cbor_item item;
        if (due > input->size) {
            return SIGMOTE_ERR_TRUNCATED;
        }
        TRY(expect_item(input, &item));
        due += item.type == SIGMOTE_CBOR_ARRAY ? item.value
               : item.type == SIGMOTE_CBOR_MAP ? 2 * item.value
                                               : item.type == SIGMOTE_CBOR_TAG;
    }
    return SIGMOTE_OK;
}

sigmote_status sigmote_cbor_find(sigmote_cbor_input *input, const char *key) {
    sigmote_cbor_item map;
    TRY(expect_item(input, &map));
    if (map.type != SIGMOTE_CBOR_MAP) {
        return SIGMOTE_ERR_MALFORMED;
    }
    for (uint64_t i = 0; i < map.value; i++) {
        sigmote_cbor_input at_key = *input;
        sigmote_cbor_item item;
        TRY(expect_item(&at_key, &item));
        TRY(sigmote_cbor_skip(input));
        if (item.type == SIGMOTE_CBOR_TEXT && item.size == strlen(key) &&
            memcmp(item.data, key, item.size) == 0) {
            return input->size > 0 ? SIGMOTE_OK : SIGMOTE_ERR_TRUNCATED;
        }
        TRY(sigmote_cbor_skip(input));
    }
    return SIGMOTE_ERR_NOT_FOUND;
}
