/* Finds the cells of rows that need no care. Any other row is left to Python's csv and json. */
#include "internal.h"

#include <ctype.h>
#include <string.h>

static const char *skip_blanks(const char *at, const char *end, char separator) {
    while (at < end && is_blank(*at) && (*at != separator || separator == ' ')) {
        at++;
    }
    return at;
}

static const char *end_of_cell(const char *at, const char *end, const sigmote_scan_dialect *d) {
    char separator = d->separator;
    if (separator != ' ') {
        while (at < end && (*at != separator || !separator)) {
            at++;
        }
        return at;
    }
    while (at < end && (!is_blank(*at) || (d->gaps && *at == ' ' && !is_blank(at[1])))) {
        at++;
    }
    return at;
}

/* `end` is the line's line feed. */
static bool split_line(sigmote_scan_text *cells, const char *at, const char *end,
                       const sigmote_scan_dialect *d) {
    size_t count = 0;
    for (bool more = true, joining = false; more;) {
        const char *start = skip_blanks(at, end, d->separator), *stop;
        if (start == end && d->separator == ' ') {
            break;
        }
        if (*start == '"') {
            start++;
            stop = memchr(start, '"', (size_t)(end - start));
            if (!stop || d->gaps || joining || end_of_cell(stop, end, d) != stop + 1) {
                return false;
            }
            at = stop + 1;
        } else {
            at = stop = end_of_cell(start, end, d);
        }
        if (joining) {
            cells[count - 1].size = (size_t)(stop - cells[count - 1].at);
        } else if (count < d->width) {
            cells[count++] = (sigmote_scan_text){start, (size_t)(stop - start)};
        } else if (stop > start) {
            return false;
        }
        joining = !joining && d->joined >= 0 && count == (size_t)d->joined + 1;
        more = at++ < end;
    }
    if (count < d->width && !d->may_be_short) {
        return false;
    }
    while (count < d->width) {
        cells[count++] = (sigmote_scan_text){end, 0};
    }
    return true;
}

/* Comments, repeated headings and totals start so. */
static bool starts_oddly(const sigmote_scan_text *cells, const sigmote_scan_dialect *d) {
    size_t first = 0;
    while (first + 1 < d->width && !cells[first].size) {
        first++;
    }
    char c = (char)(cells[first].size ? *cells[first].at : '#');
    return c == '#' || c == '/' || c == '`' || c == '*' ||
           (!d->may_start_with_word && !is_digit(c) && c != '-' && c != '+' && c != '.');
}

void sigmote_scan_lines(sigmote_scan *scan, sigmote_scan_input *input,
                        const sigmote_scan_dialect *dialect) {
    for (;; input->line++) {
        const char *at = input->text + input->at, *end = memchr(at, '\n', input->size - input->at);
        if (!end || (size_t)(end - at) > dialect->max_line) {
            return;
        }
        if (end > at &&
            (!split_line(scan->cells, at, end, dialect) || starts_oddly(scan->cells, dialect) ||
             sigmote_scan_row(scan, input->line, false))) {
            return;
        }
        input->at += (size_t)(end - at) + 1;
    }
}

static const char *skip_digits(const char *at, const char *end) {
    const char *start = at;
    while (at < end && is_digit(*at)) {
        at++;
    }
    return at > start ? at : NULL;
}

/* The end of a number, true, false or null, or NULL. */
static const char *skip_literal(const char *at, const char *end) {
    if (at < end && is_letter(*at)) {
        const char *word = *at == 't' ? "true" : *at == 'f' ? "false" : "null";
        size_t size = strlen(word);
        return (size_t)(end - at) >= size && !memcmp(at, word, size) ? at + size : NULL;
    }
    at += at < end && *at == '-';
    at = at < end && *at == '0' ? at + 1 : skip_digits(at, end);
    if (at && at < end && *at == '.') {
        at = skip_digits(at + 1, end);
    }
    if (at && end - at > 1 && (*at | 32) == 'e') {
        at = skip_digits(at + 1 + (at[1] == '-' || at[1] == '+'), end);
    }
    return at;
}

static const char *skip_string(const char *at, const char *end, bool bare) {
    const char *start = at;
    while (at < end && (uint8_t)*at >= ' ' && *at != '"' && *at != '\\' &&
           !(bare && (*at == ' ' || *at == ',' || *at == '=' || *at == '#'))) {
        at++;
    }
    return bare && at == start ? NULL : at;
}

