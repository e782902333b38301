#include "base/bytes.h"
#include "codec/decimal.h"
#include "codec/utf8.h"
#include <sigmote/hex.h>
#include <sigmote/json.h>

sigmote_sink *sigmote_json_raw(sigmote_json_writer *writer) {
    if (writer->after_value) {
        sigmote_sink_byte(writer->sink, ',');
    }
    writer->after_value = true;
    return writer->sink;
}

static void open_bracket(sigmote_json_writer *writer, uint8_t bracket) {
    sigmote_sink_byte(sigmote_json_raw(writer), bracket);
    writer->after_value = false;
}

static void close_bracket(sigmote_json_writer *writer, uint8_t bracket) {
    sigmote_sink_byte(writer->sink, bracket);
    writer->after_value = true;
}

void sigmote_json_begin_object(sigmote_json_writer *writer) {
    open_bracket(writer, '{');
}

void sigmote_json_end_object(sigmote_json_writer *writer) {
    close_bracket(writer, '}');
}

void sigmote_json_begin_array(sigmote_json_writer *writer) {
    open_bracket(writer, '[');
}

void sigmote_json_end_array(sigmote_json_writer *writer) {
    close_bracket(writer, ']');
}

void sigmote_json_key(sigmote_json_writer *writer, const char *key) {
    sigmote_json_string(writer, key);
    sigmote_sink_byte(writer->sink, ':');
    writer->after_value = false;
}

void sigmote_json_string(sigmote_json_writer *writer, const char *text) {
    sigmote_json_sized_string(writer, text, strlen(text));
}

static void write_escape(sigmote_sink *sink, uint8_t c) {
    sigmote_sink_byte(sink, '\\');
    if (c >= ' ') {
        sigmote_sink_byte(sink, c);
    } else {
        sigmote_sink_text(sink, "u00");
        sigmote_hex_write(sink, &c, 1);
    }
}

void sigmote_json_sized_string(sigmote_json_writer *writer, const char *text, size_t size) {
    const uint8_t *bytes = (const uint8_t *)text;
    sigmote_sink *sink = sigmote_json_raw(writer);
    if (!sigmote_utf8_valid(bytes, size)) {
        sigmote_sink_fail(sink, SIGMOTE_ERR_MALFORMED);
    }
    sigmote_sink_byte(sink, '"');
    size_t written = 0;
    for (size_t i = 0; i < size; i++) {
        if (bytes[i] < ' ' || bytes[i] == '"' || bytes[i] == '\\') {
            sigmote_sink_write(sink, bytes + written, i - written);
            write_escape(sink, bytes[i]);
            written = i + 1;
        }
    }
    if (written < size) {
        sigmote_sink_write(sink, bytes + written, size - written);
    }
    sigmote_sink_byte(sink, '"');
}

void sigmote_json_u64(sigmote_json_writer *writer, uint64_t value) {
    sigmote_decimal_write(sigmote_json_raw(writer), value);
}

void sigmote_json_i64(sigmote_json_writer *writer, int64_t value) {
    sigmote_sink *sink = sigmote_json_raw(writer);
    sigmote_sink_text(sink, value < 0 ? "-" : "");
    sigmote_decimal_write(sink, value < 0 ? 0 - (uint64_t)value : (uint64_t)value);
}

void sigmote_json_bool(sigmote_json_writer *writer, bool value) {
    sigmote_sink_text(sigmote_json_raw(writer), value ? "true" : "false");
}

void sigmote_json_null(sigmote_json_writer *writer) {
    sigmote_sink_text(sigmote_json_raw(writer), "null");
}

void sigmote_json_hex(sigmote_json_writer *writer, const sigmote_source *data) {
    sigmote_sink *sink = sigmote_json_raw(writer);
    sigmote_sink digits = sigmote_hex_sink(sink);
    sigmote_sink_text(sink, "\"0x");
    sigmote_sink_copy(&digits, data);
    sigmote_sink_fail(sink, digits.status);
    sigmote_sink_byte(sink, '"');
}
