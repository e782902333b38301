/* Hexadecimal text, in constant time, so it also serves for keys. No function here reads or writes
 * a "0x", unless it says so. */
#ifndef SIGMOTE_HEX_H
#define SIGMOTE_HEX_H

#include <sigmote/io.h>

#ifdef __cplusplus
extern "C" {
#endif

/* Writes 2 * `size` lower-case digits, and no terminator. */
void sigmote_hex_encode(char *out, const uint8_t *data, size_t size);
void sigmote_hex_write(sigmote_sink *sink, const uint8_t *data, size_t size);

/* A sink that writes the digits of whatever it is given into `text`, and fails when that does. */
sigmote_sink sigmote_hex_sink(sigmote_sink *text);

/* Reads exactly `size` bytes from `length` digits of either case, after an optional "0x".
 * SIGMOTE_ERR_MALFORMED for any other character or length. */
sigmote_status sigmote_hex_decode(uint8_t *out, size_t size, const char *text, size_t length);

/* Reads one or more digits, after an optional "0x", as a big-endian number of `size` bytes.
 * SIGMOTE_ERR_RANGE when it does not fit. Not for secrets. */
sigmote_status sigmote_hex_number(uint8_t *out, size_t size, const char *text, size_t length);
sigmote_status sigmote_hex_u64(uint64_t *out, const char *text, size_t length);

/* Writes a big-endian number without leading zeros; zero is "0". Not for secrets. */
void sigmote_hex_write_number(sigmote_sink *sink, const uint8_t *number, size_t size);

#ifdef __cplusplus
}
#endif
#endif
