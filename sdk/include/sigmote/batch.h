/* Rows, and the batch that carries them to every ledger. See docs/reference/formats/batch.md. */
#ifndef SIGMOTE_BATCH_H
#define SIGMOTE_BATCH_H

#include <sigmote/io.h>
#include <stdbool.h>

#ifdef __cplusplus
extern "C" {
#endif

#define SIGMOTE_BATCH_VERSION 1
#define SIGMOTE_BATCH_HEADER_SIZE 54
#define SIGMOTE_SEQUEL_BATCH_SIZE 78
#define SIGMOTE_STREAM_ID_SIZE 16
#define SIGMOTE_HEAD_HASH_SIZE 24
#define SIGMOTE_MAX_CHANNELS 255
#define SIGMOTE_MAX_ATTACHMENT 64

/* mantissa × 10^exponent: 21.50 is {2150, -2}. */
typedef struct sigmote_value {
    int64_t mantissa;
    int8_t exponent;
    bool empty;
} sigmote_value;

/* `number` to so many decimals, rounded as printf does: 21.57f with 2 is {2157, -2}. The value is
 * empty for NaN, an infinity, a mantissa beyond 64 bits, or more than 128 decimals. Neither
 * function does floating-point arithmetic. */
sigmote_value sigmote_value_from_float(float number, unsigned decimals);
sigmote_value sigmote_value_from_double(double number, unsigned decimals);

typedef struct sigmote_row {
    const sigmote_value *values; /* One for each channel. */
    bool has_time;
    int64_t time_ns;           /* Since 1970 UTC. */
    const uint8_t *attachment; /* A binary CID, or NULL. */
    size_t attachment_size;
} sigmote_row;

/* Where a stream stands: its next sequence number and its running hash. */
typedef struct sigmote_head {
    uint64_t next;
    uint8_t hash[SIGMOTE_HEAD_HASH_SIZE];
} sigmote_head;

enum {
    SIGMOTE_BATCH_ROWS = 0,
    SIGMOTE_BATCH_GAP = 1,
    SIGMOTE_BATCH_SEALED = 2,
    SIGMOTE_BATCH_ROOT = 3,
    SIGMOTE_BATCH_SEQUEL = 4,
    SIGMOTE_BATCH_TEXT = 5 /* Rows that may have text, units and notes; see sigmote/text.h. */
};

/* The flags in the second byte of a body of rows. */
enum { SIGMOTE_BODY_NAMES = 1, SIGMOTE_BODY_TEXT = 2 };

/* The kind of batch that has this body of rows, which may have been sealed or behind a root. */
uint8_t sigmote_body_kind(const uint8_t *body, size_t size);

typedef struct sigmote_batch_header {
    uint8_t kind;
    uint8_t stream[SIGMOTE_STREAM_ID_SIZE];
    sigmote_head previous; /* `next` is the batch's first sequence number. */
    uint32_t count;
} sigmote_batch_header;

void sigmote_batch_header_write(uint8_t out[SIGMOTE_BATCH_HEADER_SIZE],
                                const sigmote_batch_header *header);
sigmote_status sigmote_batch_header_read(sigmote_batch_header *header, const uint8_t *batch,
                                         size_t size);

/* The head of the stream once a ledger has accepted `batch`. */
sigmote_status sigmote_batch_head(sigmote_head *head, const uint8_t *batch, size_t size);

bool sigmote_head_equal(const sigmote_head *a, const sigmote_head *b);

/* Delta-codes the rows of one batch, in either direction. */
typedef struct sigmote_row_coder {
    sigmote_value *last;
    size_t channels;
    bool timed;
    uint8_t more; /* A text coder's bits of the tag. */
    uint64_t time;
    uint64_t step;
} sigmote_row_coder;

/* `last` has room for `channels` values. To write a single row it may be NULL. */
void sigmote_row_coder_init(sigmote_row_coder *coder, sigmote_value *last, size_t channels);

void sigmote_row_write(sigmote_row_coder *coder, sigmote_sink *out, const sigmote_row *row);

/* Reads the row at `*offset` and moves that past it. `row` points into the coder and `attachment`.
 * SIGMOTE_ERR_UNSUPPORTED if it has words, which `sigmote_text_read` reads. */
sigmote_status sigmote_row_read(sigmote_row_coder *coder, sigmote_row *row,
                                uint8_t attachment[SIGMOTE_MAX_ATTACHMENT], size_t *offset,
                                const sigmote_source *in);

/* Reads a whole batch of SIGMOTE_BATCH_ROWS or SIGMOTE_BATCH_TEXT, which must outlive it. */
typedef struct sigmote_batch_reader {
    sigmote_batch_header header;
    const uint8_t *names; /* For each channel a length byte and a name; NULL if none were sent. */
    size_t names_size;
    sigmote_row_coder coder;
    sigmote_source source;
    size_t offset;
    uint32_t left;
    uint8_t attachment[SIGMOTE_MAX_ATTACHMENT];
} sigmote_batch_reader;

/* `values` is working space for at least as many channels as the batch has. */
sigmote_status sigmote_batch_open(sigmote_batch_reader *reader, sigmote_value *values,
                                  size_t capacity, const uint8_t *batch, size_t size);

/* SIGMOTE_END after the last row. `row` is valid until the next call. */
sigmote_status sigmote_batch_next(sigmote_batch_reader *reader, sigmote_row *row);

#ifdef __cplusplus
}
#endif
#endif
