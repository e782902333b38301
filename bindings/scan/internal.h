#ifndef SIGMOTE_SCAN_INTERNAL_H
#define SIGMOTE_SCAN_INTERNAL_H

#include <sigmote/scan.h>

#define NO_TIME INT64_MIN

static inline bool is_digit(char c) {
    return c >= '0' && c <= '9';
}

static inline bool is_blank(char c) {
    return c == ' ' || c == '\t';
}

static inline bool is_letter(char c) {
    return (c | 32) >= 'a' && (c | 32) <= 'z';
}

/* Without blanks, and without the marks that keep a spreadsheet from reformatting a cell. */
sigmote_scan_text sigmote_scan_unwrap(sigmote_scan_text text);

/* Copies `text` with ASCII for typographic and full-width signs, and says how long the copy is.
 * It has no NUL, and stops where `room` ends. */
size_t sigmote_scan_fold(char *out, size_t room, sigmote_scan_text text);

bool sigmote_scan_is_missing(const sigmote_scan_rules *rules, sigmote_scan_text text);

/* The time of the row in `cells`, or NO_TIME. */
sigmote_scan_status sigmote_scan_time(sigmote_scan_clock *clock, int64_t *time_ns,
                                      const sigmote_scan_rules *rules,
                                      const sigmote_scan_text *cells);

/* Adds the row in `scan->cells`. Unless `sure`, it needs a time or a value. */
sigmote_scan_status sigmote_scan_row(sigmote_scan *scan, int64_t line, bool sure);

#endif
