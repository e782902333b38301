/* CBOR (RFC 8949): a writer over a sink, and a reader of buffers that needs no stack, so nesting
 * costs it nothing. Items of indefinite length are refused with SIGMOTE_ERR_UNSUPPORTED. */
#ifndef SIGMOTE_CBOR_H
#define SIGMOTE_CBOR_H

#include <sigmote/io.h>
#include <stdbool.h>

#ifdef __cplusplus
extern "C" {
#endif

/* The first seven are the major types. */
typedef enum sigmote_cbor_type {
    SIGMOTE_CBOR_UINT,
    SIGMOTE_CBOR_NEGATIVE, /* The number is -1 - value. */
    SIGMOTE_CBOR_BYTES,
    SIGMOTE_CBOR_TEXT,
    SIGMOTE_CBOR_ARRAY,  /* `value` items follow. */
    SIGMOTE_CBOR_MAP,    /* `value` pairs follow. */
    SIGMOTE_CBOR_TAG,    /* One item follows. */
    SIGMOTE_CBOR_SIMPLE, /* `value` is one of those below, as a rule. */
    SIGMOTE_CBOR_FLOAT   /* `value` holds the IEEE 754 bits, and `size` is 2, 4 or 8. */
} sigmote_cbor_type;

enum { SIGMOTE_CBOR_FALSE = 20, SIGMOTE_CBOR_TRUE = 21, SIGMOTE_CBOR_NULL = 22 };

/* An item's head in its shortest form: all of a number or a simple value; else the caller goes on
 * with the content. Floats have a function of their own. */
void sigmote_cbor_write_head(sigmote_sink *sink, sigmote_cbor_type type, uint64_t value);
void sigmote_cbor_write_int(sigmote_sink *sink, int64_t value);
void sigmote_cbor_write_bytes(sigmote_sink *sink, const void *data, size_t size);
void sigmote_cbor_write_double(sigmote_sink *sink, double value);

/* Text that is not UTF-8 fails the sink with SIGMOTE_ERR_MALFORMED. */
void sigmote_cbor_write_text(sigmote_sink *sink, const char *text);

/* What is left to read. */
typedef struct sigmote_cbor_input {
    const uint8_t *data;
    size_t size;
} sigmote_cbor_input;

typedef struct sigmote_cbor_item {
    sigmote_cbor_type type;
    uint64_t value;
    const uint8_t *data; /* Bytes, or checked UTF-8 without a terminator. Points into the input. */
    size_t size;
} sigmote_cbor_item;

/* Takes one head off the input, with its content if it is a string. SIGMOTE_END when nothing is
 * left. An array or a map never claims more items than the input has bytes. */
sigmote_status sigmote_cbor_next(sigmote_cbor_input *input, sigmote_cbor_item *item);

/* Takes one whole item off the input, with all that it holds. */
sigmote_status sigmote_cbor_skip(sigmote_cbor_input *input);

/* With a map at the front of `input`, moves on to the value of the first text key that equals
 * `key`; else SIGMOTE_ERR_NOT_FOUND. */
sigmote_status sigmote_cbor_find(sigmote_cbor_input *input, const char *key);

#ifdef __cplusplus
}
#endif
#endif
