/* What a firmware gets that sets little, sleeps much, or makes a common mistake. */
#include "support/test_device.h"

#define GWEI UINT64_C(1000000000)
enum { MINUTE = 60000 };

static test_device device;

static void start(void) {
    ram_flash_free(&device.ram);
    test_device_init(&device, 4096, 8);
}

/* Deep sleep: RAM is lost, and the ticks start again. */
static void sleep_for(uint64_t ms) {
    device.clock.boot_ms += device.ticks + ms;
    device.boot_ns += device.boot_ns != 0 ? (int64_t)(device.ticks + ms) * 1000000 : 0;
    device.ticks = 0;
    CHECK_OK(test_device_boot(&device));
}

static void an_age_alone_gathers_rows(void) {
    start();
    device.config.gather_ms = MINUTE;
    CHECK_OK(test_device_boot(&device));
    for (int i = 0; i < 5; i++) {
        CHECK_OK(test_device_append(&device, i));
        CHECK_STATUS(test_device_run(&device, MINUTE - 1), SIGMOTE_PENDING);
    }
    CHECK_OK(test_device_run(&device, 2 * MINUTE));
    CHECK(device.head.next == 5 && device.submits == 1);
}

static void patience_outlasts_sleep(bool knows_time) {
    start();
    device.clock.unix_ns = knows_time ? test_unix_ns : NULL;
    device.fee = 1000;
    device.ignores = true;
    device.block_ms = 1000;
    CHECK_OK(test_device_append(&device, 1));
    for (int wake = 0; wake < 6; wake++) {
        (void)test_device_run(&device, device.ticks + 5000);
        device.ticks += 10 * MINUTE;
        CHECK_OK(test_device_boot(&device));
    }
    CHECK(device.signed_with.fee > 1200 && device.signed_with.fee < 1500);
}

static void a_wild_tip_is_bounded_and_rises_as_rows_wait(void) {
    start();
    device.tip = 190 * GWEI;
    device.fee = device.tip + GWEI / 5;
    device.ignores = true;
    device.block_ms = 12000;
    CHECK_OK(test_device_append(&device, 1));
    (void)test_device_run(&device, MINUTE / 2);
    CHECK(device.signed_with.tip == GWEI && device.signed_with.fee == GWEI + GWEI / 5);
    (void)test_device_run(&device, 4 * MINUTE);
    CHECK(device.signed_with.tip >= 4 * GWEI && device.signed_with.tip <= 16 * GWEI);
}

static void gas_never_sets_a_row_aside(sigmote_status refusal) {
    start();
    device.refusal = refusal;
    CHECK_OK(test_device_append(&device, 1));
    (void)test_device_run(&device, 300 * MINUTE);
    device.refusal = SIGMOTE_OK;
    CHECK_OK(test_device_run(&device, UINT64_MAX));
    CHECK(device.submits > 30 && device.batch[1] == SIGMOTE_BATCH_ROWS);
    CHECK(device.head.next == 1 && device.outbox.state.set_aside == 0);
}

static void a_node_s_request_for_a_pause_is_kept(void) {
    start();
    device.refusal = SIGMOTE_ERR_BUSY;
    device.link.retry_ms = 7 * MINUTE;
    CHECK_OK(test_device_append(&device, 1));
    CHECK_STATUS(test_device_run(&device, 7 * MINUTE - 1), SIGMOTE_ERR_BUSY);
    CHECK(device.submits == 1);
}

static void rows_wait_for_the_clock_also_through_deep_sleep(uint32_t run_after) {
    start();
    device.boot_ns = 0;
    device.clock.run = 7;
    device.ticks = 1234;
    CHECK_OK(test_device_append(&device, 1));
    CHECK_STATUS(test_device_run(&device, 5 * MINUTE), SIGMOTE_PENDING);
    device.clock.run = run_after;
    sleep_for(MINUTE);
    device.boot_ns = TEST_BOOT_NS + (int64_t)device.clock.boot_ms * 1000000;
    CHECK_OK(test_device_run(&device, UINT64_MAX));
    sigmote_row row = test_device_last_row(&device);
    CHECK(run_after == 7 ? row.has_time && row.time_ns == TEST_BOOT_NS + 1234000000
                         : !row.has_time);
}

static void a_clock_that_is_set_anew_at_each_boot_dates_rows_that_are_not_final(void) {
    start();
    device.undoable = true;
    for (int64_t boot = 0; boot < INT64_C(2) * SIGMOTE_MAX_DATINGS; boot++) {
        device.boot_ns = 0;
        device.ticks = 0;
        CHECK_OK(test_device_boot(&device));
        CHECK_OK(test_device_append(&device, boot));
        device.boot_ns = TEST_BOOT_NS + boot * MINUTE * 1000000;
        CHECK_OK(test_device_run(&device, MINUTE / 2));
        sigmote_row row = test_device_last_row(&device);
        CHECK(row.has_time && row.time_ns == device.boot_ns);
    }
}

