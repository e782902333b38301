/* The first three bytes choose the rules, the next line is a pattern or a template, and the rest is
 * the file. Whatever they are, a block is sound. */
#include <sigmote/scan.h>

#include <stdlib.h>
#include <string.h>

#define CHANNELS 3
#define CAPACITY 4
#define CHECK(condition) ((condition) ? (void)0 : abort())

static void check_words(const sigmote_scan_words *words, size_t rows) {
    CHECK(words->count <= rows);
    for (size_t i = 0; words->count && i < rows; i++) {
        int32_t code = words->codes[i];
        CHECK(code >= 0 && (size_t)code <= words->count);
        CHECK(!code || words->offsets[code] < words->offsets[code + 1]);
        CHECK((size_t)words->offsets[code + 1] <= words->room);
    }
}

static void check_block(const sigmote_scan *scan) {
    for (size_t c = 0; c < CHANNELS; c++) {
        const sigmote_scan_channel *channel = &scan->channels[c];
        check_words(&channel->text, scan->rows);
        check_words(&channel->units, scan->rows);
        for (size_t i = 0; i < scan->rows; i++) {
            CHECK(channel->present[i] || (!channel->mantissas[i] && !channel->exponents[i]));
        }
    }
}

static void set_up(sigmote_scan *scan, const uint8_t *choice, const char *form) {
    static const sigmote_scan_value MISSING[] = {{-999, 0}};
    static const sigmote_scan_span SPANS[] = {{-(1LL << 40), 0, 3600}, {7200, 1LL << 40, -3600}};
    static const int64_t UNITS[] = {0, 1, 1000000000, 86400000000000};
    scan->rules = (sigmote_scan_rules){"\0.,."[choice[0] & 3],
                                       choice[0] & 4,
                                       choice[0] & 8,
                                       choice[0] >> 4,
                                       "na\n-\n",
                                       MISSING,
                                       1};
    scan->max_text = 300;
    sigmote_scan_clock *clock = &scan->clock;
    clock->part_count = choice[1] & 3;
    clock->parts[1] = 1;
    clock->unit_ns = UNITS[choice[1] >> 2 & 3];
    clock->least = INT64_MIN, clock->most = INT64_MAX;
    clock->counts_are_local = choice[1] & 16;
    clock->zone_part = choice[1] & 32 ? 3 : -1;
    clock->spans = SPANS, clock->span_count = 2;
    clock->patterns[0] = (sigmote_scan_pattern){
        .year = 1970, .month = 1, .day = 1, .half = choice[1] & 64 ? 'p' : 0};
    memcpy(clock->patterns[0].text, form, SIGMOTE_SCAN_MAX_FOLDED);
    clock->pattern_count = 1;
    CHECK(sigmote_scan_reshape(scan, CHANNELS, CAPACITY));
    for (int c = 0; c < CHANNELS; c++) {
        scan->channels[c].source = c + 1;
    }
    scan->channels[0].unit_source = choice[1] & 128 ? 2 : -1;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);
int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    const uint8_t *end = size > 3 ? memchr(data + 3, '\n', size - 3) : NULL;
    char form[SIGMOTE_SCAN_MAX_FOLDED] = "";
    if (!end || (size_t)(end - data) - 3 >= sizeof form) {
        return 0;
    }
    memcpy(form, data + 3, (size_t)(end - data) - 3);
    int columns[sizeof form];
    for (size_t i = 0; i < sizeof form; i++) {
        columns[i] = (int)(i % (CHANNELS + 1));
    }
    sigmote_scan_template template = {form, columns};
    sigmote_scan_dialect dialect = {
        ",;\t |\0  "[data[2] & 7], data[2] & 8, data[2] & 16, true, CHANNELS + 1, 1000,
        data[2] & 32 ? 0 : -1};
    sigmote_scan_input input = {(const char *)end + 1, size - (size_t)(end + 1 - data), 0, 1};
    sigmote_scan *scan = sigmote_scan_new();
    set_up(scan, data, form);
    while (input.at < input.size) {
        if (data[2] & 64) {
            sigmote_scan_alike(scan, &input, CHANNELS + 1, &template, 1);
        } else {
            sigmote_scan_lines(scan, &input, &dialect);
        }
        CHECK(input.at <= input.size);
        (void)sigmote_scan_add(scan, 0, input.text + input.at, input.size - input.at);
        check_block(scan);
        if (scan->rows == CAPACITY) {
            sigmote_scan_drop_rows(scan);
        }
        const char *next = memchr(input.text + input.at, '\n', input.size - input.at);
        input.at = next ? (size_t)(next - input.text) + 1 : input.size;
    }
    sigmote_scan_free(scan);
    return 0;
}
