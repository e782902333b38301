/* What one cell means: nothing, a number, text, or a number whose spelling is kept beside it. */
#include "internal.h"

#include <string.h>

#define ROOM_FOR_A_DIGIT 1000000000000000000u
#define MAX_DIGITS 18
#define PHONE_DIGITS 7

static const char UNITS[] =
    "°\n°c\n°f\n° c\n° f\nº\nºc\nºf\nº c\nº f\n℃\n℉\ndeg\ndegc\ndegf\ndeg c\ndeg f\n"
    "%\n%rh\n% rh\nppm\nppb\nppt\nlux\nlx\npa\nhpa\nkpa\nmpa\nbar\nmbar\npsi\ndb\ndbm\ndba\nrpm\n"
    "mv\nkv\nma\nka\nmw\nkw\nvh\nah\nwh\nmah\nkah\nmwh\nkwh\nhz\nkhz\nmm\ncm\nkm\nµg\nμg\nug\nmg\n"
    "kg\nml\nms\nmin\nmph\ninhg\nmmhg\nµs\nμs\nm³\nm3\n";
static const char ONE_LETTER_UNITS[] = "CFKVAWmglLsh";

typedef struct {
    uint64_t digits;
    int exponent, count, groups;
    bool negative, plus, inexact, too_long, padded, has_mark, has_power, bare_power, is_list;
    char group;
    sigmote_scan_text unit;
} number;

static inline sigmote_scan_text trim(sigmote_scan_text text) {
    while (text.size && (is_blank(*text.at) || *text.at == '\n')) {
        text.at++, text.size--;
    }
    while (text.size && (is_blank(text.at[text.size - 1]) || text.at[text.size - 1] == '\n')) {
        text.size--;
    }
    return text;
}

sigmote_scan_text sigmote_scan_unwrap(sigmote_scan_text text) {
    text = trim(text);
    if (text.size > 2 && text.at[0] == '=' && text.at[1] == '"' && text.at[text.size - 1] == '"') {
        return trim((sigmote_scan_text){text.at + 2, text.size - 3});
    }
    if (text.size > 1 && text.at[0] == '\'') {
        return (sigmote_scan_text){text.at + 1, text.size - 1 - (text.at[text.size - 1] == '\'')};
    }
    return text;
}

static char ascii_of(unsigned point) {
    if (point >= 0xFF01 && point <= 0xFF5E) {
        return (char)(point - 0xFEE0);
    }
    if (point == 0x2212 || point == 0x2013) {
        return '-';
    }
    if (point == 0xA0 || point == 0x2009 || point == 0x202F || point == 0x3000) {
        return ' ';
    }
    return point == 0x2019 ? '\'' : 0;
}

size_t sigmote_scan_fold(char *out, size_t room, sigmote_scan_text text) {
    const uint8_t *in = (const uint8_t *)text.at;
    size_t size = 0;
    for (size_t i = 0; i < text.size && size < room; size++) {
        if (in[i] && in[i] < 0x80) {
            out[size] = (char)in[i++];
            continue;
        }
        size_t length = in[i] == 0xC2 ? 2 : (in[i] & 0xF0) == 0xE0 ? 3 : 1;
        char plain = in[i] ? 0 : '?';
        if (length > 1 && length <= text.size - i) {
            plain = ascii_of(length == 2 ? in[i + 1]
                                         : (in[i] & 15u) << 12 | (in[i + 1] & 63u) << 6 |
                                               (in[i + 2] & 63u));
        }
        out[size] = (char)(plain ? plain : text.at[i]);
        i += plain ? length : 1;
    }
    return size;
}

static bool is_among(const char *words, sigmote_scan_text text) {
    while (*words) {
        size_t i = 0;
        while (i < text.size && words[i] != '\n' &&
               words[i] == (is_letter(text.at[i]) ? text.at[i] | 32 : text.at[i])) {
            i++;
        }
        if (i == text.size && words[i] == '\n') {
            return true;
        }
        for (words += i; *words++ != '\n';) {
        }
    }
    return false;
}

bool sigmote_scan_is_missing(const sigmote_scan_rules *rules, sigmote_scan_text text) {
    return !text.size || (!is_digit(*text.at) && is_among(rules->missing_words, text));
}

/* Such as "kPa" or "mg/m³". */
static bool is_unit(sigmote_scan_text text) {
    const char *slash = memchr(text.at, '/', text.size);
    if (slash) {
        size_t rest = text.size - (size_t)(slash - text.at) - 1;
        if (rest < 1 || rest > 5 || !is_letter(slash[1]) || memchr(slash, ' ', rest + 1)) {
            return false;
        }
        text.size -= rest + 1;
    }
    return (text.size == 1 && *text.at && strchr(ONE_LETTER_UNITS, *text.at)) ||
           (text.size && text.size < 8 && is_among(UNITS, text));
}

