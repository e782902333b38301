/* JSON (RFC 8259) as a stream: a strict reader that takes its input split at any byte, and a
 * writer over a sink. Text is UTF-8, and is checked in both directions. */
#ifndef SIGMOTE_JSON_H
#define SIGMOTE_JSON_H

#include <sigmote/io.h>
#include <stdbool.h>

#ifdef __cplusplus
extern "C" {
#endif

/* Objects and arrays nested deeper than this give SIGMOTE_ERR_LIMIT. */
#define SIGMOTE_JSON_MAX_DEPTH 64

/* A key, string or number of up to this many bytes is one token, however the input was split. A
 * longer one comes in pieces of this size, or up to 3 bytes more so as to end on a character. */
#define SIGMOTE_JSON_PIECE 80

typedef enum sigmote_json_type {
    SIGMOTE_JSON_NONE,
    SIGMOTE_JSON_OBJECT,
    SIGMOTE_JSON_OBJECT_END,
    SIGMOTE_JSON_ARRAY,
    SIGMOTE_JSON_ARRAY_END,
    SIGMOTE_JSON_KEY,
    SIGMOTE_JSON_STRING,
    SIGMOTE_JSON_NUMBER,
    SIGMOTE_JSON_TRUE,
    SIGMOTE_JSON_FALSE,
    SIGMOTE_JSON_NULL
} sigmote_json_type;

typedef struct sigmote_json_token {
    sigmote_json_type type;
    /* Unescaped and terminated, though it may hold a NUL. Valid until the reader's next call. */
    const char *text;
    size_t size;
    uint8_t depth; /* Objects and arrays around it: 0 for the document's own brackets. */
    bool first;    /* The first piece, or the only one. */
    bool last;     /* The last piece, or the only one. */
} sigmote_json_token;

/* Zero it to start a document. The fields are private. */
typedef struct sigmote_json_reader {
    const uint8_t *input;
    size_t input_size;
    uint64_t objects; /* A bit for each open bracket, innermost lowest: 1 for an object. */
    uint16_t high_surrogate;
    uint8_t status, state, type, depth, step, size;
    bool finished, continued;
    char escape[4];
    char text[SIGMOTE_JSON_PIECE + 4];
} sigmote_json_reader;

/* Lends the reader more input, which must stay in place until `next` answers SIGMOTE_PENDING. */
void sigmote_json_feed(sigmote_json_reader *reader, const void *data, size_t size);

/* Says that nothing follows what was fed. */
void sigmote_json_finish(sigmote_json_reader *reader);

/* SIGMOTE_OK with the next token, or SIGMOTE_PENDING once the input is used up. After `finish`:
 * SIGMOTE_END if the input was exactly one document, or SIGMOTE_ERR_TRUNCATED. Anything that is not
 * JSON gives SIGMOTE_ERR_MALFORMED. Errors stick. */
sigmote_status sigmote_json_next(sigmote_json_reader *reader, sigmote_json_token *token);

/* Whether the token is whole and its text is exactly `text`. */
bool sigmote_json_is(const sigmote_json_token *token, const char *text);

/* The value of a number without fraction or exponent: else SIGMOTE_ERR_MALFORMED or _RANGE. */
sigmote_status sigmote_json_to_i64(int64_t *out, const sigmote_json_token *token);

/* Start with `{.sink = sink}`. It places the commas; the caller balances the brackets, and checks
 * the sink's status at the end. */
typedef struct sigmote_json_writer {
    sigmote_sink *sink;
    bool after_value;
} sigmote_json_writer;

void sigmote_json_begin_object(sigmote_json_writer *writer);
void sigmote_json_end_object(sigmote_json_writer *writer);
void sigmote_json_begin_array(sigmote_json_writer *writer);
void sigmote_json_end_array(sigmote_json_writer *writer);
void sigmote_json_key(sigmote_json_writer *writer, const char *key);

/* Text that is not UTF-8 fails the sink with SIGMOTE_ERR_MALFORMED. */
void sigmote_json_string(sigmote_json_writer *writer, const char *text);
void sigmote_json_sized_string(sigmote_json_writer *writer, const char *text, size_t size);

void sigmote_json_u64(sigmote_json_writer *writer, uint64_t value);
void sigmote_json_i64(sigmote_json_writer *writer, int64_t value);
void sigmote_json_bool(sigmote_json_writer *writer, bool value);
void sigmote_json_null(sigmote_json_writer *writer);

/* The bytes as a string of hex digits after "0x". */
void sigmote_json_hex(sigmote_json_writer *writer, const sigmote_source *data);

/* Starts a value that the caller writes to the returned sink, as JSON, by itself. */
sigmote_sink *sigmote_json_raw(sigmote_json_writer *writer);

#ifdef __cplusplus
}
#endif
#endif