static void a_clock_that_is_never_set_holds_rows_back_once(void) {
    start();
    device.boot_ns = 0;
    CHECK_OK(test_device_append(&device, 1));
    CHECK_OK(test_device_run(&device, 16 * MINUTE));
    CHECK(device.ticks >= 15 * MINUTE);
    sleep_for(MINUTE);
    CHECK_OK(test_device_append(&device, 2));
    CHECK_OK(test_device_run(&device, 2000));
}

static uint64_t wrapping_ticks(void *context) {
    return (uint32_t)test_ticks(context);
}

static void delivery_goes_on_when_the_ticks_wrap(void) {
    start();
    device.clock.ticks_ms = wrapping_ticks;
    device.ticks = UINT32_MAX - 500;
    CHECK_OK(test_device_boot(&device));
    CHECK_OK(test_device_append(&device, 1));
    uint64_t wake;
    while (sigmote_client_poll(&device.client, &wake) != SIGMOTE_OK) {
        device.ticks += wake - wrapping_ticks(&device);
        CHECK(device.ticks < (uint64_t)UINT32_MAX + 5000);
    }
    CHECK(device.ticks > UINT32_MAX);
}

static void rows_from_an_interrupt_keep_their_own_times(void) {
    static sigmote_value memory[6];
    sigmote_inbox inbox;
    start();
    CHECK_OK(sigmote_inbox_init(&inbox, memory, 6, 1));
    device.config.inbox = &inbox;
    CHECK_OK(test_device_boot(&device));
    for (int round = 0; round < 3; round++) {
        uint32_t ticks = (uint32_t)device.ticks;
        for (uint32_t i = 0; i < 4; i++) {
            CHECK_STATUS(sigmote_inbox_append(&inbox, ticks + i, &(sigmote_value){.mantissa = i}),
                         i < 3 ? SIGMOTE_OK : SIGMOTE_ERR_FULL);
        }
        device.ticks += 900;
        CHECK_OK(test_device_run(&device, UINT64_MAX));
        sigmote_row row = test_device_last_row(&device);
        CHECK(row.values[0].mantissa == 2 && row.time_ns == TEST_BOOT_NS + (ticks + 2LL) * 1000000);
    }
    CHECK(device.head.next == 9);
}

static sigmote_status stuck_entropy(void *context, uint8_t *out, size_t size) {
    for (size_t i = 0; i < size; i++) {
        out[i] = ((const uint8_t *)context)[i % 2];
    }
    return SIGMOTE_OK;
}

static void mistakes_get_statuses_that_tell_them_apart(void) {
    static sigmote_client client;
    static sigmote_outbox outbox;
    static uint8_t patterns[][2] = {{0, 0}, {0xff, 0xff}, {0x55, 0xaa}};
    uint64_t wake;
    start();
    CHECK_STATUS(sigmote_client_poll(&client, &wake), SIGMOTE_ERR_NOT_STARTED);
    sigmote_client_flush(&client);
    sigmote_client_disconnect(&client);
    CHECK_STATUS(sigmote_outbox_append(&outbox, &(sigmote_row){0}), SIGMOTE_ERR_NOT_STARTED);
    CHECK_STATUS(sigmote_outbox_open(&outbox, NULL), SIGMOTE_ERR_ARGUMENT);
    CHECK_STATUS(sigmote_outbox_append_now(&device.outbox, NULL, device.values), SIGMOTE_ERR_CLOCK);
    device.config.outbox = &outbox;
    CHECK_STATUS(sigmote_client_init(&client, &device.config), SIGMOTE_ERR_NOT_STARTED);
    CHECK_STATUS(sigmote_client_poll(&client, &wake), SIGMOTE_ERR_NOT_STARTED);
    CHECK_STATUS(sigmote_outbox_create(&outbox, &device.ram.flash, NULL), SIGMOTE_ERR_ENTROPY);
    for (size_t i = 0; i < 3; i++) {
        sigmote_entropy entropy = {patterns[i], stuck_entropy};
        CHECK_STATUS(sigmote_outbox_create(&outbox, &device.ram.flash, &entropy),
                     SIGMOTE_ERR_ENTROPY);
    }
}

int main(void) {
    an_age_alone_gathers_rows();
    patience_outlasts_sleep(true);
    patience_outlasts_sleep(false);
    a_wild_tip_is_bounded_and_rises_as_rows_wait();
    gas_never_sets_a_row_aside(SIGMOTE_ERR_GAS);
    gas_never_sets_a_row_aside(SIGMOTE_ERR_GAS_LIMIT);
    a_node_s_request_for_a_pause_is_kept();
    rows_wait_for_the_clock_also_through_deep_sleep(7);
    rows_wait_for_the_clock_also_through_deep_sleep(8);
    a_clock_that_is_set_anew_at_each_boot_dates_rows_that_are_not_final();
    a_clock_that_is_never_set_holds_rows_back_once();
    delivery_goes_on_when_the_ticks_wrap();
    rows_from_an_interrupt_keep_their_own_times();
    mistakes_get_statuses_that_tell_them_apart();
    ram_flash_free(&device.ram);
    return 0;
}
