#include <sigmote/base32.h>

static const char alphabet[] = "abcdefghijklmnopqrstuvwxyz234567";

void sigmote_base32_write(sigmote_sink *text, const uint8_t *data, size_t size) {
    uint32_t bits = 0;
    unsigned count = 0;
    for (size_t i = 0; i < size; i++) {
        bits = bits << 8 | data[i];
        for (count += 8; count >= 5; count -= 5) {
            sigmote_sink_byte(text, (uint8_t)alphabet[bits >> (count - 5) & 31]);
        }
    }
    if (count > 0) {
        sigmote_sink_byte(text, (uint8_t)alphabet[bits << (5 - count) & 31]);
    }
}

static int digit_value(char digit) {
    if (digit >= 'a' && digit <= 'z') {
        return digit - 'a';
    }
    if (digit >= 'A' && digit <= 'Z') {
        return digit - 'A';
    }
    return digit >= '2' && digit <= '7' ? digit - '2' + 26 : -1;
}

void sigmote_base32_read(sigmote_sink *data, const char *text, size_t length) {
    uint32_t bits = 0;
    unsigned count = 0;
    for (size_t i = 0; i < length; i++) {
        int value = digit_value(text[i]);
        if (value < 0) {
            sigmote_sink_fail(data, SIGMOTE_ERR_MALFORMED);
            return;
        }
        bits = bits << 5 | (uint32_t)value;
        count += 5;
        if (count >= 8) {
            count -= 8;
            sigmote_sink_byte(data, (uint8_t)(bits >> count));
        }
    }
    if (count >= 5 || (bits & ((1U << count) - 1)) != 0) {
        sigmote_sink_fail(data, SIGMOTE_ERR_MALFORMED);
    }
}
