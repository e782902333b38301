/* One row of a block. */
#ifndef SIGMOTE_CODEC_COLUMNS_H
#define SIGMOTE_CODEC_COLUMNS_H

#include <sigmote/columns.h>

typedef struct block_row {
    sigmote_row row;
    sigmote_words words;
    sigmote_value values[SIGMOTE_MAX_CHANNELS];
    sigmote_word text[SIGMOTE_MAX_CHANNELS];
    sigmote_word units[SIGMOTE_MAX_CHANNELS];
} block_row;

/* Call it once for a block, before `sigmote_columns_row`. */
sigmote_status sigmote_columns_start(block_row *out, const sigmote_columns *block);

sigmote_status sigmote_columns_row(block_row *out, const sigmote_columns *block, size_t index);

#endif
