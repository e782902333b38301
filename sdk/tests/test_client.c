/* What the simulator does not judge: when the client acts, and what that costs. */
#include "support/test_device.h"

static test_device device;

static void start(uint32_t sectors) {
    ram_flash_free(&device.ram);
    test_device_init(&device, 4096, sectors);
}

static void a_cold_wake_sends_before_it_asks_anything(void) {
    start(8);
    device.nonce = 41;
    CHECK_OK(test_device_append(&device, 1));
    CHECK_OK(test_device_run(&device, UINT64_MAX));
    CHECK_OK(test_device_boot(&device));
    device.submits = device.views = 0;
    CHECK_OK(test_device_append(&device, 2));
    CHECK_STATUS(test_device_run(&device, device.ticks), SIGMOTE_PENDING);
    CHECK(device.submits == 1 && device.views == 0 && device.signed_with.nonce == 42);
    CHECK(device.batch[SIGMOTE_BATCH_HEADER_SIZE + 1] == 0); /* The names went with the first. */
}

static void rows_gather_up_to_a_count_or_an_age_across_a_reset(void) {
    start(8);
    device.config.gather_rows = 3;
    device.config.gather_ms = 60000;
    CHECK_OK(test_device_boot(&device));
    for (unsigned i = 1; i <= 4; i++) {
        CHECK_OK(test_device_append(&device, i));
        (void)test_device_run(&device, 5000);
        CHECK(device.head.next == (i < 3 ? 0 : 3));
    }
    uint64_t due = device.ticks + 60000;
    device.ticks += 20000;
    CHECK_OK(test_device_boot(&device));
    uint64_t wake;
    CHECK_STATUS(sigmote_client_poll(&device.client, &wake), SIGMOTE_PENDING);
    CHECK(wake == due);
    CHECK_OK(test_device_run(&device, UINT64_MAX));
    CHECK(device.head.next == 4 && device.submits == 2);
}

static void a_row_is_dated_once_the_clock_is_set(void) {
    start(8);
    device.boot_ns = 0;
    device.config.clock_wait_ms = 60000;
    CHECK_OK(test_device_boot(&device));
    device.ticks = 1234;
    CHECK_OK(test_device_append(&device, 1));
    CHECK_STATUS(test_device_run(&device, 50000), SIGMOTE_PENDING);
    CHECK(device.submits == 0);
    device.ticks = 40000;
    device.boot_ns = TEST_BOOT_NS;
    CHECK_OK(sigmote_outbox_date(&device.outbox, &device.clock));

    device.ticks = 0;
    device.boot_ns = 0;
    CHECK_OK(test_device_boot(&device));
    CHECK_OK(test_device_run(&device, UINT64_MAX));
    CHECK(test_device_last_row(&device).has_time &&
          test_device_last_row(&device).time_ns == TEST_BOOT_NS + 1234000000);
}

static void a_row_of_a_boot_that_never_knew_the_time_stays_undated(void) {
    start(8);
    device.boot_ns = 0;
    CHECK_OK(test_device_append(&device, 1));
    device.boot_ns = TEST_BOOT_NS;
    CHECK_OK(test_device_boot(&device));
    CHECK_OK(test_device_run(&device, UINT64_MAX));
    CHECK(!test_device_last_row(&device).has_time);
}

static void back_off_doubles_with_jitter_up_to_its_limit(void) {
    start(8);
    device.refusal = SIGMOTE_ERR_FUNDS;
    CHECK_OK(test_device_append(&device, 1));
    uint64_t previous = 0;
    for (uint64_t full = 500, turn = 0; turn < 14;
         turn++, full = 2 * full < 300000 ? 2 * full : 300000) {
        uint64_t wake;
        CHECK_STATUS(test_device_run(&device, device.ticks), SIGMOTE_ERR_FUNDS);
        CHECK_STATUS(sigmote_client_poll(&device.client, &wake), SIGMOTE_ERR_FUNDS);
        uint64_t delay = wake - device.ticks;
        CHECK(delay >= full / 2 && delay <= full && delay != previous);
        previous = delay;
        device.ticks = wake;
    }
    device.refusal = SIGMOTE_OK;
    CHECK_OK(test_device_run(&device, UINT64_MAX));
    CHECK(device.head.next == 1 && sigmote_outbox_lost(&device.outbox) == 0);
}

