/* Base64 a character at a time, for readers that meet it in a stream. */
#ifndef SIGMOTE_CODEC_BASE64_H
#define SIGMOTE_CODEC_BASE64_H

#include <sigmote/io.h>
#include <stdbool.h>

/* Adds a digit to the `*count` bits held in `*bits`, and writes the byte that it completes, if any.
 * False, with nothing changed, for any other character, padding included. */
bool sigmote_base64_take(sigmote_sink *out, uint16_t *bits, uint8_t *count, char character);

#endif
