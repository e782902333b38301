#include "base/bytes.h"
#include <sigmote/der.h>

enum { SEQUENCE = 0x30, INTEGER = 0x02, HEADER = 2, SIGN_BIT = 0x80 };

static size_t encode_integer(uint8_t *out, const uint8_t value[32]) {
    size_t skipped = 0;
    while (skipped < 31 && value[skipped] == 0) {
        skipped++;
    }
    size_t padding = value[skipped] >= SIGN_BIT ? 1 : 0;
    size_t size = padding + 32 - skipped;
    out[0] = INTEGER;
    out[1] = (uint8_t)size;
    out[HEADER] = 0;
    memcpy(out + HEADER + padding, value + skipped, 32 - skipped);
    return HEADER + size;
}

size_t sigmote_der_encode_signature(uint8_t out[SIGMOTE_DER_SIGNATURE_MAX],
                                    const sigmote_signature *signature) {
    size_t size = HEADER;
    size += encode_integer(out + size, signature->r);
    size += encode_integer(out + size, signature->s);
    out[0] = SEQUENCE;
    out[1] = (uint8_t)(size - HEADER);
    return size;
}

/* Reads the integer at `*at` into `out`, which is zeroed, and steps past it. */
static sigmote_status decode_integer(uint8_t out[32], size_t *at, const uint8_t *der, size_t end) {
    if (end - *at <= HEADER || der[*at] != INTEGER) {
        return SIGMOTE_ERR_MALFORMED;
    }
    const uint8_t *value = der + *at + HEADER;
    size_t size = der[*at + 1];
    if (size == 0 || size > end - *at - HEADER || value[0] >= SIGN_BIT) {
        return SIGMOTE_ERR_MALFORMED;
    }
    *at += HEADER + size;
    size_t padding = size > 1 && value[0] == 0 ? 1 : 0;
    if (padding > 0 && value[1] < SIGN_BIT) {
        return SIGMOTE_ERR_MALFORMED;
    }
    size -= padding;
    if (size > 32) {
        return SIGMOTE_ERR_RANGE;
    }
    memcpy(out + 32 - size, value + padding, size);
    return SIGMOTE_OK;
}

static sigmote_status decode(sigmote_signature *out, const uint8_t *der, size_t size) {
    if (size < HEADER) {
        return SIGMOTE_ERR_TRUNCATED;
    }
    size_t end = HEADER + (size_t)der[1];
    if (der[0] != SEQUENCE || end > SIGMOTE_DER_SIGNATURE_MAX || size > end) {
        return SIGMOTE_ERR_MALFORMED;
    }
    if (size < end) {
        return SIGMOTE_ERR_TRUNCATED;
    }
    size_t at = HEADER;
    TRY(decode_integer(out->r, &at, der, end));
    TRY(decode_integer(out->s, &at, der, end));
    return at == end ? SIGMOTE_OK : SIGMOTE_ERR_MALFORMED;
}

sigmote_status sigmote_der_decode_signature(sigmote_signature *out, const uint8_t *der,
                                            size_t size) {
    sigmote_signature decoded = {0};
    sigmote_status status = decode(&decoded, der, size);
    *out = status == SIGMOTE_OK ? decoded : (sigmote_signature){0};
    return status;
}
