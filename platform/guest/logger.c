/* A logger whose key never leaves the tile. sigmote.platform.linux.logger is its other half.
 *
 * Usage: logger key                                   Makes a key; prints it, public and wrapped.
 *        logger CHAIN_ID CONTRACT ROWS_PER_TX WRAPPED Delivers the rows that the host gave it.
 */
#include <sigmote/eth_device.h>
#include <sigmote/guest.h>
#include <sigmote/hex.h>
#include <sigmote/linux.h>
#include <sigmote/posix.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

enum { SLOT = 0, CHANNELS_MAX = 32, PACKET_MAX = 8192 };

/* The host's input: the format of firmware/sensor.c. */
typedef struct recording {
    uint32_t readings;
    uint32_t channels;
    char names[256];
} recording;

typedef struct reading {
    int64_t time_ns;
    uint64_t has_time;
    sigmote_value values[];
} reading;

static sigmote_linux hardware;
static sigmote_linux_key key;
static sigmote_eth_device device;

/* The board has no network, so the host carries the stream. A request starts with a letter. */
static size_t ask(void *reply, size_t capacity, char letter, const void *data, size_t size) {
    uint8_t request[1 + PACKET_MAX] = {(uint8_t)letter};
    memcpy(request + 1, data, size);
    return sigmote_guest_call(reply, capacity, request, 1 + size);
}

static sigmote_status stream_connect(void *context) {
    (void)context;
    return ask(&(uint8_t){0}, 1, 'c', "", 0) == 1 ? SIGMOTE_OK : SIGMOTE_ERR_CONNECT;
}

static sigmote_status stream_send(void *context, size_t *sent, const uint8_t *data, size_t size) {
    (void)context;
    *sent = size < PACKET_MAX ? size : PACKET_MAX;
    return ask(&(uint8_t){0}, 1, 's', data, *sent) == 1 ? SIGMOTE_OK : SIGMOTE_ERR_CLOSED;
}

static sigmote_status stream_receive(void *context, size_t *received, uint8_t *out,
                                     size_t capacity) {
    (void)context;
    uint32_t wanted = capacity < PACKET_MAX ? (uint32_t)capacity : PACKET_MAX;
    *received = ask(out, wanted, 'r', &wanted, sizeof wanted);
    return *received > 0 ? SIGMOTE_OK : SIGMOTE_ERR_CLOSED;
}

static void stream_close(void *context) {
    (void)context;
    ask(NULL, 0, 'x', "", 0);
}

/* The host waits too, since the node lives in real time. */
static void report_and_wait(uint64_t wait_ms) {
    uint32_t report[] = {(uint32_t)device.outbox.state.confirmed.head.next,
                         wait_ms < 1000 ? (uint32_t)wait_ms : 1000};
    ask(NULL, 0, 'w', report, sizeof report);
    nanosleep(&(struct timespec){report[1] / 1000, report[1] % 1000 * 1000000L}, NULL);
}

static void make_key(void) {
    uint8_t wrapped[SIGMOTE_LINUX_WRAPPED_SIZE];
    sigmote_guest_check(sigmote_linux_key_generate(&key, &hardware, sigmote_secp256k1(), SLOT),
                        "making a key");
    sigmote_guest_check(sigmote_linux_key_wrap(&key, wrapped), "wrapping the key");
    (void)fwrite(key.key.public_key, sizeof key.key.public_key, 1, stdout);
    (void)fwrite(wrapped, sizeof wrapped, 1, stdout);
}

static void start(const recording *rows, const sigmote_clock *clock, char **words) {
    static sigmote_posix_flash file;
    static sigmote_entropy entropy;
    static sigmote_endpoint node = {
        .stream = {NULL, stream_connect, stream_send, stream_receive, stream_close}};
    static const char *channels[CHANNELS_MAX];
    static sigmote_value values[2 * CHANNELS_MAX];

    uint8_t wrapped[SIGMOTE_LINUX_WRAPPED_SIZE];
    sigmote_guest_check(sigmote_hex_decode(wrapped, sizeof wrapped, words[3], strlen(words[3])),
                        "reading the wrapped key");
    sigmote_guest_check(
        sigmote_linux_key_unwrap(&key, &hardware, sigmote_secp256k1(), SLOT, wrapped),
        "unwrapping the key");
    for (size_t i = 0; i < rows->channels; i++) {
        channels[i] = i == 0 ? rows->names : strchr(channels[i - 1], '\0') + 1;
    }
    sigmote_posix_flash_options geometry = {
        .sector_size = 4096, .sector_count = 64, .unit_size = 4};
    sigmote_guest_check(sigmote_posix_flash_open(&file, "/tmp/outbox", &geometry), "the outbox");
    sigmote_guest_check(sigmote_url_parse(&node.url, "http://localhost"), "the node's address");
    entropy = sigmote_posix_entropy();
    sigmote_eth_device_config config = {
        .flash = &file.flash,
        .clock = clock,
        .entropy = &entropy,
        .node = &node,
        .key = &key.key,
        .chain_id = strtoull(words[0], NULL, 10),
        .contract = words[1],
        .channels = channels,
        .channel_count = rows->channels,
        .client = {.values = values,
                   .value_count = sizeof values / sizeof values[0],
                   .max_rows = (uint32_t)strtoul(words[2], NULL, 10),
                   .poll_ms = 20}};
    sigmote_guest_check(sigmote_eth_device_start(&device, &config), "starting the device");
}

/* Until the outbox is full or has them all. */
static void store(const recording *rows) {
    size_t size = sizeof(reading) + rows->channels * sizeof(sigmote_value);
    for (uint64_t next; (next = sigmote_outbox_next(&device.outbox)) < rows->readings;) {
        const reading *each = (const reading *)((const uint8_t *)(rows + 1) + next * size);
        sigmote_row row = {
            .values = each->values, .has_time = each->has_time != 0, .time_ns = each->time_ns};
        sigmote_status status = sigmote_outbox_append(&device.outbox, &row);
        if (status == SIGMOTE_ERR_FULL) {
            return;
        }
        sigmote_guest_check(status, "storing a row");
    }
}

static void deliver(char **words) {
    static sigmote_clock clock;
    size_t size;
    recording *rows = (recording *)sigmote_guest_input(&size);
    clock = sigmote_posix_clock();
    start(rows, &clock, words);
    while (device.outbox.state.confirmed.head.next < rows->readings) {
        uint64_t wake_ms;
        store(rows);
        sigmote_status status = sigmote_client_poll(&device.client, &wake_ms);
        if (status != SIGMOTE_OK && status != SIGMOTE_PENDING &&
            sigmote_client_action(status) == SIGMOTE_ACTION_WAIT) {
            sigmote_guest_check(status, "delivering");
        }
        uint64_t now_ms = clock.ticks_ms(clock.context);
        report_and_wait(status != SIGMOTE_OK && wake_ms > now_ms ? wake_ms - now_ms : 0);
    }
    free(rows);
}

int main(int argc, char **argv) {
    static uint8_t buffer[4096];
    sigmote_guest_check(sigmote_linux_open(&hardware, buffer, sizeof buffer), "the driver");
    if (argc == 2) {
        make_key();
    } else if (argc == 5) {
        deliver(argv + 1);
    } else {
        sigmote_guest_fail("usage: logger key, or logger CHAIN_ID CONTRACT ROWS_PER_TX WRAPPED");
    }
    return 0;
}
