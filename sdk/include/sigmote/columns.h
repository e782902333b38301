/* Thousands of rows at a time, in columns. This is for computers: a call takes up to 20 KB of
 * stack. See docs/device/delivery.md. */
#ifndef SIGMOTE_COLUMNS_H
#define SIGMOTE_COLUMNS_H

#include <sigmote/sha2.h>
#include <sigmote/text.h>

#ifdef __cplusplus
extern "C" {
#endif

/* A word for each row: word `n` of `count` is `data` from `offsets[n]` up to `offsets[n + 1]`. */
typedef struct sigmote_dictionary {
    const int32_t *codes; /* NULL if no row has a word. */
    const int32_t *offsets;
    size_t count;
    const uint8_t *data;
    size_t size;
} sigmote_dictionary;

typedef struct sigmote_column {
    const int64_t *mantissas;
    const int8_t *exponents;
    const uint8_t *present; /* NULL if no row has a value. */
    sigmote_dictionary text;
    sigmote_dictionary units;
} sigmote_column;

/* Any function refuses a code or an offset that is out of range with SIGMOTE_ERR_ARGUMENT. */
typedef struct sigmote_columns {
    size_t rows;
    const int64_t *times; /* INT64_MIN is unknown. */
    size_t channels;
    const sigmote_column *columns;
    sigmote_dictionary attachments;
    sigmote_word note; /* With `no_row`, that of the first row. */
    bool no_row;
} sigmote_columns;

/* Writes the rows as a batch has them. `coder` is for as many channels. */
void sigmote_columns_write(sigmote_text_coder *coder, sigmote_sink *out,
                           const sigmote_columns *block);

/* Hashes what the rows say, whichever way they are cut into blocks, and whatever empty channels
 * they have. `labels` tells the channels apart. */
sigmote_status sigmote_columns_digest(sigmote_sha256_context *hash, const sigmote_columns *block,
                                      const uint32_t *labels);

/* Stages the rows from `*done` on, and moves that past those that were staged. Text must be
 * allowed. With `pack`, on Linux, macOS or Windows, a record holds a run of rows. That is far
 * quicker and smaller, but damage costs the whole run, and a microcontroller cannot read it. */
SIGMOTE_MUST_USE
sigmote_status sigmote_outbox_stage_columns(sigmote_outbox *outbox, size_t *done,
                                            const sigmote_columns *block, bool pack);

/* Rows as they are read. The cell of channel `c` in row `r` is at `c * room + r`. */
typedef struct sigmote_table {
    size_t room;
    int64_t *times;
    int64_t *mantissas; /* It and the exponent are 0 where there is no value. */
    int8_t *exponents;
    uint8_t *present;
    int32_t *codes;           /* Text for each channel, then units; NULL for SIGMOTE_BATCH_ROWS. */
    uint8_t *attached;        /* The size of each row's attachment, */
    sigmote_sink attachments; /* and their bytes. */
    bool open_ended;          /* Bytes after the last row are no fault. */
    size_t rows;
    sigmote_word note; /* It stands before the rows. Without any, it took a sequence number. */
    /* Private */
    bool held;
    sigmote_row row;
    sigmote_words words;
} sigmote_table;

/* Fills `table` with the next rows, up to the next note. SIGMOTE_END after the last. */
sigmote_status sigmote_table_read(sigmote_table *table, sigmote_batch_reader *reader,
                                  sigmote_text_coder *coder);

#ifdef __cplusplus
}
#endif
#endif
