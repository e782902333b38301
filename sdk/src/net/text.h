/* ASCII, whatever the locale. */
#ifndef SIGMOTE_NET_TEXT_H
#define SIGMOTE_NET_TEXT_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

static inline char ascii_lower(char c) {
    return (char)(c >= 'A' && c <= 'Z' ? c + ('a' - 'A') : c);
}

/* 0 to 15, or more for what is no digit. */
static inline uint32_t digit_value(char c) {
    c = ascii_lower(c);
    if (c >= '0' && c <= '9') {
        return (uint32_t)(c - '0');
    }
    return c >= 'a' && c <= 'f' ? (uint32_t)(c - 'a' + 10) : 16;
}

/* What follows the lower-case `prefix` in `text`, in any case; NULL if it does not start so. */
const char *sigmote_text_after(const char *text, const char *prefix);

/* What follows the digits that start `text`; NULL if there are none, or they pass 32 bits. */
const char *sigmote_text_number(uint32_t *out, const char *text, uint32_t base);

/* Whether every character lies between `lowest` and '~'. NULL passes. */
bool sigmote_text_printable(const char *text, char lowest);

#endif
