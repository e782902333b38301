/* The loops by which `sigmote send` knows rows again. This is no part of the SDK.
 *
 * A print is 32 bits that stand for a part of a cell at its time, and 0 if that part is empty.
 * Outboxes store them, so they must never change. See docs/reference/formats/outbox.md. */
#ifndef SIGMOTE_PRINTS_H
#define SIGMOTE_PRINTS_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* Equal numbers have one print, whatever their trailing zeros. */
void sigmote_prints_of_values(uint32_t *prints, size_t rows, const int64_t *times,
                              const int64_t *mantissas, const int8_t *exponents,
                              const uint8_t *present);

/* Joins each row's word into its print. A row is left out if it has no word, or if `filled` is
 * given and neither that nor its print is set: a unit alone says nothing. */
void sigmote_prints_add_words(uint32_t *prints, size_t rows, const int64_t *times,
                              const int32_t *codes, const int32_t *offsets, const uint8_t *data,
                              const uint32_t *filled);

/* A row's key starts as its time, and gains the print of each column under that one's label. */
void sigmote_prints_fold(uint64_t *keys, size_t rows, const uint32_t *prints, uint64_t label);

/* The earliest and the latest time, into `span`. Returns how many rows have none. */
size_t sigmote_prints_span(int64_t span[2], size_t rows, const int64_t *times);

/* Rows by their key, which is a time or is folded from one. Those without a time are left out. */
typedef struct {
    size_t rows;
    const int64_t *times;
    const uint64_t *keys;
    uint8_t *marks;
} sigmote_prints_side;

/* Fills `table`, of `slots + side->rows` zeros, with the rows whose mark is 0. `slots` is a power
 * of two above their number. */
void sigmote_prints_index(uint32_t *table, size_t slots, const sigmote_prints_side *side);

/* Sets the marks of pairs of rows that have one key and no mark yet. */
void sigmote_prints_pair(uint32_t *table, size_t slots, const sigmote_prints_side *indexed,
                         const sigmote_prints_side *other);

/* Sets the mark of each row of `other` whose key is in the table. */
void sigmote_prints_meet(const uint32_t *table, size_t slots, const sigmote_prints_side *indexed,
                         const sigmote_prints_side *other);

/* Copies the items, of `width` bytes, whose mark is not 0. */
void sigmote_prints_take(uint8_t *out, size_t rows, const uint8_t *items, size_t width,
                         const uint8_t *marks);

#endif
