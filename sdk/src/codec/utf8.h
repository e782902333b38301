/* A UTF-8 check that takes one byte at a time. */
#ifndef SIGMOTE_CODEC_UTF8_H
#define SIGMOTE_CODEC_UTF8_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* The states 1 to 3 count the bytes that a character still needs. Four lead bytes narrow the range
 * of the byte after them, to rule out overlong forms, surrogates and values past U+10FFFF. */
enum { UTF8_WHOLE = 0, UTF8_AFTER_E0 = 4, UTF8_AFTER_ED, UTF8_AFTER_F0, UTF8_AFTER_F4, UTF8_BAD };

uint8_t sigmote_utf8_step(uint8_t state, uint8_t byte);
bool sigmote_utf8_valid(const uint8_t *text, size_t size);

#endif
