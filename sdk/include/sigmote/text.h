/* Text, units and notes in rows. A firmware that calls none of this links none of it.
 * See docs/reference/formats/batch.md.
 *
 *     static uint8_t buffer[256];
 *     static sigmote_word words[SIGMOTE_TEXT_WORDS(2, 8)];
 *     static sigmote_text_space space = {.buffer = buffer, .buffer_size = sizeof buffer,
 *                                        .words = words, .word_count = SIGMOTE_TEXT_WORDS(2, 8)};
 *     sigmote_outbox_allow_text(&outbox, &space);
 *
 *     sigmote_word text[2] = {[1] = sigmote_word_of("ALARM")};
 *     sigmote_outbox_append_text_now(&outbox, &clock, values, &(sigmote_words){.text = text});
 */
#ifndef SIGMOTE_TEXT_H
#define SIGMOTE_TEXT_H

#include <sigmote/outbox.h>

#ifdef __cplusplus
extern "C" {
#endif

/* In bytes: all the text and units of one row, and a note. */
#define SIGMOTE_MAX_TEXT 16384
#define SIGMOTE_MAX_NOTE 12288

/* The words that a space needs for so many channels, and so many different texts and units in a
 * batch. Any further ones are spelled out each time. */
#define SIGMOTE_TEXT_WORDS(channels, different) (8 * (channels) + 3 * (different))

/* UTF-8, which need not end in a NUL. An empty word is none. */
typedef struct sigmote_word {
    const char *data;
    uint32_t size;
    uint32_t code; /* After reading: its number among the words of its column, from 1. */
} sigmote_word;

/* `text` may be NULL. */
sigmote_word sigmote_word_of(const char *text);

/* What a row says besides its time, values and attachment. */
typedef struct sigmote_words {
    const sigmote_word *text;  /* One for each channel, or NULL. */
    const sigmote_word *units; /* Likewise. */
    sigmote_word note;         /* It stands before the row. */
    bool no_row;               /* The note is all: readers pass over the row that carries it. */
} sigmote_words;

/* Codes the words of one batch's rows, in either direction. */
typedef struct sigmote_text_coder {
    /* Private */
    sigmote_row_coder *rows;
    sigmote_word *memory;
    size_t capacity;
    size_t size;
    size_t known;
    bool started;
    uint8_t lists;
    uint8_t listed[64];
} sigmote_text_coder;

/* For rows of about `size` bytes in all. `memory` has 4 words for each channel, and 4 for every 3
 * different words that are to be remembered. To write a single row it may be NULL. */
void sigmote_text_coder_init(sigmote_text_coder *coder, sigmote_row_coder *rows,
                             sigmote_word *memory, size_t capacity, size_t size);

/* Whether any row so far had words, which makes the batch one of SIGMOTE_BATCH_TEXT. */
bool sigmote_text_coder_used(const sigmote_text_coder *coder);

/* Unless the coder is for a single row, `out` is a buffer's sink. */
void sigmote_text_write(sigmote_text_coder *coder, sigmote_sink *out, const sigmote_row *row,
                        const sigmote_words *words);

/* As `sigmote_row_read`, from a buffer's source. `words` points into the coder and the buffer.
 * SIGMOTE_ERR_SPACE for a word that the coder had no room to remember. */
sigmote_status sigmote_text_read(sigmote_text_coder *coder, sigmote_row *row, sigmote_words *words,
                                 uint8_t attachment[SIGMOTE_MAX_ATTACHMENT], size_t *offset,
                                 const sigmote_source *in);

/* As `sigmote_batch_next`, for a batch of either kind. `coder` was made for the reader's. */
sigmote_status sigmote_batch_next_text(sigmote_batch_reader *reader, sigmote_text_coder *coder,
                                       sigmote_row *row, sigmote_words *words);

/* Writes the words read so far in one column, in the order of their codes, and in `ends` where each
 * ends. Returns their number; with `ends` NULL, only that. A unit's column is `channels` further.
 */
size_t sigmote_text_dictionary(const sigmote_text_coder *coder, sigmote_sink *out, int32_t *ends,
                               size_t column);

/* The memory in which an outbox and its client handle text. */
struct sigmote_draft;
typedef struct sigmote_text_space {
    uint8_t *buffer; /* Holds one row as it is stored; it bounds a row's size. */
    size_t buffer_size;
    sigmote_word *words;
    size_t word_count;
    /* Private */
    sigmote_status (*add)(struct sigmote_text_space *space, struct sigmote_draft *draft,
                          const sigmote_entry *entry);
    sigmote_text_coder writer;
} sigmote_text_space;

/* Call it after each opening, before the client runs: until then, a stored row with text holds up
 * delivery with SIGMOTE_ERR_UNSUPPORTED. `space` must outlive the outbox's use. */
SIGMOTE_MUST_USE
sigmote_status sigmote_outbox_allow_text(sigmote_outbox *outbox, sigmote_text_space *space);

/* As `sigmote_outbox_append` and `sigmote_outbox_append_now`. SIGMOTE_ERR_NOT_STARTED unless text
 * is allowed, and SIGMOTE_ERR_SPACE if the space is too small for the row. */
SIGMOTE_MUST_USE
sigmote_status sigmote_outbox_append_text(sigmote_outbox *outbox, const sigmote_row *row,
                                          const sigmote_words *words);
SIGMOTE_MUST_USE
sigmote_status sigmote_outbox_append_text_now(sigmote_outbox *outbox, const sigmote_clock *clock,
                                              const sigmote_value *values,
                                              const sigmote_words *words);

#ifdef __cplusplus
}
#endif
#endif
