/* A row's time, from a pattern that Python has recognised or from a count. */
#include "internal.h"

#include <string.h>

#define SECOND 1000000000
#define DAY_S 86400

typedef struct {
    int year, month, day, day_of_year, hour, minute, second;
    int64_t fraction_ns;
} moment;

static bool is_leap(int year) {
    return year % 4 == 0 && (year % 100 != 0 || year % 400 == 0);
}

static bool count_days(int64_t *days, const moment *m) {
    static const int BEFORE[] = {0, 31, 59, 90, 120, 151, 181, 212, 243, 273, 304, 334, 365};
    int leap = is_leap(m->year), day = m->day_of_year, past = m->year - 1;
    if (day < 0) {
        if (m->month < 1 || m->month > 12 || m->day < 1 ||
            m->day > BEFORE[m->month] - BEFORE[m->month - 1] + (leap && m->month == 2)) {
            return false;
        }
        day = BEFORE[m->month - 1] + (leap && m->month > 2) + m->day;
    }
    *days = past * 365 + past / 4 - past / 100 + past / 400 + day - 719163;
    return m->year > 0 && day >= 1 && day <= 365 + leap;
}

static inline bool take(int *value, const char **text, int least, int most) {
    int count = 0;
    for (*value = 0; count < most && is_digit(**text); count++) {
        *value = *value * 10 + (*(*text)++ - '0');
    }
    return count >= least;
}

static bool take_fraction(moment *m, const char **text) {
    const char *start = *text;
    for (int64_t worth = SECOND / 10; is_digit(**text) && (worth || **text == '0'); worth /= 10) {
        m->fraction_ns += (*(*text)++ - '0') * worth;
    }
    return *text > start;
}

/* `least` is 2 where fields touch, as in 20240131. */
static bool take_field(moment *m, const char **text, char field, int least, bool lax) {
    bool found;
    switch (field) {
    case 'Y':
        return take(&m->year, text, 4, 4);
    case 'y':
        found = take(&m->year, text, 2, 2);
        m->year += m->year < 69 ? 2000 : 1900;
        return found;
    case 'm':
        return take(&m->month, text, least, 2);
    case 'd':
        return take(&m->day, text, least, 2);
    case 'j':
        return take(&m->day_of_year, text, least == 2 ? 3 : 1, 3);
    case 'H':
        return take(&m->hour, text, least, 2);
    case 'M':
        return take(&m->minute, text, lax ? 1 : 2, 2);
    case 'S':
        return take(&m->second, text, lax ? 1 : 2, 2);
    case 'K':
        found = take(&m->minute, text, 1, 4);
        m->hour = m->minute / 100;
        m->minute %= 100;
        return found;
    case 'f':
        return take_fraction(m, text);
    default:
        found = field == '%' && **text == '%';
        *text += found;
        return found;
    }
}

sigmote_scan_status sigmote_scan_match(int64_t *seconds, int64_t *fraction_ns,
                                       const sigmote_scan_pattern *pattern, const char *text) {
    moment m = {pattern->year, pattern->month, pattern->day, -1, 0, 0, 0, 0};
    bool after_field = false;
    for (const char *at = pattern->text; *at; at++) {
        if (*at == '%' && at[1]) {
            bool lax = at[1] == '-' && at[2];
            at += 1 + lax;
            if (!take_field(&m, &text, *at, after_field || at[1] == '%' ? 2 : 1, lax)) {
                return SIGMOTE_SCAN_NO_PATTERN;
            }
            after_field = true;
            continue;
        }
        after_field = false;
        if (*at == ' ' ? !is_blank(*text) : *at != *text) {
            return SIGMOTE_SCAN_NO_PATTERN;
        }
        for (text++; *at == ' ' && is_blank(*text); text++) {
        }
    }
    bool midnight = m.hour == 24 && !m.minute && !m.second && !m.fraction_ns;
    if (*text || m.minute > 59 || m.second > 60 || m.hour > (pattern->half ? 12 : 23 + midnight)) {
        return SIGMOTE_SCAN_NO_PATTERN;
    }
    int64_t hour = pattern->half ? m.hour % 12 + (pattern->half == 'p' ? 12 : 0) : m.hour, days;
    if (!count_days(&days, &m)) {
        return SIGMOTE_SCAN_NO_DAY;
    }
    *seconds = days * DAY_S + hour * 3600 + (int64_t)m.minute * 60 + m.second;
    *fraction_ns = m.fraction_ns;
    return SIGMOTE_SCAN_OK;
}

static sigmote_scan_status to_ns(int64_t *time_ns, int64_t seconds, int64_t fraction_ns) {
    bool borrow = seconds < 0; /* So that the earliest second does not overflow. */
    bool over = __builtin_mul_overflow(seconds + borrow, (int64_t)SECOND, time_ns) ||
                __builtin_add_overflow(*time_ns, fraction_ns - (borrow ? SECOND : 0), time_ns);
    return over || *time_ns == NO_TIME ? SIGMOTE_SCAN_RANGE : SIGMOTE_SCAN_OK;
}

static sigmote_scan_status from_local(sigmote_scan_clock *clock, int64_t *time_ns) {
    clock->took_local = true;
    for (size_t i = 0; i < clock->span_count; i++) {
        size_t index = i ? (clock->last_span + i) % clock->span_count : clock->last_span;
        const sigmote_scan_span *span = &clock->spans[index];
        if (span->from <= clock->local_s && clock->local_s < span->until) {
            clock->last_span = index;
            return to_ns(time_ns, clock->local_s - span->offset_s, clock->fraction_ns);
        }
    }
    return to_ns(time_ns, clock->local_s, 0) ? SIGMOTE_SCAN_RANGE : SIGMOTE_SCAN_NO_SPAN;
}

