/* Whole numbers as decimal text. */
#ifndef SIGMOTE_CODEC_DECIMAL_H
#define SIGMOTE_CODEC_DECIMAL_H

#include <sigmote/io.h>

void sigmote_decimal_write(sigmote_sink *sink, uint64_t value);

#endif
