/* The loops over cells behind `sigmote audit` and `sigmote read`. This is no part of the SDK. */
#ifndef SIGMOTE_AUDIT_H
#define SIGMOTE_AUDIT_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* As in `sigmote.blocks.Column`. */
typedef struct {
    const int64_t *mantissas;
    const int8_t *exponents;
    const uint8_t *present;
} sigmote_audit_numbers;

/* As in `sigmote.blocks.Words`. */
typedef struct {
    const int32_t *codes;
    const int32_t *offsets;
    const uint8_t *data;
    size_t count;
} sigmote_audit_words;

/* A row's digest is the top halves of two sums. Each adds up 32-bit pieces of the row's cells,
 * times random 64-bit keys: the multiply-shift family of universal hashes. Without the keys, two
 * rows that differ get one digest with a chance near 2^-62. An empty cell adds nothing. */
#define SIGMOTE_AUDIT_CELL_KEYS 6
#define SIGMOTE_AUDIT_WORD_KEYS 36

/* `sums` has two for each row. */
void sigmote_audit_add_numbers(uint64_t *sums, size_t rows, const uint64_t *cell_keys,
                               const sigmote_audit_numbers *numbers);

/* `scratch` has room for one a word. */
void sigmote_audit_add_words(uint64_t *sums, size_t rows, const uint64_t *cell_keys,
                             const sigmote_audit_words *words, const uint64_t *word_keys,
                             uint64_t *scratch);

typedef struct {
    double value;
    int64_t mantissa;
    int64_t exponent;
    int64_t place; /* A time, or a row's number */
    bool present;
} sigmote_audit_point;

/* `points` has the lowest and the highest of each bucket. A row in bucket -1 is passed over. */
void sigmote_audit_widen(sigmote_audit_point *points, size_t rows, const int64_t *buckets,
                         const int64_t *places, const sigmote_audit_numbers *numbers);

typedef enum {
    SIGMOTE_AUDIT_FIXED,
    SIGMOTE_AUDIT_NUMBER,
    SIGMOTE_AUDIT_WORD,
    SIGMOTE_AUDIT_TIME,
    SIGMOTE_AUDIT_SEQUENCE
} sigmote_audit_kind;

typedef struct {
    const char *data;
    size_t size;
} sigmote_audit_text;

/* A piece of each line of output. It is led by `opening` if no cell was written since the last
 * fixed part, and else by `joining`. A cell that is empty, or whose lead is NULL, is left out. */
typedef struct {
    sigmote_audit_kind kind;
    sigmote_audit_text opening, joining, closing;
    sigmote_audit_numbers numbers;
    sigmote_audit_words words;
    const int64_t *times;
    uint64_t first;
} sigmote_audit_part;

/* Writes whole rows from `*row` on, while they fit, and advances it. Returns the bytes written. */
size_t sigmote_audit_lay_out(char *out, size_t capacity, size_t *row, size_t rows,
                             const sigmote_audit_part *parts, size_t count);

#endif