static void a_full_outbox_says_so_or_drops_and_counts(void) {
    start(SIGMOTE_MIN_SECTORS);
    uint64_t stored = 0;
    while (test_device_append(&device, 1) == SIGMOTE_OK) {
        stored++;
    }
    CHECK_STATUS(test_device_append(&device, 1), SIGMOTE_ERR_FULL);
    CHECK(stored > 400 && sigmote_outbox_next(&device.outbox) == stored);
    CHECK(sigmote_outbox_lost(&device.outbox) == 0);

    device.outbox.drop_oldest = true;
    CHECK_OK(test_device_append(&device, 1));
    uint64_t lost = sigmote_outbox_lost(&device.outbox);
    CHECK(lost > stored / 4 && lost < stored / 2);
    CHECK_OK(test_device_boot(&device));
    CHECK_OK(test_device_run(&device, UINT64_MAX));
    CHECK(device.head.next == stored + 1 && sigmote_outbox_lost(&device.outbox) == lost);
}

static void set_aside_rows_never_block_the_rest(void) {
    start(SIGMOTE_MIN_SECTORS);
    uint64_t bad = 0;
    while (device.outbox.logs[SIGMOTE_QUEUE_ASIDE].sectors < 3) {
        CHECK_OK(test_device_append(&device, (int64_t)bad++));
        device.refusal = SIGMOTE_ERR_REVERTED;
        CHECK_STATUS(test_device_run(&device, device.ticks), SIGMOTE_ERR_REVERTED);
        device.refusal = SIGMOTE_OK;
        CHECK_OK(test_device_run(&device, UINT64_MAX));
    }
    for (uint64_t i = 0; i < bad + 500; i++) {
        bool requeue = i >= 500 && i + 3 < bad + 500;
        CHECK_OK(requeue ? sigmote_outbox_requeue(&device.outbox) : test_device_append(&device, 1));
        CHECK_OK(test_device_run(&device, UINT64_MAX));
        CHECK_OK(i % 50 == 0 ? test_device_boot(&device) : SIGMOTE_OK);
    }
    CHECK_OK(sigmote_outbox_discard_aside(&device.outbox));
    CHECK(device.head.next == 2 * bad + 500 && sigmote_outbox_lost(&device.outbox) == 3);
}

static void names_that_no_batch_can_hold_set_their_row_aside(void) {
    static char text[6][250];
    static sigmote_value values[12];
    static uint8_t buffer[4096];
    const char *names[6];
    start(8);
    for (int i = 0; i < 6; i++) {
        names[i] = memset(text[i], 'a' + i, sizeof text[i] - 1);
    }
    device.config.values = values;
    device.config.value_count = 12;
    CHECK_OK(test_device_boot(&device));
    CHECK_OK(sigmote_outbox_channels(&device.outbox, names, 6));
    CHECK_OK(sigmote_outbox_append(&device.outbox, &(sigmote_row){.values = values}));
    CHECK_STATUS(test_device_run(&device, 0), SIGMOTE_ERR_SPACE); /* More RAM might still do. */
    device.config.buffer = buffer;
    device.config.buffer_size = sizeof buffer;
    CHECK_OK(test_device_boot(&device));
    CHECK_OK(test_device_append(&device, 1));
    CHECK_OK(test_device_run(&device, UINT64_MAX));
    CHECK(device.head.next == 2 && device.outbox.state.set_aside == 1);
}

static void rows_of_an_earlier_firmware_with_more_channels_go_out(void) {
    static const char *const names[] = {"a", "b", "c", "d", "e", "f", "g", "h", "i"};
    sigmote_value values[9] = {[7] = {.mantissa = 215}}, read[8];
    sigmote_batch_reader reader;
    sigmote_row row;
    start(8);
    CHECK_OK(sigmote_outbox_channels(&device.outbox, names, 8));
    CHECK_OK(sigmote_outbox_append_now(&device.outbox, &device.clock, values));
    CHECK_OK(test_device_boot(&device));
    CHECK_OK(test_device_run(&device, UINT64_MAX));
    CHECK_OK(sigmote_batch_open(&reader, read, 8, device.batch, device.batch_size));
    CHECK_OK(sigmote_batch_next(&reader, &row));
    CHECK(row.values[7].mantissa == 215);

    CHECK_OK(sigmote_outbox_channels(&device.outbox, names, 9));
    CHECK_OK(sigmote_outbox_append_now(&device.outbox, &device.clock, values));
    CHECK_STATUS(test_device_run(&device, device.ticks), SIGMOTE_ERR_SPACE);
    CHECK(device.head.next == 1 && sigmote_outbox_lost(&device.outbox) == 0);
}

