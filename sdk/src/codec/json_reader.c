/* A state machine over bytes. Each step answers SIGMOTE_OK with a token, SIGMOTE_PENDING to go on,
 * or an error, and takes its byte only if that byte is not also the start of what follows. */
#include "base/bytes.h"
#include "codec/utf8.h"
#include <sigmote/hex.h>
#include <sigmote/json.h>

enum state {
    WANT_VALUE,
    WANT_FIRST_VALUE,
    WANT_KEY,
    WANT_FIRST_KEY,
    WANT_COLON,
    AFTER_VALUE,
    IN_STRING,  /* `step` is the UTF-8 state */
    IN_ESCAPE,  /* after a backslash */
    IN_UNICODE, /* `step` counts the digits of \uXXXX */
    IN_NUMBER,  /* `step` is a number_step */
    IN_LITERAL
};

enum number_step {
    START,
    MINUS,
    POINT,
    EXPONENT,
    EXPONENT_SIGN,
    ZERO,
    WHOLE,
    FRACTION,
    POWER,
    OVER
};

static void take(sigmote_json_reader *r) {
    r->input++;
    r->input_size--;
}

static void append(sigmote_json_reader *r, uint32_t byte) {
    r->text[r->size++] = (char)byte;
}

static sigmote_status emit(sigmote_json_reader *r, sigmote_json_token *out, bool last) {
    r->text[r->size] = '\0';
    *out = (sigmote_json_token){
        (sigmote_json_type)r->type, r->text, r->size, r->depth, !r->continued, last};
    r->size = 0;
    r->continued = !last;
    if (last) {
        r->state = r->type == SIGMOTE_JSON_KEY ? WANT_COLON : AFTER_VALUE;
    }
    return SIGMOTE_OK;
}

static sigmote_status enter(sigmote_json_reader *r, enum state state, sigmote_json_type type) {
    r->state = (uint8_t)state;
    r->type = (uint8_t)type;
    r->step = 0;
    return SIGMOTE_PENDING;
}

static sigmote_status open_bracket(sigmote_json_reader *r, sigmote_json_token *out, bool object) {
    if (r->depth == SIGMOTE_JSON_MAX_DEPTH) {
        return SIGMOTE_ERR_LIMIT;
    }
    take(r);
    r->type = object ? SIGMOTE_JSON_OBJECT : SIGMOTE_JSON_ARRAY;
    emit(r, out, true);
    r->state = object ? WANT_FIRST_KEY : WANT_FIRST_VALUE;
    r->objects = r->objects << 1 | object;
    r->depth++;
    return SIGMOTE_OK;
}

static sigmote_status start_value(sigmote_json_reader *r, sigmote_json_token *out, uint8_t c) {
    switch (c) {
    case '{':
    case '[':
        return open_bracket(r, out, c == '{');
    case '"':
        take(r);
        return enter(r, IN_STRING, SIGMOTE_JSON_STRING);
    case 't':
        return enter(r, IN_LITERAL, SIGMOTE_JSON_TRUE);
    case 'f':
        return enter(r, IN_LITERAL, SIGMOTE_JSON_FALSE);
    case 'n':
        return enter(r, IN_LITERAL, SIGMOTE_JSON_NULL);
    default:
        return enter(r, IN_NUMBER, SIGMOTE_JSON_NUMBER);
    }
}

static sigmote_status between_tokens(sigmote_json_reader *r, sigmote_json_token *out, uint8_t c) {
    bool object = (r->objects & 1) != 0;
    bool may_close =
        r->state == WANT_FIRST_VALUE || r->state == WANT_FIRST_KEY || r->state == AFTER_VALUE;
    if (c == ' ' || c == '\n' || c == '\r' || c == '\t') {
        take(r);
        return SIGMOTE_PENDING;
    }
    if (may_close && r->depth > 0 && c == (object ? '}' : ']')) {
        take(r);
        r->objects >>= 1;
        r->depth--;
        r->type = object ? SIGMOTE_JSON_OBJECT_END : SIGMOTE_JSON_ARRAY_END;
        return emit(r, out, true);
    }
    if (r->state == WANT_VALUE || r->state == WANT_FIRST_VALUE) {
        return start_value(r, out, c);
    }
    take(r);
    if (r->state == WANT_COLON) {
        r->state = WANT_VALUE;
        return c == ':' ? SIGMOTE_PENDING : SIGMOTE_ERR_MALFORMED;
    }
    if (r->state == AFTER_VALUE) {
        r->state = object ? WANT_KEY : WANT_VALUE;
        return c == ',' && r->depth > 0 ? SIGMOTE_PENDING : SIGMOTE_ERR_MALFORMED;
    }
    return c == '"' ? enter(r, IN_STRING, SIGMOTE_JSON_KEY) : SIGMOTE_ERR_MALFORMED;
}