/* Takes in a run of digits, and says how many there were. */
static inline int take_digits(number *n, const char **cursor, const char *end) {
    const char *at = *cursor;
    uint64_t digits = n->digits;
    for (; at < end && is_digit(*at); at++) {
        if (digits < ROOM_FOR_A_DIGIT) {
            digits = digits * 10 + (uint64_t)(*at - '0');
        } else {
            n->exponent++;
            n->too_long = true;
            n->inexact |= *at != '0';
        }
    }
    int count = (int)(at - *cursor);
    n->digits = digits;
    n->count += count;
    *cursor = at;
    return count;
}

/* What follows the 1 of 1,234,567 or of India's 1,23,456. */
static bool take_groups(number *n, const char **at, const char *end) {
    int size = 0;
    n->group = **at;
    while (end - *at > 1 && **at == n->group && is_digit((*at)[1])) {
        ++*at;
        size = take_digits(n, at, end);
        n->groups++;
        if (size != 2 && size != 3) {
            return false;
        }
    }
    return size == 3;
}

static void take_power(number *n, const char **cursor, const char *end) {
    const char *at = *cursor + 1;
    bool sign = at < end && (*at == '-' || *at == '+'), negative = sign && *at == '-';
    int power = 0;
    for (at += sign; at < end && is_digit(*at); at++) {
        power = power < 10000 ? power * 10 + (*at - '0') : power;
        n->has_power = true;
    }
    if (n->has_power) {
        n->exponent += negative ? -power : power;
        n->bare_power = !sign && !n->has_mark;
        *cursor = at;
    }
}

static inline __attribute__((always_inline)) bool parse(number *n, sigmote_scan_text text,
                                                        char mark) {
    const char *at = text.at, *end = at + text.size;
    bool bracket = *at == '(';
    *n = (number){.negative = bracket || *at == '-', .plus = *at == '+'};
    at += n->negative || n->plus;

    bool zero = at < end && *at == '0';
    int lead = take_digits(n, &at, end);
    n->padded = zero && lead > 1;
    if (end - at > 1 && *at != mark && lead && lead <= 3 && !zero && is_digit(at[1]) &&
        (*at == '.' || *at == ',' || *at == ' ' || *at == '\'') && !take_groups(n, &at, end)) {
        return false;
    }
    if (at < end && *at == mark) {
        at++;
        n->has_mark = true;
        n->exponent -= take_digits(n, &at, end);
    }
    if (!n->count) {
        return false;
    }
    if (at < end && (*at | 32) == 'e') {
        take_power(n, &at, end);
    }
    n->is_list = lead == 3 && n->groups > 2 && !n->has_mark;
    if (bracket) {
        return end - at == 1 && *at == ')';
    }
    if (at == end) {
        return true;
    }
    if (end - at == 1 && *at == '-' && !n->negative && !n->plus) {
        return n->negative = true;
    }
    n->unit = trim((sigmote_scan_text){at, (size_t)(end - at)});
    return is_digit(at[-1]) && is_unit(n->unit);
}

/* Half to even. */
static void round_to(number *n, int digits) {
    uint64_t limit = 1, last = 0;
    for (int i = 0; i < digits; i++) {
        limit *= 10;
    }
    for (; n->digits >= limit; n->digits /= 10, n->exponent++) {
        n->inexact |= last != 0;
        last = n->digits % 10;
    }
    n->digits += last > 5 || (last == 5 && (n->inexact || n->digits & 1));
    if (n->digits == limit) {
        n->digits /= 10, n->exponent++;
    }
}

static sigmote_scan_value reduced(sigmote_scan_value value) {
    for (; value.mantissa && value.mantissa % 10 == 0; value.mantissa /= 10) {
        value.exponent++;
    }
    return value.mantissa ? value : (sigmote_scan_value){0, 0};
}

static sigmote_scan_value value_of(const number *n) {
    return (sigmote_scan_value){(int64_t)(n->negative ? 0 - n->digits : n->digits), n->exponent};
}

static bool means_missing(const sigmote_scan_rules *rules, const number *n) {
    for (size_t i = 0; i < rules->missing_count; i++) {
        sigmote_scan_value a = reduced(value_of(n)), b = reduced(rules->missing_values[i]);
        if (a.mantissa == b.mantissa && a.exponent == b.exponent) {
            return true;
        }
    }
    return false;
}

