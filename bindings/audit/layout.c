#include <sigmote/audit.h>
#include <stdbool.h>
#include <string.h>

/* The longest number has a sign, 19 digits and 127 zeros. */
enum { CELL_ROOM = 160, BILLION = 1000000000, DAY = 86400 };

/* Cells are written backwards. Each of these takes the end and returns the start. */
static char *digits(char *end, uint64_t value, int at_least) {
    for (; value || at_least > 0; value /= 10, at_least--) {
        *--end = (char)('0' + value % 10);
    }
    return end;
}

static char *field(char *end, char before, int64_t value, int width) {
    end = digits(end, (uint64_t)value, width);
    *--end = before;
    return end;
}

static char *number(char *end, int64_t mantissa, int exponent) {
    uint64_t size = mantissa < 0 ? 0 - (uint64_t)mantissa : (uint64_t)mantissa;
    if (exponent < 0) {
        for (; exponent < 0; exponent++, size /= 10) {
            *--end = (char)('0' + size % 10);
        }
        *--end = '.';
    }
    end = digits(digits(end, 0, size ? exponent : 0), size, 1);
    if (mantissa < 0) {
        *--end = '-';
    }
    return end;
}

/* Rounds down, and leaves the remainder in `value`. */
static int64_t divide(int64_t *value, int64_t by) {
    int64_t under = *value % by < 0, quotient = *value / by - under;
    *value = *value % by + under * by;
    return quotient;
}

static char *date(char *end, int64_t days) {
    /* Years that start in March end in their leap day. The year 1600 starts such a cycle. */
    days += 135080;
    int64_t centuries = (4 * days + 3) / 146097;
    days -= 146097 * centuries / 4;
    int64_t years = (4 * days + 3) / 1461;
    days -= 1461 * years / 4;
    int64_t months = (5 * days + 2) / 153;
    end = field(end, '-', days - (153 * months + 2) / 5 + 1, 2);
    end = field(end, '-', (months + 2) % 12 + 1, 2);
    return digits(end, (uint64_t)(1600 + 100 * centuries + years + (months >= 10)), 4);
}

/* As `sigmote.rows.format_time` does. */
static char *moment(char *end, int64_t nanoseconds) {
    int64_t seconds = divide(&nanoseconds, BILLION), days = divide(&seconds, DAY);
    *--end = 'Z';
    if (nanoseconds) {
        int width = 9;
        for (; nanoseconds % 1000 == 0; nanoseconds /= 1000) {
            width -= 3;
        }
        end = field(end, '.', nanoseconds, width);
    }
    end = field(field(end, ':', seconds % 60, 2), ':', seconds / 60 % 60, 2);
    return date(field(end, 'T', seconds / 3600, 2), days);
}

static sigmote_audit_text cell(char *end, const sigmote_audit_part *part, size_t row) {
    const char *start = end;
    if (part->kind == SIGMOTE_AUDIT_WORD) {
        const int32_t *ends = part->words.offsets + part->words.codes[row];
        const char *word = (const char *)part->words.data + ends[0];
        return (sigmote_audit_text){word, (size_t)(ends[1] - ends[0])};
    }
    if (part->kind == SIGMOTE_AUDIT_NUMBER && part->numbers.present[row]) {
        start = number(end, part->numbers.mantissas[row], part->numbers.exponents[row]);
    } else if (part->kind == SIGMOTE_AUDIT_TIME && part->times[row] != INT64_MIN) {
        start = moment(end, part->times[row]);
    } else if (part->kind == SIGMOTE_AUDIT_SEQUENCE) {
        start = digits(end, part->first + row, 1);
    }
    return (sigmote_audit_text){start, (size_t)(end - start)};
}

static char *put(char *out, sigmote_audit_text text) {
    if (text.size) {
        memcpy(out, text.data, text.size);
    }
    return out + text.size;
}

/* The end of the row, or NULL if it would pass `limit`. */
static char *lay_out_row(char *out, const char *limit, size_t row, const sigmote_audit_part *parts,
                         size_t count) {
    char room[CELL_ROOM];
    bool opened = false;
    for (const sigmote_audit_part *part = parts; part < parts + count; part++) {
        sigmote_audit_text lead = opened ? part->joining : part->opening;
        sigmote_audit_text text = cell(room + sizeof room, part, row);
        if (part->kind == SIGMOTE_AUDIT_FIXED || (lead.data && text.size)) {
            if (lead.size + text.size + part->closing.size > (size_t)(limit - out)) {
                return NULL;
            }
            out = put(put(put(out, lead), text), part->closing);
            opened = part->kind != SIGMOTE_AUDIT_FIXED;
        }
    }
    return out;
}

size_t sigmote_audit_lay_out(char *out, size_t capacity, size_t *row, size_t rows,
                             const sigmote_audit_part *parts, size_t count) {
    char *end = out;
    for (; *row < rows; ++*row) {
        char *next = lay_out_row(end, out + capacity, *row, parts, count);
        if (!next) {
            break;
        }
        end = next;
    }
    return (size_t)(end - out);
}
