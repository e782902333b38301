/* Base58 with Bitcoin's alphabet. Not for secrets. */
#ifndef SIGMOTE_BASE58_H
#define SIGMOTE_BASE58_H

#include <sigmote/io.h>

#ifdef __cplusplus
extern "C" {
#endif

/* The work grows with the square of the size, so more bytes than this give SIGMOTE_ERR_LIMIT. */
#define SIGMOTE_BASE58_MAX 64

void sigmote_base58_write(sigmote_sink *text, const uint8_t *data, size_t size);

/* A character outside the alphabet fails `data` with SIGMOTE_ERR_MALFORMED. */
void sigmote_base58_read(sigmote_sink *data, const char *text, size_t length);

#ifdef __cplusplus
}
#endif
#endif
