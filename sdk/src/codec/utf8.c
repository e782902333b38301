#include "codec/utf8.h"

static uint8_t after_lead(uint8_t byte) {
    switch (byte) {
    case 0xe0:
        return UTF8_AFTER_E0;
    case 0xed:
        return UTF8_AFTER_ED;
    case 0xf0:
        return UTF8_AFTER_F0;
    case 0xf4:
        return UTF8_AFTER_F4;
    default:
        if (byte < 0xc2 || byte > 0xf4) {
            return byte < 0x80 ? UTF8_WHOLE : UTF8_BAD;
        }
        return (uint8_t)(1 + (byte >= 0xe0) + (byte >= 0xf0));
    }
}

uint8_t sigmote_utf8_step(uint8_t state, uint8_t byte) {
    static const struct {
        uint8_t low, high, next;
    } rules[UTF8_BAD + 1] = {
        [1] = {0x80, 0xbf, UTF8_WHOLE},
        [2] = {0x80, 0xbf, 1},
        [3] = {0x80, 0xbf, 2},
        [UTF8_AFTER_E0] = {0xa0, 0xbf, 1},
        [UTF8_AFTER_ED] = {0x80, 0x9f, 1},
        [UTF8_AFTER_F0] = {0x90, 0xbf, 2},
        [UTF8_AFTER_F4] = {0x80, 0x8f, 2},
        [UTF8_BAD] = {0, 0, UTF8_BAD},
    };
    if (state == UTF8_WHOLE) {
        return after_lead(byte);
    }
    return byte >= rules[state].low && byte <= rules[state].high ? rules[state].next : UTF8_BAD;
}

bool sigmote_utf8_valid(const uint8_t *text, size_t size) {
    uint8_t state = UTF8_WHOLE;
    for (size_t i = 0; i < size; i++) {
        state = sigmote_utf8_step(state, text[i]);
    }
    return state == UTF8_WHOLE;
}