static bool is_plain(uint8_t c) {
    return c >= ' ' && c < 0x80 && c != '"' && c != '\\';
}

/* Most of a node's reply is runs of hex digits. */
static void take_plain_run(sigmote_json_reader *r) {
    size_t most = min_size(r->input_size, SIGMOTE_JSON_PIECE - r->size);
    size_t count = 0;
    while (count < most && is_plain(r->input[count])) {
        count++;
    }
    memcpy(r->text + r->size, r->input, count);
    r->size += (uint8_t)count;
    r->input += count;
    r->input_size -= count;
}

static sigmote_status in_string(sigmote_json_reader *r, sigmote_json_token *out, uint8_t c) {
    if (c < ' ' || (r->high_surrogate != 0 && c != '\\')) {
        return SIGMOTE_ERR_MALFORMED;
    }
    if (r->step == UTF8_WHOLE) {
        if (c == '"') {
            take(r);
            return emit(r, out, true);
        }
        if (r->size >= SIGMOTE_JSON_PIECE) {
            return emit(r, out, false);
        }
        if (c == '\\') {
            take(r);
            r->state = IN_ESCAPE;
            return SIGMOTE_PENDING;
        }
        if (c < 0x80) {
            take_plain_run(r);
            return SIGMOTE_PENDING;
        }
    }
    take(r);
    append(r, c);
    r->step = sigmote_utf8_step(r->step, c);
    return r->step == UTF8_BAD ? SIGMOTE_ERR_MALFORMED : SIGMOTE_PENDING;
}

static sigmote_status in_escape(sigmote_json_reader *r, uint8_t c) {
    static const char names[] = "\"\\/bfnrt";
    static const char meanings[] = "\"\\/\b\f\n\r\t";
    take(r);
    r->state = c == 'u' ? IN_UNICODE : IN_STRING;
    for (size_t i = 0; names[i] != '\0' && r->high_surrogate == 0; i++) {
        if (c == (uint8_t)names[i]) {
            append(r, (uint8_t)meanings[i]);
            return SIGMOTE_PENDING;
        }
    }
    return c == 'u' ? SIGMOTE_PENDING : SIGMOTE_ERR_MALFORMED;
}

static void append_character(sigmote_json_reader *r, uint32_t code) {
    static const uint8_t leads[] = {0x00, 0xc0, 0xe0, 0xf0};
    int tail = (code >= 0x80) + (code >= 0x800) + (code >= 0x10000);
    append(r, leads[tail] | code >> (6 * tail));
    while (tail-- > 0) {
        append(r, 0x80 | ((code >> (6 * tail)) & 0x3f));
    }
}

static sigmote_status in_unicode(sigmote_json_reader *r, uint8_t c) {
    take(r);
    r->escape[r->step++ % sizeof r->escape] = (char)c;
    if (r->step < sizeof r->escape) {
        return SIGMOTE_PENDING;
    }
    uint8_t bytes[2];
    TRY(sigmote_hex_decode(bytes, sizeof bytes, r->escape, sizeof r->escape));
    uint32_t code = (uint32_t)bytes[0] << 8 | bytes[1];
    bool is_low = (code & 0xfc00) == 0xdc00;
    if (is_low != (r->high_surrogate != 0)) {
        return SIGMOTE_ERR_MALFORMED;
    }
    if ((code & 0xfc00) == 0xd800) {
        r->high_surrogate = (uint16_t)code;
    } else {
        uint32_t plane = 0x10000 + ((r->high_surrogate & 0x3ffU) << 10);
        append_character(r, is_low ? plane + (code & 0x3ff) : code);
        r->high_surrogate = 0;
    }
    return enter(r, IN_STRING, (sigmote_json_type)r->type);
}

