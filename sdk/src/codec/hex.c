#include "base/bytes.h"
#include "base/secret.h"
#include <sigmote/hex.h>

static char digit_of(uint32_t nibble) {
    uint32_t is_letter = mask_if_below(9, nibble);
    return (char)('0' + nibble + (is_letter & ('a' - '0' - 10)));
}

/* All ones when low <= c <= high. */
static uint32_t mask_within(uint32_t c, uint32_t low, uint32_t high) {
    return mask_if_below(c, high + 1) & ~mask_if_below(c, low);
}

/* Sets `*bad` to all ones when `digit` is not one. */
static uint32_t nibble_of(uint32_t *bad, char digit) {
    uint32_t c = (uint8_t)digit;
    uint32_t decimal = mask_within(c, '0', '9');
    uint32_t letter = mask_within(c | 0x20, 'a', 'f');
    *bad |= ~(decimal | letter);
    return (decimal & (c - '0')) | (letter & ((c | 0x20) - 'a' + 10));
}

static int has_prefix(const char *text, size_t length) {
    return length >= 2 && text[0] == '0' && (text[1] | 0x20) == 'x';
}

void sigmote_hex_encode(char *out, const uint8_t *data, size_t size) {
    for (size_t i = 0; i < size; i++) {
        out[2 * i] = digit_of(data[i] >> 4);
        out[2 * i + 1] = digit_of(data[i] & 15);
    }
}

void sigmote_hex_write(sigmote_sink *sink, const uint8_t *data, size_t size) {
    char digits[64];
    for (size_t at = 0; at < size; at += sizeof digits / 2) {
        size_t count = min_size(sizeof digits / 2, size - at);
        sigmote_hex_encode(digits, data + at, count);
        sigmote_sink_write(sink, digits, 2 * count);
    }
}

static sigmote_status write_digits(sigmote_sink *sink, const uint8_t *data, size_t size) {
    sigmote_sink *text = sink->context;
    sigmote_hex_write(text, data, size);
    return text->status;
}

sigmote_sink sigmote_hex_sink(sigmote_sink *text) {
    return (sigmote_sink){.write = write_digits, .context = text};
}

sigmote_status sigmote_hex_decode(uint8_t *out, size_t size, const char *text, size_t length) {
    /* The length, not the digits, tells whether to look for a prefix. */
    if (length == 2 * size + 2 && has_prefix(text, length)) {
        text += 2;
    } else if (length != 2 * size) {
        memset(out, 0, size);
        return SIGMOTE_ERR_MALFORMED;
    }
    uint32_t bad = 0;
    for (size_t i = 0; i < size; i++) {
        uint32_t high = nibble_of(&bad, text[2 * i]);
        out[i] = (uint8_t)(high << 4 | nibble_of(&bad, text[2 * i + 1]));
    }
    for (size_t i = 0; i < size; i++) {
        out[i] &= (uint8_t)~bad;
    }
    return (sigmote_status)(bad & SIGMOTE_ERR_MALFORMED);
}

sigmote_status sigmote_hex_number(uint8_t *out, size_t size, const char *text, size_t length) {
    size_t count = length - (has_prefix(text, length) ? 2 : 0);
    uint32_t bad = count == 0;
    uint32_t excess = 0;
    memset(out, 0, size);
    for (size_t i = 0; i < count; i++) {
        uint32_t nibble = nibble_of(&bad, text[length - 1 - i]);
        if (i / 2 < size) {
            out[size - 1 - i / 2] |= (uint8_t)(nibble << (i % 2 * 4));
        } else {
            excess |= nibble;
        }
    }
    if (bad || excess) {
        memset(out, 0, size);
        return bad ? SIGMOTE_ERR_MALFORMED : SIGMOTE_ERR_RANGE;
    }
    return SIGMOTE_OK;
}

sigmote_status sigmote_hex_u64(uint64_t *out, const char *text, size_t length) {
    uint8_t number[8];
    sigmote_status status = sigmote_hex_number(number, sizeof number, text, length);
    *out = load_be64(number);
    return status;
}

void sigmote_hex_write_number(sigmote_sink *sink, const uint8_t *number, size_t size) {
    size_t at = 0;
    while (at < size && number[at] == 0) {
        at++;
    }
    if (at == size) {
        sigmote_sink_byte(sink, '0');
        return;
    }
    if (number[at] < 16) {
        sigmote_sink_byte(sink, (uint8_t)digit_of(number[at++]));
    }
    sigmote_hex_write(sink, number + at, size - at);
}
