/* Puts a row's cells into the columns of a block. */
#include "internal.h"

#include <stdlib.h>
#include <string.h>

#define MAX_BLOCK_TEXT (4u << 20)
#define MAX_ROW_NUMBER 99999999

static void free_words(sigmote_scan_words *words) {
    free(words->codes);
    free(words->offsets);
    free(words->data);
}

static void free_block(sigmote_scan *scan) {
    for (size_t i = 0; i < scan->channel_count; i++) {
        sigmote_scan_channel *channel = &scan->channels[i];
        free(channel->mantissas);
        free(channel->exponents);
        free(channel->present);
        free_words(&channel->text);
        free_words(&channel->units);
    }
    free(scan->channels);
    free(scan->times);
    free(scan->lines);
}

sigmote_scan *sigmote_scan_new(void) {
    sigmote_scan *scan = calloc(1, sizeof *scan);
    if (scan) {
        scan->clock.zone_part = -1;
        scan->clock.last_ns = scan->until_ns = NO_TIME;
        scan->since_ns = INT64_MAX;
    }
    return scan;
}

void sigmote_scan_free(sigmote_scan *scan) {
    if (scan) {
        free_block(scan);
    }
    free(scan);
}

static bool make_words(sigmote_scan_words *words, size_t capacity) {
    words->codes = calloc(capacity, sizeof *words->codes);
    words->offsets = calloc(capacity + 2, sizeof *words->offsets);
    return words->codes && words->offsets;
}

bool sigmote_scan_reshape(sigmote_scan *scan, size_t channels, size_t capacity) {
    free_block(scan);
    scan->channels = calloc(channels + 1, sizeof *scan->channels);
    scan->times = calloc(capacity, sizeof *scan->times);
    scan->lines = calloc(capacity, sizeof *scan->lines);
    scan->channel_count = scan->channels ? channels : 0;
    scan->rows = scan->text_size = 0;
    bool made = scan->channels && scan->times && scan->lines;
    for (size_t i = 0; made && i < channels; i++) {
        sigmote_scan_channel *channel = &scan->channels[i];
        channel->text_source = channel->unit_source = -1;
        channel->mantissas = calloc(capacity, sizeof *channel->mantissas);
        channel->exponents = calloc(capacity, 1);
        channel->present = calloc(capacity, 1);
        made = channel->mantissas && channel->exponents && channel->present &&
               make_words(&channel->text, capacity) && make_words(&channel->units, capacity);
    }
    scan->capacity = made ? capacity : 0;
    return made;
}

void sigmote_scan_drop_rows(sigmote_scan *scan) {
    for (size_t i = 0; i < scan->channel_count; i++) {
        sigmote_scan_channel *channel = &scan->channels[i];
        channel->text.count = channel->text.last_row = 0;
        channel->units.count = channel->units.last_row = 0;
    }
    scan->rows = scan->text_size = 0;
}

static bool put_word(sigmote_scan *scan, sigmote_scan_words *words, sigmote_scan_text word) {
    words->codes[scan->rows] = 0;
    if (!word.size) {
        return true;
    }
    uint32_t hash = 0;
    for (size_t i = 0; i < word.size; i++) {
        hash = (hash ^ (uint8_t)word.at[i]) * 16777619u;
    }
    int32_t *slot = &words->slots[(hash ^ hash >> 16) % SIGMOTE_SCAN_SLOTS];
    if (!*slot || (size_t)*slot > words->count ||
        (size_t)(words->offsets[*slot + 1] - words->offsets[*slot]) != word.size ||
        memcmp(words->data + words->offsets[*slot], word.at, word.size) != 0) {
        size_t used = words->count ? (size_t)words->offsets[words->count + 1] : 0;
        if (used + word.size > words->room) {
            char *data = realloc(words->data, 2 * (used + word.size));
            if (!data) {
                return false;
            }
            words->data = data;
            words->room = 2 * (used + word.size);
        }
        memcpy(words->data + used, word.at, word.size);
        *slot = (int32_t)++words->count;
        words->offsets[words->count + 1] = (int32_t)(used + word.size);
        words->last_row = scan->rows + 1;
        scan->text_size += word.size;
    }
    words->codes[scan->rows] = *slot;
    return true;
}

/* Takes back the word of a row that is refused, unless an earlier row has it too. */
static void take_back(const sigmote_scan *scan, sigmote_scan_words *words) {
    words->count = words->last_row == scan->rows + 1 ? words->count - 1 : words->count;
    words->last_row = 0;
}

static bool is_row_number(const sigmote_scan *scan, const sigmote_scan_cell *cell) {
    int64_t whole = cell->value.mantissa;
    bool pointed = cell->value.exponent == -1 && whole % 10 == 0;
    if (!cell->has_value || cell->unit.size || whole < 0 || (cell->value.exponent && !pointed)) {
        return false;
    }
    whole /= pointed ? 10 : 1;
    return scan->counts_rows ? whole == scan->row_number && !cell->text.size
                             : whole <= MAX_ROW_NUMBER;
}