static sigmote_scan_status from_pattern(sigmote_scan_clock *clock, int64_t *time_ns) {
    for (size_t i = 0; i < clock->pattern_count; i++) {
        size_t index = i ? (clock->last_pattern + i) % clock->pattern_count : clock->last_pattern;
        const sigmote_scan_pattern *pattern = &clock->patterns[index];
        if (!sigmote_scan_match(&clock->local_s, &clock->fraction_ns, pattern, clock->text) &&
            (pattern->from == pattern->until ||
             (pattern->from <= clock->local_s && clock->local_s < pattern->until))) {
            clock->last_pattern = index;
            return pattern->zoned
                       ? to_ns(time_ns, clock->local_s - pattern->offset_s, clock->fraction_ns)
                       : from_local(clock, time_ns);
        }
    }
    return SIGMOTE_SCAN_NO_PATTERN;
}

/* A count is `whole` + `rest` / `scale`. */
typedef struct {
    int64_t whole, rest, scale;
} count;

static bool read_count(count *c, const char *text, size_t size) {
    sigmote_scan_rules rules = {.mark = memchr(text, ',', size) ? ',' : '.', .missing_words = ""};
    sigmote_scan_cell cell;
    sigmote_scan_judge(&cell, &rules, text, size);
    if (!cell.has_value || !is_digit(text[size - 1]) || cell.value.exponent < -36) {
        return false;
    }
    *c = (count){cell.value.mantissa, 0, 1};
    for (int e = cell.value.exponent; e > 0; e--) {
        if (__builtin_mul_overflow(c->whole, (int64_t)10, &c->whole)) {
            return false;
        }
    }
    for (int e = cell.value.exponent; e < 0; e++) {
        c->whole /= e < -18 ? 10 : 1;
        c->scale *= e < -18 ? 1 : 10;
    }
    c->rest = c->whole % c->scale;
    c->whole /= c->scale;
    return true;
}

static int64_t nearest(double value) {
    return (int64_t)(value < 0 ? value - 0.5 : value + 0.5);
}

/* A fraction of a day or an hour is inexact: it is the whole second if that prints so, and else the
 * nearest millisecond. */
static int64_t rest_ns(const count *c, int64_t unit_ns) {
    if (unit_ns <= SECOND) {
        int64_t per_ns = c->scale / unit_ns;
        return per_ns > 1 ? nearest((double)c->rest / (double)per_ns)
                          : c->rest * (unit_ns / c->scale);
    }
    double step = (double)unit_ns / SECOND / (double)c->scale, exact = (double)c->rest * step;
    double error = exact - (double)nearest(exact);
    return (error < 0 ? -error : error) <= step / 2 ? nearest(exact) * SECOND
                                                    : nearest(exact * 1000) * 1000000;
}

static sigmote_scan_status from_count(sigmote_scan_clock *clock, int64_t *time_ns) {
    const char *text = clock->text, *second = clock->part_count > 1 ? strchr(text, ' ') : NULL;
    count c, fraction;
    if (!read_count(&c, text, second ? (size_t)(second - text) : strlen(text)) ||
        (second && (!read_count(&fraction, second, strlen(second)) || fraction.whole || c.rest))) {
        return SIGMOTE_SCAN_NO_PATTERN;
    }
    if (c.whole < clock->least || c.whole > clock->most) {
        return SIGMOTE_SCAN_FAR;
    }
    int64_t ns;
    if (__builtin_mul_overflow(c.whole, clock->unit_ns, &ns) ||
        __builtin_add_overflow(ns, rest_ns(second ? &fraction : &c, clock->unit_ns), &ns)) {
        return SIGMOTE_SCAN_RANGE;
    }
    bool borrow = ns % SECOND < 0;
    clock->local_s = clock->origin_s + ns / SECOND - borrow;
    clock->fraction_ns = ns % SECOND + (borrow ? SECOND : 0);
    return clock->counts_are_local ? from_local(clock, time_ns)
                                   : to_ns(time_ns, clock->local_s, clock->fraction_ns);
}

static size_t append(sigmote_scan_clock *clock, size_t size, sigmote_scan_text part) {
    size_t room = sizeof clock->text - 1;
    if (size && size < room) {
        clock->text[size++] = ' ';
    }
    size += sigmote_scan_fold(clock->text + size, room - size, part);
    clock->text[size] = 0;
    return size;
}

sigmote_scan_status sigmote_scan_time(sigmote_scan_clock *clock, int64_t *time_ns,
                                      const sigmote_scan_rules *rules,
                                      const sigmote_scan_text *cells) {
    if (clock->given) {
        *time_ns = clock->given_ns;
        return SIGMOTE_SCAN_OK;
    }
    size_t size = 0, missing = 0;
    for (size_t i = 0; i < clock->part_count; i++) {
        sigmote_scan_text part = sigmote_scan_unwrap(cells[clock->parts[i]]);
        missing += sigmote_scan_is_missing(rules, part);
        const char *slash = clock->intervals && part.size ? memchr(part.at, '/', part.size) : NULL;
        part.size = slash ? (size_t)(slash - part.at) : part.size;
        size = append(clock, size, part.size ? part : (sigmote_scan_text){"?", 1});
    }
    if (missing == clock->part_count) {
        *time_ns = NO_TIME;
        return SIGMOTE_SCAN_OK;
    }
    if (clock->zone_part >= 0) {
        sigmote_scan_text zone = sigmote_scan_unwrap(cells[clock->zone_part]);
        size = zone.size ? append(clock, size, zone) : size;
    }
    if (size == sizeof clock->text - 1) {
        clock->text[0] = '?'; /* What is left of it must not pass for a time. */
    }
    return clock->unit_ns ? from_count(clock, time_ns) : from_pattern(clock, time_ns);
}
