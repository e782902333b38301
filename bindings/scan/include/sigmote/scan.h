/* Turns the cells of a file of readings into columns, for the Python package.
 *
 * Python works out how a file is written and fills in these structs. Whatever a cell means is
 * decided here, by sigmote_scan_add(), whether the row was split here or by a library. */
#ifndef SIGMOTE_SCAN_H
#define SIGMOTE_SCAN_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define SIGMOTE_SCAN_MAX_COLUMNS 1024
#define SIGMOTE_SCAN_MAX_FOLDED 160
#define SIGMOTE_SCAN_MAX_PATTERNS 256
#define SIGMOTE_SCAN_MAX_TIME_PARTS 8
#define SIGMOTE_SCAN_SLOTS 512

typedef enum {
    SIGMOTE_SCAN_OK,
    SIGMOTE_SCAN_FULL,       /* Take the block's rows out first. */
    SIGMOTE_SCAN_NO_PATTERN, /* None fits `clock.text`. */
    SIGMOTE_SCAN_NO_DAY,     /* One fits, but the calendar has no such day. */
    SIGMOTE_SCAN_NO_SPAN,    /* None holds `clock.local_s`. */
    SIGMOTE_SCAN_FAR,        /* A count is outside `clock.least` to `clock.most`. */
    SIGMOTE_SCAN_RANGE,      /* The time does not fit 64 bits of nanoseconds. */
    SIGMOTE_SCAN_AMBIGUOUS,  /* The cell in column `culprit` needs the decimal mark. */
    SIGMOTE_SCAN_UNEXPECTED, /* The spare column `culprit` holds something. */
    SIGMOTE_SCAN_NO_NUMBER,  /* Only with `numbers_only`. */
    SIGMOTE_SCAN_LONG,       /* The row has more text than `max_text`. */
    SIGMOTE_SCAN_DOUBT,      /* The line may be no row. */
    SIGMOTE_SCAN_MEMORY
} sigmote_scan_status;

typedef struct {
    const char *at;
    size_t size;
} sigmote_scan_text;

/* One cell */

typedef struct {
    int64_t mantissa;
    int exponent;
} sigmote_scan_value;

typedef struct {
    char mark;           /* '.', ',' or 0 while unknown. */
    bool point_is_usual; /* Whether 1.234 may settle the mark. */
    bool lists_are_numbers;
    int digits;                /* Round to so many, unless 0. */
    const char *missing_words; /* In lower case, each followed by a line feed. */
    const sigmote_scan_value *missing_values;
    size_t missing_count;
} sigmote_scan_rules;

/* It is empty if it has neither a value nor text. */
typedef struct {
    bool has_value;
    bool rounded;   /* To 18 digits, unasked. */
    bool ambiguous; /* It has one value under each mark. `value` is that under the point. */
    char shows;     /* The mark that it is evidence of, or 0. */
    sigmote_scan_value value;
    sigmote_scan_text text, unit; /* In the input, or in `folded`. */
    char folded[SIGMOTE_SCAN_MAX_FOLDED];
} sigmote_scan_cell;

void sigmote_scan_judge(sigmote_scan_cell *cell, const sigmote_scan_rules *rules, const char *text,
                        size_t size);

/* Times */

/* As for strptime: %Y %y %m %d %j %H %M %S %f and %%. Besides, %-M and %-S may have one digit, and
 * %K is hours and minutes as one number. A space stands for any run of them. */
typedef struct {
    char text[SIGMOTE_SCAN_MAX_FOLDED];
    int year, month, day; /* Where the text has no directive for them. */
    char half;            /* 'a' or 'p' on a clock of 12 hours, else 0. */
    bool zoned;
    int offset_s;
    int64_t from, until; /* Unless they are equal, the local times for which the offset holds. */
} sigmote_scan_pattern;

/* Local times, in seconds, that have one offset from UTC and no other. */
typedef struct {
    int64_t from, until;
    int offset_s;
} sigmote_scan_span;

