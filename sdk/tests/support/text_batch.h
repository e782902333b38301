/* Reads a batch with its words, and compares words. */
#ifndef SIGMOTE_TESTS_TEXT_BATCH_H
#define SIGMOTE_TESTS_TEXT_BATCH_H

#include "check.h"
#include <sigmote/text.h>

enum { TEXT_BATCH_WORDS = 4096 };

typedef struct text_batch {
    sigmote_batch_reader reader;
    sigmote_text_coder coder;
    sigmote_row row;
    sigmote_words words;
    sigmote_value values[SIGMOTE_MAX_CHANNELS];
    sigmote_word memory[TEXT_BATCH_WORDS];
} text_batch;

static inline sigmote_status text_batch_open(text_batch *in, const uint8_t *batch, size_t size) {
    sigmote_text_coder_init(&in->coder, &in->reader.coder, in->memory, TEXT_BATCH_WORDS, size);
    return sigmote_batch_open(&in->reader, in->values, SIGMOTE_MAX_CHANNELS, batch, size);
}

static inline sigmote_status text_batch_next(text_batch *in) {
    return sigmote_batch_next_text(&in->reader, &in->coder, &in->row, &in->words);
}

static inline bool same_word(sigmote_word a, sigmote_word b) {
    return a.size == b.size && (a.size == 0 || memcmp(a.data, b.data, a.size) == 0);
}

static inline bool same_words(const sigmote_words *a, const sigmote_words *b, size_t channels) {
    const sigmote_word none = {0};
    bool same = same_word(a->note, b->note) && a->no_row == b->no_row;
    for (size_t i = 0; i < channels; i++) {
        same &= same_word(a->text ? a->text[i] : none, b->text ? b->text[i] : none) &&
                same_word(a->units ? a->units[i] : none, b->units ? b->units[i] : none);
    }
    return same;
}

#endif
