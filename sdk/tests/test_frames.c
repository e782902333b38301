/* What needs no relay. The simulator and tests/relay/test_frames.py have the rest. */
#include "support/test_sender.h"

enum { MINUTE_MS = 60000, HOUR_MS = 60 * MINUTE_MS };

static test_device device;
static test_radio radio;
static sigmote_frames frames;
static sigmote_frames_config config;
static uint64_t wake;

static void set_up(void) {
    test_device_init(&device, 4096, 16);
    test_radio_init(&radio, SIGMOTE_FRAME_MIN);
    config = test_sender_config(&device, &radio);
}

static sigmote_status run(void) {
    return test_sender_run(&frames, &device, &wake);
}

/* Returns how many frames a wake sends that stores one row. */
static unsigned wake_with_a_row(void) {
    static const char *const names[] = {"t"};
    unsigned before = radio.sent;
    CHECK_OK(sigmote_outbox_open(&device.outbox, &device.ram.flash));
    CHECK_OK(sigmote_outbox_channels(&device.outbox, names, 1));
    CHECK_OK(test_device_append(&device, 1));
    CHECK_OK(sigmote_frames_init(&frames, &config));
    CHECK(run() == SIGMOTE_PENDING);
    return radio.sent - before;
}

static void a_missing_part_is_named(void) {
#define REFUSED(change, status)                                           \
    config = test_sender_config(&device, &radio);                         \
    (change);                                                             \
    CHECK(sigmote_frames_init(&frames, &config) == SIGMOTE_ERR_##status); \
    CHECK(sigmote_frames_poll(&frames, &wake) == SIGMOTE_ERR_NOT_STARTED)
    REFUSED(config.key = NULL, KEY);
    REFUSED(config.secret[0] = 0, KEY);
    REFUSED(config.datagram = NULL, ENDPOINT);
    REFUSED(config.chain_id = 0, CHAIN_ID);
    REFUSED(config.clock = NULL, CLOCK);
    REFUSED(config.outbox = NULL, ARGUMENT);
    REFUSED(config.buffer_size = SIGMOTE_FRAMES_BUFFER_MIN - 1, SPACE);
    REFUSED(radio.datagram.size--, SPACE);
}

static void a_busy_radio_is_offered_the_same_frame_when_it_says(void) {
    radio.answer = SIGMOTE_PENDING;
    radio.datagram.retry_ms = 5000;
    CHECK(wake_with_a_row() == 0 && wake == 5000 && sigmote_frames_progress(&frames).sending);
    const test_radio first = radio;
    device.ticks = wake;
    radio.answer = SIGMOTE_ERR_CONNECT;
    CHECK(run() == SIGMOTE_ERR_CONNECT && memcmp(first.last, radio.last, sizeof radio.last) == 0);
    device.ticks = wake;
    radio.answer = SIGMOTE_OK;
    CHECK(run() == SIGMOTE_PENDING && radio.sent > 3 && wake == device.ticks + HOUR_MS);
}

static void rows_that_are_only_sent_are_not_shown_as_committed(void) {
    sigmote_outbox_facts facts;
    CHECK(wake_with_a_row() > 0 && sigmote_frames_progress(&frames).sent == 1);
    CHECK_OK(sigmote_outbox_progress(&device.outbox, &facts));
    CHECK(facts.confirmed.next == 0 && facts.final == 0);
}

static void a_client_can_take_the_outbox_over(void) {
    CHECK(wake_with_a_row() > 0);
    CHECK_OK(test_device_boot(&device));
    while (device.outbox.state.finalized.next == 0) {
        CHECK(device.ticks < HOUR_MS);
        (void)sigmote_client_poll(&device.client, &wake);
        device.ticks = wake;
    }
    CHECK(device.head.next == 1 && !device.outbox.state.sequel);
}

static sigmote_status mark_as_sealed(void *context, uint8_t *batch, size_t *size,
                                     size_t *committed) {
    (void)context;
    batch[1] = SIGMOTE_BATCH_SEALED;
    *committed = *size;
    return SIGMOTE_OK;
}

static void rows_of_a_device_that_seals_do_not_go_in_clear_unasked(void) {
    device.config.wrapper = &(sigmote_wrapper){.wrap = mark_as_sealed};
    CHECK_OK(test_device_boot(&device));
    CHECK_OK(test_device_append(&device, 1));
    CHECK_OK(test_device_run(&device, HOUR_MS));
    CHECK_OK(test_device_append(&device, 2));
    CHECK_STATUS(sigmote_frames_init(&frames, &config), SIGMOTE_ERR_UNSUPPORTED);
    CHECK(run() == SIGMOTE_ERR_NOT_STARTED && radio.sent == 0);
    config.in_clear = true;
    CHECK(wake_with_a_row() > 0);
}

static void a_wake_that_only_gathers_leaves_the_radio_off(void) {
    config.gather_rows = 10;
    for (unsigned row = 1; row <= 30; row++, device.ticks += MINUTE_MS) {
        CHECK((wake_with_a_row() > 0) == (row % 10 == 0));
    }
}

static void so_it_does_without_a_calendar_until_it_may_send_no_more(void) {
    device.clock.unix_ns = NULL;
    a_wake_that_only_gathers_leaves_the_radio_off();
    for (unsigned row = 0; row < 600; row++) {
        (void)wake_with_a_row();
    }
    CHECK(sigmote_frames_progress(&frames).sent == 570 && wake_with_a_row() > 0);
}

static void a_nearly_full_outbox_does_not_send_row_by_row(void) {
    config.gather_rows = 100;
    CHECK_OK(sigmote_frames_init(&frames, &config));
    while (test_device_append(&device, 1) == SIGMOTE_OK) {
        CHECK(run() == SIGMOTE_PENDING && sigmote_frames_progress(&frames).sent % 100 == 0);
    }
}

static size_t through_coap(sigmote_coap *coap, const char *message, size_t size) {
    size_t received;
    radio.incoming = (const uint8_t *)message;
    radio.incoming_size = size;
    CHECK_OK(coap->datagram.receive(coap, &received, coap->datagram.buffer, coap->datagram.size));
    return received;
}

static void coap_wraps_a_frame_and_finds_the_payload_of_a_response(void) {
#define PAYLOAD_SIZE(message) through_coap(&coap, message, sizeof(message) - 1)
    sigmote_coap coap;
    CHECK_OK(sigmote_coap_init(&coap, &radio.datagram));
    CHECK_OK(coap.datagram.send(&coap, (const uint8_t *)"xyz", 3));
    CHECK(radio.last_size == 12 && memcmp(radio.last, "\x52\x02yzyz\xb1\x66\xffxyz", 12) == 0);
    CHECK(PAYLOAD_SIZE("\x51\x44ijt\xffok") == 2 && memcmp(coap.datagram.buffer, "ok", 2) == 0);
    CHECK(PAYLOAD_SIZE("\x50\x44ij\xd1\x01\xff\xffok") == 2 && radio.sent == 1);
    CHECK(PAYLOAD_SIZE("\x50\x84ij\xffno such path") == 0);
    CHECK(PAYLOAD_SIZE("\x50\x44ij\x1e\xffok") == 0);
    CHECK(PAYLOAD_SIZE("\x40\x44ij\xffok") == 2 && memcmp(radio.last, "\x60\0ij", 4) == 0);
}

static sigmote_status pause_for_ever(sigmote_link *link, sigmote_view *view, unsigned node,
                                     const uint8_t *stream, const sigmote_head *confirmed) {
    (void)view, (void)node, (void)stream, (void)confirmed;
    link->pause_ms = 1000;
    return SIGMOTE_PENDING;
}

static void a_client_gives_up_on_a_link_that_pauses_for_ever(void) {
    sigmote_link_ops ops = *device.link.ops;
    ops.observe = pause_for_ever;
    device.link.ops = &ops;
    CHECK_OK(test_device_append(&device, 1));
    (void)test_device_run(&device, 2 * MINUTE_MS);
    CHECK(device.client.problem == SIGMOTE_ERR_TIMEOUT);
}

int main(void) {
    void (*const tests[])(void) = {a_missing_part_is_named,
                                   a_busy_radio_is_offered_the_same_frame_when_it_says,
                                   rows_that_are_only_sent_are_not_shown_as_committed,
                                   a_client_can_take_the_outbox_over,
                                   rows_of_a_device_that_seals_do_not_go_in_clear_unasked,
                                   a_wake_that_only_gathers_leaves_the_radio_off,
                                   so_it_does_without_a_calendar_until_it_may_send_no_more,
                                   a_nearly_full_outbox_does_not_send_row_by_row,
                                   coap_wraps_a_frame_and_finds_the_payload_of_a_response,
                                   a_client_gives_up_on_a_link_that_pauses_for_ever};
    for (size_t i = 0; i < sizeof tests / sizeof tests[0]; i++) {
        set_up();
        tests[i]();
        ram_flash_free(&device.ram);
    }
}
