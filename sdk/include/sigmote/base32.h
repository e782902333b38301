/* Base32 (RFC 4648) without padding, as IPFS uses it. Not for secrets. */
#ifndef SIGMOTE_BASE32_H
#define SIGMOTE_BASE32_H

#include <sigmote/io.h>

#ifdef __cplusplus
extern "C" {
#endif

/* In lower case. */
void sigmote_base32_write(sigmote_sink *text, const uint8_t *data, size_t size);

/* Takes either case. Any other character, or bits left over, fail `data` with
 * SIGMOTE_ERR_MALFORMED. */
void sigmote_base32_read(sigmote_sink *data, const char *text, size_t length);

#ifdef __cplusplus
}
#endif
#endif
