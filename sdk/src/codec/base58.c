#include <sigmote/base58.h>

enum { MAX_DIGITS = SIGMOTE_BASE58_MAX * 137 / 100 + 1 };

static const char alphabet[] = "123456789ABCDEFGHJKLMNPQRSTUVWXYZabcdefghijkmnopqrstuvwxyz";

/* A number being converted, least significant digit first. Leading zeros are counted apart, since
 * each zero byte stands as one zero digit. */
typedef struct number {
    uint8_t digits[MAX_DIGITS];
    size_t size;
    size_t zeros;
} number;

/* Appends a digit of base `from` to a number kept in base `to`. Makes at most two more digits. */
static void append(number *value, uint32_t digit, uint32_t from, uint32_t to) {
    if (digit == 0 && value->size == 0) {
        value->zeros++;
        return;
    }
    uint32_t carry = digit;
    for (size_t i = 0; i < value->size; i++) {
        carry += value->digits[i] * from;
        value->digits[i] = (uint8_t)(carry % to);
        carry /= to;
    }
    for (; carry > 0; carry /= to) {
        value->digits[value->size++] = (uint8_t)(carry % to);
    }
}

static uint8_t digit_at(const number *value, size_t place) {
    return place < value->size ? value->digits[place] : 0;
}

void sigmote_base58_write(sigmote_sink *text, const uint8_t *data, size_t size) {
    if (size > SIGMOTE_BASE58_MAX) {
        sigmote_sink_fail(text, SIGMOTE_ERR_LIMIT);
        return;
    }
    number value = {0};
    for (size_t i = 0; i < size; i++) {
        append(&value, data[i], 256, 58);
    }
    for (size_t place = value.zeros + value.size; place-- > 0;) {
        sigmote_sink_byte(text, (uint8_t)alphabet[digit_at(&value, place)]);
    }
}

void sigmote_base58_read(sigmote_sink *data, const char *text, size_t length) {
    number value = {0};
    for (size_t i = 0; i < length; i++) {
        uint32_t digit = 0;
        while (digit < 58 && alphabet[digit] != text[i]) {
            digit++;
        }
        if (digit == 58) {
            sigmote_sink_fail(data, SIGMOTE_ERR_MALFORMED);
            return;
        }
        append(&value, digit, 58, 256);
        if (value.zeros + value.size > SIGMOTE_BASE58_MAX) {
            sigmote_sink_fail(data, SIGMOTE_ERR_LIMIT);
            return;
        }
    }
    for (size_t place = value.zeros + value.size; place-- > 0;) {
        sigmote_sink_byte(data, digit_at(&value, place));
    }
}