/* Reads the escapes of quotes, and of such letters as are composed already: those of Latin and
 * Cyrillic scripts, and ideographs. The end of the escape at `at`, or NULL. */
static const char *unescape(char **out, const char *at, const char *end) {
    if (end - at > 1 && (at[1] == '"' || at[1] == '\\' || at[1] == '/')) {
        *(*out)++ = at[1];
        return at + 2;
    }
    unsigned point = 0;
    for (int i = 2; i < 6; i++) {
        if (end - at < 6 || at[1] != 'u' || !isxdigit((uint8_t)at[i])) {
            return NULL;
        }
        point = point * 16 + (unsigned)(is_digit(at[i]) ? at[i] - '0' : (at[i] | 32) - 'a' + 10);
    }
    if (point >= 0x4E00 && point < 0xA000) {
        *(*out)++ = (char)(0xE0 | point >> 12);
        *(*out)++ = (char)(0x80 | (point >> 6 & 63));
    } else if ((point >= 0xA0 && point < 0x300) || (point >= 0x400 && point < 0x480)) {
        *(*out)++ = (char)(0xC0 | point >> 6);
    } else {
        return NULL;
    }
    *(*out)++ = (char)(0x80 | (point & 63));
    return at + 6;
}

/* Copies a string that has escapes to `*room`. Its end, or NULL. */
static const char *copy_string(sigmote_scan_text *cell, char **room, const char *room_end,
                               const char *at, const char *end) {
    cell->at = *room;
    while (at) {
        const char *stop = skip_string(at, end, false);
        if (stop - at + 3 > room_end - *room) {
            return NULL;
        }
        memcpy(*room, at, (size_t)(stop - at));
        *room += stop - at;
        if (stop == end || *stop != '\\') {
            cell->size = (size_t)(*room - cell->at);
            return stop;
        }
        at = unescape(room, stop, end);
    }
    return NULL;
}

/* Where the row ends, or NULL if it is not like `template`. */
static const char *fill(sigmote_scan *scan, int64_t *line_feeds, const char *at, const char *end,
                        const sigmote_scan_template *template) {
    const int *column = template->columns;
    char *room = scan->unescaped;
    for (const char *wanted = template->text; *wanted; wanted++) {
        if ((uint8_t)*wanted > 3) {
            if (at == end || *at != *wanted) {
                return NULL;
            }
            at++;
            *line_feeds += *wanted == '\n';
            continue;
        }
        const char *stop =
            *wanted == 2 ? skip_literal(at, end) : skip_string(at, end, *wanted == 3);
        if (!stop) {
            return NULL;
        }
        bool is_null = *wanted == 2 && *at == 'n';
        sigmote_scan_text *cell = &scan->cells[*column++];
        *cell = (sigmote_scan_text){at, is_null ? 0 : (size_t)(stop - at)};
        bool escaped = *wanted == 1 && stop < end && *stop == '\\';
        at = escaped ? copy_string(cell, &room, scan->unescaped + sizeof scan->unescaped, at, end)
                     : stop;
        if (!at) {
            return NULL;
        }
    }
    return at;
}

void sigmote_scan_alike(sigmote_scan *scan, sigmote_scan_input *input, size_t width,
                        const sigmote_scan_template *templates, size_t count) {
    if (!input->text) {
        return;
    }
    const char *end = input->text + input->size;
    for (size_t last = 0, misses = 0; misses < count;) {
        const char *at = input->text + input->at;
        int64_t line = input->line, line_feeds = 0;
        for (; at < end && (is_blank(*at) || *at == '\n' || *at == ','); at++) {
            line += *at == '\n';
        }
        for (size_t i = 0; i < width; i++) {
            scan->cells[i] = (sigmote_scan_text){at, 0};
        }
        const char *stop = fill(scan, &line_feeds, at, end, &templates[last]);
        if (!stop) {
            last = (last + 1) % count;
            misses++;
        } else if (sigmote_scan_row(scan, line, true)) {
            return;
        } else {
            input->at = (size_t)(stop - input->text);
            input->line = line + line_feeds;
            misses = 0;
        }
    }
}