typedef struct {
    int parts[SIGMOTE_SCAN_MAX_TIME_PARTS]; /* The columns of a time. */
    size_t part_count;
    int zone_part;  /* A column that names the zone, or -1. */
    bool intervals; /* Each part ends at its first slash. */

    sigmote_scan_pattern patterns[SIGMOTE_SCAN_MAX_PATTERNS];
    size_t pattern_count, last_pattern;

    int64_t unit_ns; /* Unless 0, times are counts of this unit since `origin_s`. */
    int64_t origin_s, least, most;
    bool counts_are_local;

    const sigmote_scan_span *spans;
    size_t span_count, last_span;

    bool given; /* The next row's time is `given_ns`. */
    int64_t given_ns;

    char text[SIGMOTE_SCAN_MAX_FOLDED]; /* The last row's parts, joined by spaces. */
    int64_t local_s, fraction_ns;
    bool took_local;          /* Some time has stated no zone. */
    int64_t last_ns, step_ns; /* The last time, or INT64_MIN, and the last step that was not 0. */
} sigmote_scan_clock;

/* Reads `text` as `pattern` says, without regard to its zone. */
sigmote_scan_status sigmote_scan_match(int64_t *seconds, int64_t *fraction_ns,
                                       const sigmote_scan_pattern *pattern, const char *text);

/* Rows */

/* The layout of sigmote.blocks.Words. */
typedef struct {
    int32_t *codes, *offsets;
    char *data;
    size_t count, room;                /* Words besides the empty one; bytes of `data`. */
    size_t last_row;                   /* The one that brought the last word, from 1. */
    int32_t slots[SIGMOTE_SCAN_SLOTS]; /* The code of the last word with each hash. */
} sigmote_scan_words;

typedef struct {
    int source, text_source, unit_source; /* Columns; the last two may be -1. */
    bool skips_row_numbers;
    sigmote_scan_text unit; /* For cells that state none. */
    int64_t *mantissas;
    int8_t *exponents;
    uint8_t *present;
    sigmote_scan_words text, units;
    int64_t word_line; /* Of the first cell with text and no value, or 0. */
} sigmote_scan_channel;

/* A column that is no channel as long as it holds nothing, or nothing but row numbers. */
typedef struct {
    int source;
    bool skips_row_numbers;
} sigmote_scan_spare;

typedef struct {
    sigmote_scan_rules rules;
    sigmote_scan_clock clock;
    bool numbers_only;
    size_t max_text;
    const sigmote_scan_spare *spares;
    size_t spare_count;
    bool counts_rows; /* No other row number is skipped than `row_number`, which each row raises. */
    int64_t row_number;

    sigmote_scan_channel *channels;
    size_t channel_count, capacity, rows, text_size;
    int64_t *times, *lines;
    int64_t since_ns, until_ns; /* Of all rows so far. */

    int culprit;
    sigmote_scan_text cells[SIGMOTE_SCAN_MAX_COLUMNS];
    char unescaped[4096]; /* For cells that are not as they stand in the input. */
} sigmote_scan;

sigmote_scan *sigmote_scan_new(void);
void sigmote_scan_free(sigmote_scan *scan);

/* Drops the rows and the channels, and makes room for new ones, which the caller then describes. */
bool sigmote_scan_reshape(sigmote_scan *scan, size_t channels, size_t capacity);
void sigmote_scan_drop_rows(sigmote_scan *scan);

/* Adds the row whose cells stand in `text`, each followed by a byte 0xFF. */
sigmote_scan_status sigmote_scan_add(sigmote_scan *scan, int64_t line, const char *text,
                                     size_t size);

/* Rows that need no care. Each function adds them until it meets any other. */

typedef struct {
    const char *text;
    size_t size, at;
    int64_t line; /* Of the byte `at`. */
} sigmote_scan_input;

typedef struct {
    char separator; /* ' ' for any run of blanks; 0 for none. */
    bool gaps;      /* With ' ': a single space separates nothing. */
    bool may_be_short, may_start_with_word;
    size_t width, max_line;
    int joined; /* This cell and the next are one, or -1. */
} sigmote_scan_dialect;

void sigmote_scan_lines(sigmote_scan *scan, sigmote_scan_input *input,
                        const sigmote_scan_dialect *dialect);

/* The text of a row that a library has parsed, with a byte 1 for the inside of each string that is
 * a cell, a 2 for each number, true, false or null, and a 3 for each bare word. */
typedef struct {
    const char *text;
    const int *columns; /* Of each of those cells. */
} sigmote_scan_template;

void sigmote_scan_alike(sigmote_scan *scan, sigmote_scan_input *input, size_t width,
                        const sigmote_scan_template *templates, size_t count);

#endif
