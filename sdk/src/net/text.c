#include "net/text.h"

const char *sigmote_text_after(const char *text, const char *prefix) {
    for (; *prefix != '\0'; prefix++, text++) {
        if (ascii_lower(*text) != *prefix) {
            return NULL;
        }
    }
    return text;
}

const char *sigmote_text_number(uint32_t *out, const char *text, uint32_t base) {
    const char *at = text;
    for (*out = 0; digit_value(*at) < base; at++) {
        if (*out > (UINT32_MAX - digit_value(*at)) / base) {
            return NULL;
        }
        *out = *out * base + digit_value(*at);
    }
    return at == text ? NULL : at;
}

bool sigmote_text_printable(const char *text, char lowest) {
    for (; text != NULL && *text != '\0'; text++) {
        if (*text < lowest || *text > '~') {
            return false;
        }
    }
    return true;
}