/* Reads `text` under the file's mark, or under the one that fits while there is none. */
static bool find_number(sigmote_scan_cell *cell, number *n, const sigmote_scan_rules *rules,
                        sigmote_scan_text text) {
    if (rules->mark) {
        return parse(n, text, rules->mark);
    }
    number other;
    bool point = parse(n, text, '.'), comma = parse(&other, text, ',');
    if (point && comma) {
        cell->shows = n->has_mark && rules->point_is_usual ? '.' : 0;
        cell->ambiguous = n->has_mark || other.has_mark;
    } else if (point || comma) {
        *n = point ? *n : other;
        cell->shows = (char)(!n->has_mark ? 0 : point ? '.' : ',');
    }
    return point || comma;
}

/* Whether the cell may as well be an identifier or a list: 0091, 14E2, +4930123456, 1,200,300. */
static bool says_more(const number *n) {
    bool whole = !n->has_mark && !n->has_power;
    return n->bare_power || (n->padded && !n->plus && !n->negative) ||
           (whole && n->plus && n->count >= PHONE_DIGITS) ||
           (whole && n->groups > 1 && (n->group == '.' || n->group == ','));
}

static void take_number(sigmote_scan_cell *cell, number *n, const sigmote_scan_rules *rules) {
    bool too_long = n->too_long || n->digits > (uint64_t)INT64_MAX + n->negative;
    bool whole = !n->has_mark && (!n->has_power || n->bare_power), spelled = says_more(n);
    if (!too_long && means_missing(rules, n)) {
        cell->text.size = 0;
        cell->ambiguous = false;
        return;
    }
    if ((too_long && whole && !rules->digits) || (n->is_list && !rules->lists_are_numbers)) {
        return;
    }
    if (rules->digits || too_long) {
        round_to(n, rules->digits ? rules->digits : MAX_DIGITS);
        cell->rounded = !rules->digits;
    }
    if (n->exponent < INT8_MIN || n->exponent > INT8_MAX) {
        return;
    }
    cell->has_value = true;
    cell->value = value_of(n);
    /* 58A is a lot as often as a current. */
    if (n->unit.size == 1 && whole && is_letter(*n->unit.at) && is_digit(n->unit.at[-1])) {
        return;
    }
    cell->unit = n->unit;
    if (!spelled && !cell->rounded) {
        cell->text.size = 0;
    } else if (n->has_mark && !n->groups && cell->text.size <= sizeof cell->folded &&
               !n->unit.size) {
        /* The spelling is the same whichever mark the file is saved with. */
        for (size_t i = 0; i < cell->text.size; i++) {
            cell->folded[i] = (char)(cell->text.at[i] == ',' ? '.' : cell->text.at[i]);
        }
        cell->text.at = cell->folded;
    }
}

static void take_word(sigmote_scan_cell *cell, const sigmote_scan_rules *rules,
                      sigmote_scan_text word) {
    if (is_among(rules->missing_words, word) ||
        (word.size != cell->text.size && is_among(rules->missing_words, cell->text))) {
        cell->text.size = 0;
        return;
    }
    /* "Logged" is how a HOBO logger marks an event. The others may be names, as NO and ON are. */
    if (word.size <= 6 && is_among("true\nfalse\nlogged\nyes\nno\non\noff\n", word)) {
        cell->has_value = true;
        cell->value.mantissa = !is_among("false\nno\noff\n", word);
        cell->text.size = word.size > 3 ? 0 : cell->text.size;
    }
}

void sigmote_scan_judge(sigmote_scan_cell *cell, const sigmote_scan_rules *rules, const char *text,
                        size_t size) {
    sigmote_scan_text written = trim((sigmote_scan_text){text, size});
    sigmote_scan_text bare = size && is_digit(*text) ? written : sigmote_scan_unwrap(written);
    memset(cell, 0, offsetof(sigmote_scan_cell, folded));
    if (!bare.size) {
        return;
    }
    cell->text = *written.at == '=' ? bare : written;
    if (bare.size >= sizeof cell->folded) {
        return;
    }
    number n;
    bool found = find_number(cell, &n, rules, bare);
    if (!found) {
        size_t folded = sigmote_scan_fold(cell->folded, sizeof cell->folded, bare);
        if (folded < bare.size) {
            bare = trim((sigmote_scan_text){cell->folded, folded});
            cell->text.size = bare.size ? cell->text.size : 0;
            found = bare.size && find_number(cell, &n, rules, bare);
        }
    }
    if (found && !(n.unit.size && is_among(rules->missing_words, bare))) {
        take_number(cell, &n, rules);
    } else {
        take_word(cell, rules, bare);
    }
}