static void the_fee_rises_only_while_blocks_pass_the_transaction_by(void) {
    start(8);
    device.fee = 1000;
    device.ignores = true;
    CHECK_OK(test_device_append(&device, 1));
    (void)test_device_run(&device, 3600000);
    CHECK(device.submits > 30 && device.signed_with.fee == 1000);
    device.block_ms = 10000;
    (void)test_device_run(&device, device.ticks + 200000);
    CHECK(device.signed_with.fee > 1100 && device.signed_with.fee < 1300);
}

static void wear_is_even_across_resets(void) {
    start(16);
    for (int i = 0; i < 4000; i++) {
        CHECK_OK(test_device_append(&device, i));
        CHECK_OK(test_device_run(&device, UINT64_MAX));
        CHECK_OK(i % 10 == 0 ? test_device_boot(&device) : SIGMOTE_OK);
    }
    uint32_t least = UINT32_MAX;
    uint32_t most = 0;
    for (size_t sector = 0; sector < 16; sector++) {
        least = device.ram.erases[sector] < least ? device.ram.erases[sector] : least;
        most = device.ram.erases[sector] > most ? device.ram.erases[sector] : most;
    }
    CHECK(least >= 15 && most <= least + 3);
}

static uint64_t reads_to_drain(uint32_t rows) {
    start(rows / 110);
    for (uint32_t i = 0; i < rows; i++) {
        CHECK_OK(test_device_append(&device, i % 100));
    }
    CHECK_OK(test_device_boot(&device));
    CHECK_OK(test_device_run(&device, UINT64_MAX));
    CHECK(device.head.next == rows);
    return device.ram.reads;
}

static void the_work_for_a_backlog_is_linear(void) {
    CHECK(reads_to_drain(160000) < 17 * reads_to_drain(10000));
}

static void notes_outlast_the_journal_s_moves(void) {
    uint8_t note[1024];
    start(8);
    CHECK_OK(
        sigmote_outbox_note_write(&device.outbox, SIGMOTE_NOTE_TLS, (const uint8_t *)"abc", 3));
    CHECK_STATUS(
        sigmote_outbox_note_write(&device.outbox, SIGMOTE_NOTE_APPLICATION, note, sizeof note),
        SIGMOTE_ERR_SPACE);
    for (int i = 0; i < 100; i++) {
        CHECK_OK(test_device_append(&device, i));
        CHECK_OK(test_device_run(&device, UINT64_MAX));
    }
    CHECK_OK(test_device_boot(&device));
    sigmote_sink sink = sigmote_sink_buffer(note, sizeof note);
    CHECK_STATUS(sigmote_outbox_note_read(&device.outbox, &sink, SIGMOTE_NOTE_APPLICATION),
                 SIGMOTE_ERR_NOT_FOUND);
    CHECK_OK(sigmote_outbox_note_read(&device.outbox, &sink, SIGMOTE_NOTE_TLS));
    CHECK(sink.size == 3 && memcmp(note, "abc", 3) == 0);
}

static void another_geometry_or_bad_names_are_refused(void) {
    start(8);
    CHECK_STATUS(sigmote_outbox_channels(&device.outbox, (const char *[]){"a", "a"}, 2),
                 SIGMOTE_ERR_ARGUMENT);
    CHECK_STATUS(sigmote_outbox_channels(&device.outbox, (const char *[]){""}, 1),
                 SIGMOTE_ERR_LIMIT);
    device.ram.flash.unit_size = 8;
    CHECK_STATUS(test_device_boot(&device), SIGMOTE_ERR_ARGUMENT);
}

int main(void) {
    a_cold_wake_sends_before_it_asks_anything();
    rows_gather_up_to_a_count_or_an_age_across_a_reset();
    a_row_is_dated_once_the_clock_is_set();
    a_row_of_a_boot_that_never_knew_the_time_stays_undated();
    back_off_doubles_with_jitter_up_to_its_limit();
    a_full_outbox_says_so_or_drops_and_counts();
    set_aside_rows_never_block_the_rest();
    names_that_no_batch_can_hold_set_their_row_aside();
    rows_of_an_earlier_firmware_with_more_channels_go_out();
    the_fee_rises_only_while_blocks_pass_the_transaction_by();
    wear_is_even_across_resets();
    the_work_for_a_backlog_is_linear();
    notes_outlast_the_journal_s_moves();
    another_geometry_or_bad_names_are_refused();
    ram_flash_free(&device.ram);
    return 0;
}
