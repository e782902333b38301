/* Reads the sensor, stores each row in flash, and delivers the rows to a registry. It may lose
 * power at any instruction. */
#include "board.h"
#include "delivery.h"
#include "firmware.h"
#include <sigmote/client.h>

#define SETTINGS_VERSION 2

static factory_settings settings;
static sigmote_outbox *outbox;

static void check(sigmote_status status) {
    if (status != SIGMOTE_OK) {
        halt(sigmote_status_text(status));
    }
}

static uint64_t ticks_ms(void *context) {
    (void)context;
    return board_ticks_ms();
}

/* These boards have no calendar. The sensor dates its readings. */
static bool unix_ns(void *context, int64_t *out) {
    (void)context;
    *out = 0;
    return false;
}

static sigmote_status read_entropy(void *context, uint8_t *out, size_t size) {
    (void)context;
    host_read(host_open("/dev/urandom", HOST_READ), out, size);
    return SIGMOTE_OK;
}

/* The public key is derived at the first boot only. A cache that a power cut tore is made anew. */
static void open_key(sigmote_software_key *key) {
    sigmote_key_cache cache;
    bool renewed;
    host_file file = host_open("key_cache.bin", HOST_UPDATE);
    host_read(file, &cache, sizeof cache);
    check(sigmote_software_key_init_cached(key, &cache, &renewed, sigmote_secp256k1(),
                                           settings.secret));
    sigmote_wipe(settings.secret, sizeof settings.secret);
    if (renewed) {
        host_seek(file, 0);
        host_write(file, &cache, sizeof cache);
    }
}

static void start_device(void) {
    static const sigmote_clock clock = {.ticks_ms = ticks_ms, .unix_ns = unix_ns};
    static const sigmote_entropy entropy = {.read = read_entropy};
    static sigmote_software_key key;
    static const char *channels[SENSOR_CHANNELS_MAX];
    static sigmote_value values[2 * SENSOR_CHANNELS_MAX];

    host_read(host_open("settings.bin", HOST_READ), &settings, sizeof settings);
    if (settings.version != SETTINGS_VERSION) {
        halt("the settings are of another version");
    }
    settings.contract[sizeof settings.contract - 1] = '\0';
    settings.url[sizeof settings.url - 1] = '\0';
    open_key(&key);
    const delivery_parts parts = {.settings = &settings,
                                  .flash = flash_open(),
                                  .clock = &clock,
                                  .entropy = &entropy,
                                  .key = &key,
                                  .channels = channels,
                                  .channel_count = sensor_open(channels),
                                  .values = values};
    check(delivery_start(&outbox, &parts));
}

/* False if there was nothing to store. While the outbox is full, the model waits. */
static bool sample(void) {
    uint64_t next = sigmote_outbox_next(outbox);
    sigmote_row row;
    if (!sensor_read(&row, next)) {
        return false;
    }
    sigmote_status status = sigmote_outbox_append(outbox, &row);
    if (status == SIGMOTE_ERR_FULL) {
        return false;
    }
    check(status);
    say_number("stored", (uint32_t)next + 1);
    return true;
}

static void report(sigmote_status status) {
    static uint64_t confirmed;
    static sigmote_status problem;
    sigmote_outbox_facts facts;
    check(sigmote_outbox_progress(outbox, &facts));
    if (facts.confirmed.next != confirmed) {
        confirmed = facts.confirmed.next;
        say_number("stack", stack_used());
        say_number("confirmed", (uint32_t)confirmed);
    }
    if (status != SIGMOTE_OK && status != SIGMOTE_PENDING && status != problem) {
        problem = status;
        bool lasting = sigmote_client_action(status) == SIGMOTE_ACTION_WAIT;
        say_text(lasting ? "blocked" : "retrying", sigmote_status_text(status));
    }
}

int main(void) {
    board_init();
    network_init();
    start_device();
    say_number("boot", (uint32_t)sigmote_outbox_next(outbox));

    for (uint64_t sample_ms = 0;;) {
        uint64_t wake_ms;
        network_poll();
        report(delivery_poll(&wake_ms));
        if (board_ticks_ms() >= sample_ms && sample()) {
            sample_ms = board_ticks_ms() + settings.interval_ms;
        } else if (wake_ms > board_ticks_ms()) {
            board_idle();
        }
    }
}