static void judge(sigmote_scan *scan, sigmote_scan_cell *cell, int source, bool skips_row_numbers) {
    scan->culprit = source;
    sigmote_scan_judge(cell, &scan->rules, scan->cells[source].at, scan->cells[source].size);
    if (skips_row_numbers && is_row_number(scan, cell)) {
        memset(cell, 0, offsetof(sigmote_scan_cell, folded));
    }
}

static sigmote_scan_status put_cell(sigmote_scan *scan, sigmote_scan_channel *channel,
                                    size_t *text_size) {
    sigmote_scan_cell cell;
    judge(scan, &cell, channel->source, channel->skips_row_numbers);
    if (cell.shows) {
        scan->rules.mark = cell.shows;
    } else if (cell.ambiguous) {
        return SIGMOTE_SCAN_AMBIGUOUS;
    }
    if (scan->numbers_only && (cell.rounded || (cell.text.size && !cell.has_value))) {
        return SIGMOTE_SCAN_NO_NUMBER;
    }
    if (channel->text_source >= 0 && scan->cells[channel->text_source].size) {
        cell.text = scan->cells[channel->text_source];
    }
    if (!cell.unit.size) {
        cell.unit = channel->unit_source >= 0 ? scan->cells[channel->unit_source] : channel->unit;
    }
    *text_size += cell.text.size + cell.unit.size;
    if (*text_size > scan->max_text) {
        return SIGMOTE_SCAN_LONG;
    }
    channel->mantissas[scan->rows] = cell.value.mantissa;
    channel->exponents[scan->rows] = (int8_t)cell.value.exponent;
    channel->present[scan->rows] = cell.has_value;
    return put_word(scan, &channel->text, cell.text) && put_word(scan, &channel->units, cell.unit)
               ? SIGMOTE_SCAN_OK
               : SIGMOTE_SCAN_MEMORY;
}

static void commit(sigmote_scan *scan, int64_t line, int64_t time_ns) {
    sigmote_scan_clock *clock = &scan->clock;
    if (time_ns != NO_TIME) {
        scan->since_ns = time_ns < scan->since_ns ? time_ns : scan->since_ns;
        scan->until_ns = time_ns > scan->until_ns ? time_ns : scan->until_ns;
        if (clock->last_ns != NO_TIME && time_ns != clock->last_ns) {
            (void)__builtin_sub_overflow(time_ns, clock->last_ns, &clock->step_ns);
        }
        clock->last_ns = time_ns;
    }
    for (size_t i = 0; scan->text_size && i < scan->channel_count; i++) {
        sigmote_scan_channel *channel = &scan->channels[i];
        if (!channel->word_line && !channel->present[scan->rows] &&
            channel->text.codes[scan->rows]) {
            channel->word_line = line;
        }
    }
    scan->row_number++;
    scan->times[scan->rows] = time_ns;
    scan->lines[scan->rows++] = line;
}

sigmote_scan_status sigmote_scan_row(sigmote_scan *scan, int64_t line, bool sure) {
    if (scan->rows == scan->capacity || (scan->rows && scan->text_size > MAX_BLOCK_TEXT)) {
        return SIGMOTE_SCAN_FULL;
    }
    int64_t time_ns = NO_TIME;
    sigmote_scan_status status =
        sigmote_scan_time(&scan->clock, &time_ns, &scan->rules, scan->cells);
    for (size_t i = 0; !status && i < scan->spare_count; i++) {
        sigmote_scan_cell cell;
        judge(scan, &cell, scan->spares[i].source, scan->spares[i].skips_row_numbers);
        status = cell.has_value || cell.text.size ? SIGMOTE_SCAN_UNEXPECTED : SIGMOTE_SCAN_OK;
    }
    size_t text_size = 0;
    sure |= time_ns != NO_TIME;
    for (size_t i = 0; !status && i < scan->channel_count; i++) {
        status = put_cell(scan, &scan->channels[i], &text_size);
        sure |= !scan->clock.part_count && scan->channels[i].present[scan->rows];
    }
    if (!status && sure) {
        commit(scan, line, time_ns);
        return SIGMOTE_SCAN_OK;
    }
    for (size_t i = 0; i < scan->channel_count; i++) {
        take_back(scan, &scan->channels[i].text);
        take_back(scan, &scan->channels[i].units);
    }
    return status ? status : SIGMOTE_SCAN_DOUBT;
}

sigmote_scan_status sigmote_scan_add(sigmote_scan *scan, int64_t line, const char *text,
                                     size_t size) {
    const char *end = text + size;
    for (size_t i = 0; i < SIGMOTE_SCAN_MAX_COLUMNS; i++) {
        const char *stop = memchr(text, 0xFF, size);
        if (!stop) {
            break;
        }
        scan->cells[i] = (sigmote_scan_text){text, (size_t)(stop - text)};
        text = stop + 1;
        size = (size_t)(end - text);
    }
    return sigmote_scan_row(scan, line, true);
}
