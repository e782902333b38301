/* Words and runs, from the outbox to the batch. */
#include "support/test_device.h"
#include "support/text_batch.h"
#include <sigmote/columns.h>

enum { ROWS = 600, WORDS = SIGMOTE_TEXT_WORDS(1, 3) };

static const char states[] = "OKWARNALARM";
static const int32_t offsets[] = {0, 0, 2, 6, 11};

static test_device device;
static text_batch in;
static uint8_t buffer[512];
static sigmote_word memory[WORDS];
static sigmote_text_space space = {
    .buffer = buffer, .buffer_size = sizeof buffer, .words = memory, .word_count = WORDS};

static int32_t code_of(int64_t row) {
    return (int32_t)(row * row % 7 % 4);
}

static sigmote_word state_of(int64_t row) {
    const int32_t *at = offsets + code_of(row);
    return (sigmote_word){.data = states + at[0], .size = (uint32_t)(at[1] - at[0])};
}

static void boot(void) {
    CHECK_OK(test_device_boot(&device));
    CHECK_OK(sigmote_outbox_allow_text(&device.outbox, &space));
}

static sigmote_status append(int64_t row, sigmote_word text) {
    return sigmote_outbox_append_text_now(&device.outbox, &device.clock,
                                          &(sigmote_value){.mantissa = row},
                                          &(sigmote_words){.text = &text});
}

static void stage_runs(void) {
    static int64_t times[ROWS];
    static int32_t codes[ROWS];
    static int8_t exponents[ROWS];
    static uint8_t present[ROWS];
    for (int i = 0; i < ROWS; i++) {
        times[i] = i;
        codes[i] = code_of(i);
        present[i] = 1;
    }
    sigmote_column column = {times, exponents, present,
                             .text = {codes, offsets, 4, (const uint8_t *)states, 11}};
    sigmote_columns block = {ROWS, times, 1, &column, .note = sigmote_word_of("{}")};
    size_t done = 0;
    CHECK_OK(sigmote_outbox_stage_columns(&device.outbox, &done, &block, true));
    CHECK(done == ROWS && sigmote_outbox_next(&device.outbox) == ROWS);

    codes[0] = 4;
    CHECK_STATUS(sigmote_outbox_stage_columns(&device.outbox, &(size_t){0}, &block, true),
                 SIGMOTE_ERR_ARGUMENT);
}

/* How often each row of `stage_runs` has reached the ledger, whose link refuses row `bad`. */
static unsigned arrivals[ROWS];
static int64_t bad;

static sigmote_status submit(sigmote_link *link, unsigned node, const sigmote_source *transaction) {
    uint8_t batch[sizeof device.batch];
    CHECK_OK(sigmote_source_read(transaction, batch, 0, transaction->size));
    bool has_rows = text_batch_open(&in, batch, transaction->size) == SIGMOTE_OK;
    if (has_rows && in.reader.header.previous.next != device.head.next) {
        return SIGMOTE_ERR_STALE;
    }
    uint64_t first = in.reader.header.previous.next;
    if (has_rows && (uint64_t)bad - first < in.reader.header.count) {
        return SIGMOTE_ERR_REVERTED;
    }
    while (has_rows && text_batch_next(&in) == SIGMOTE_OK) {
        int64_t row = in.row.values[0].mantissa;
        sigmote_word text = state_of(row);
        sigmote_words want = {.text = &text, .note = sigmote_word_of(row == 0 ? "{}" : NULL)};
        CHECK(in.row.time_ns == row && same_words(&in.words, &want, 1));
        arrivals[row]++;
    }
    return test_submit(link, node, transaction);
}

static void start_runs(int64_t refused, uint32_t max_rows) {
    static sigmote_link_ops ops;
    test_device_init(&device, 4096, 10);
    ops = *device.link.ops;
    ops.submit = submit;
    device.link.ops = &ops;
    device.config.max_rows = max_rows;
    memset(arrivals, 0, sizeof arrivals);
    bad = refused;
    boot();
    stage_runs();
    boot();
}

static void check_each_arrives_once(void) {
    CHECK_OK(test_device_run(&device, UINT64_MAX - 1));
    for (int i = 0; i < ROWS; i++) {
        CHECK(arrivals[i] == 1);
    }
    ram_flash_free(&device.ram);
}

static void test_runs_are_cut_anywhere_and_outlast_resets(void) {
    start_runs(-1, 37);
    while (device.head.next < ROWS / 2) {
        (void)test_device_run(&device, device.ticks + 1500);
        boot();
    }
    check_each_arrives_once();
}

static void test_one_row_of_a_run_is_set_aside_and_queued_again(int64_t row) {
    start_runs(row, 0);
    CHECK_OK(test_device_run(&device, UINT64_MAX - 1));
    CHECK(arrivals[row] == 0 && device.outbox.state.set_aside == 1);
    bad = -1;
    boot();
    CHECK_OK(sigmote_outbox_requeue(&device.outbox));
    CHECK(sigmote_outbox_next(&device.outbox) == ROWS + 1);
    check_each_arrives_once();
}

static void test_a_flipped_bit_in_a_run_is_mended(void) {
    start_runs(-1, 0);
    device.ram.cells[device.outbox.logs[0].tail.sector * 4096 + 300] ^= 4;
    boot();
    check_each_arrives_once();
}

static void test_text_waits_until_it_is_allowed(void) {
    test_device_init(&device, 2048, 8);
    CHECK_STATUS(append(0, state_of(1)), SIGMOTE_ERR_NOT_STARTED);
    boot();
    CHECK_STATUS(append(0, (sigmote_word){.data = (const char *)device.batch, .size = 600}),
                 SIGMOTE_ERR_SPACE);
    CHECK_OK(append(0, state_of(1)));
    CHECK_OK(test_device_boot(&device));
    CHECK_STATUS(test_device_run(&device, 100), SIGMOTE_ERR_UNSUPPORTED);
    boot();
    CHECK_OK(test_device_run(&device, UINT64_MAX - 1));
    CHECK(device.batch[1] == SIGMOTE_BATCH_TEXT && sigmote_outbox_lost(&device.outbox) == 0);
    ram_flash_free(&device.ram);
}

/* With `text` 0 there is none, with 1 it never changes, and with 2 it changes all the time. */
static size_t batch_size(int text) {
    test_device_init(&device, 8192, 8);
    boot();
    for (int i = 0; i < 100; i++) {
        CHECK_OK(append(i, text == 0 ? (sigmote_word){0} : state_of(text == 1 ? 1 : i)));
    }
    CHECK_OK(test_device_run(&device, UINT64_MAX - 1));
    CHECK(device.submits == 1);
    CHECK(device.batch[1] == (text == 0 ? SIGMOTE_BATCH_ROWS : SIGMOTE_BATCH_TEXT));
    ram_flash_free(&device.ram);
    return device.batch_size;
}

static void test_text_that_repeats_costs_at_most_a_byte_a_row(void) {
    size_t plain = batch_size(0);
    CHECK(batch_size(1) <= plain + 6);
    CHECK(batch_size(2) <= plain + 100 + sizeof states + 6);
}

int main(void) {
    test_runs_are_cut_anywhere_and_outlast_resets();
    test_one_row_of_a_run_is_set_aside_and_queued_again(0);
    test_one_row_of_a_run_is_set_aside_and_queued_again(333);
    test_a_flipped_bit_in_a_run_is_mended();
    test_text_waits_until_it_is_allowed();
    test_text_that_repeats_costs_at_most_a_byte_a_row();
    return 0;
}