static enum number_step number_after(uint8_t step, uint8_t c) {
    bool in_whole = step == ZERO || step == WHOLE;
    if (c >= '0' && c <= '9') {
        static const uint8_t after_digit[] = {
            [START] = WHOLE,    [MINUS] = WHOLE,         [POINT] = FRACTION,
            [EXPONENT] = POWER, [EXPONENT_SIGN] = POWER, [ZERO] = OVER,
            [WHOLE] = WHOLE,    [FRACTION] = FRACTION,   [POWER] = POWER,
        };
        return c == '0' && step <= MINUS ? ZERO : (enum number_step)after_digit[step];
    }
    if ((c == '-' || c == '+') && step == EXPONENT) {
        return EXPONENT_SIGN;
    }
    if ((c == 'e' || c == 'E') && (in_whole || step == FRACTION)) {
        return EXPONENT;
    }
    if (c == '.' && in_whole) {
        return POINT;
    }
    return c == '-' && step == START ? MINUS : OVER;
}

static sigmote_status in_number(sigmote_json_reader *r, sigmote_json_token *out, uint8_t c) {
    enum number_step next = number_after(r->step, c);
    if (next == OVER) {
        return r->step >= ZERO ? emit(r, out, true) : SIGMOTE_ERR_MALFORMED;
    }
    if (r->size == SIGMOTE_JSON_PIECE) {
        return emit(r, out, false);
    }
    take(r);
    append(r, c);
    r->step = (uint8_t)next;
    return SIGMOTE_PENDING;
}

static sigmote_status in_literal(sigmote_json_reader *r, sigmote_json_token *out, uint8_t c) {
    static const char words[][6] = {"true", "false", "null"};
    const char *word = words[r->type - SIGMOTE_JSON_TRUE];
    if (c != (uint8_t)word[r->size]) {
        return SIGMOTE_ERR_MALFORMED;
    }
    take(r);
    append(r, c);
    return word[r->size] == '\0' ? emit(r, out, true) : SIGMOTE_PENDING;
}

static sigmote_status step(sigmote_json_reader *r, sigmote_json_token *out, uint8_t c) {
    switch (r->state) {
    case IN_STRING:
        return in_string(r, out, c);
    case IN_ESCAPE:
        return in_escape(r, c);
    case IN_UNICODE:
        return in_unicode(r, c);
    case IN_NUMBER:
        return in_number(r, out, c);
    case IN_LITERAL:
        return in_literal(r, out, c);
    default:
        return between_tokens(r, out, c);
    }
}

static sigmote_status at_end(sigmote_json_reader *r, sigmote_json_token *out) {
    if (r->depth == 0 && r->state == IN_NUMBER && r->step >= ZERO) {
        return emit(r, out, true);
    }
    return r->depth == 0 && r->state == AFTER_VALUE ? SIGMOTE_END : SIGMOTE_ERR_TRUNCATED;
}

void sigmote_json_feed(sigmote_json_reader *reader, const void *data, size_t size) {
    reader->input = data;
    reader->input_size = size;
}

void sigmote_json_finish(sigmote_json_reader *reader) {
    reader->finished = true;
}

sigmote_status sigmote_json_next(sigmote_json_reader *reader, sigmote_json_token *token) {
    *token = (sigmote_json_token){.text = ""};
    sigmote_status status =
        reader->status == SIGMOTE_OK ? SIGMOTE_PENDING : (sigmote_status)reader->status;
    while (status == SIGMOTE_PENDING && reader->input_size > 0) {
        status = step(reader, token, *reader->input);
    }
    if (status == SIGMOTE_PENDING && reader->finished) {
        status = at_end(reader, token);
    }
    if (status != SIGMOTE_PENDING) {
        reader->status = (uint8_t)status;
    }
    return status;
}

bool sigmote_json_is(const sigmote_json_token *token, const char *text) {
    return token->first && token->last && token->size == strlen(text) &&
           memcmp(token->text, text, token->size) == 0;
}

sigmote_status sigmote_json_to_i64(int64_t *out, const sigmote_json_token *token) {
    *out = 0;
    if (token->type != SIGMOTE_JSON_NUMBER) {
        return SIGMOTE_ERR_MALFORMED;
    }
    bool negative = token->text[0] == '-';
    uint64_t magnitude = 0;
    for (size_t i = negative; i < token->size; i++) {
        if (token->text[i] < '0' || token->text[i] > '9') {
            return SIGMOTE_ERR_MALFORMED;
        }
        magnitude = magnitude > INT64_MAX / 10 ? UINT64_MAX
                                               : magnitude * 10 + (uint64_t)(token->text[i] - '0');
    }
    if (!token->first || !token->last || magnitude > (uint64_t)INT64_MAX + negative) {
        return SIGMOTE_ERR_RANGE;
    }
    *out = (int64_t)(negative ? 0 - magnitude : magnitude);
    return SIGMOTE_OK;
}
