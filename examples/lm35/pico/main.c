/* An LM35 on a Raspberry Pi Pico: a temperature a minute goes to a relay in small frames. The
 * record that it prints at start-up is for `sigmote device add`. */
#include "serial.h"
#include <hardware/adc.h>
#include <pico/stdlib.h>
#include <sigmote.h>
#include <sigmote/eth_account.h>
#include <sigmote/hex.h>
#include <sigmote/pico.h>
#include <stdio.h>
#include <string.h>

enum { INTERVAL_MS = 60000, CLOCK_WAIT_MS = 2000, LM35_PIN = 26, LM35_INPUT = 0 };

/* Two slots for the program, of which an update fills the second; then the key and the outbox. */
enum {
    OUTBOX_SIZE = 252 * 1024,
    OUTBOX_AT = PICO_FLASH_SIZE_BYTES - OUTBOX_SIZE,
    KEY_SIZE = 4096,
    KEY_AT = OUTBOX_AT - KEY_SIZE,
    SLOT_SIZE = KEY_AT / 2,
};

extern const char __flash_binary_end;

static sigmote_clock board_clock;
static sigmote_entropy entropy;
static sigmote_software_key key;
static sigmote_outbox outbox;
static sigmote_frames frames;

static void require(sigmote_status status, const char *what) {
    while (status != SIGMOTE_OK) {
        printf("%s: %s\n", what, sigmote_status_text(status));
        sleep_ms(5000);
    }
}

static void open_storage(void) {
    static const char *const channels[] = {"temperature"};
    static sigmote_flash flash;
    bool fits = (uintptr_t)&__flash_binary_end - XIP_BASE <= SLOT_SIZE;
    require(fits ? SIGMOTE_OK : SIGMOTE_ERR_SPACE, "the program's slot");

    require(sigmote_pico_flash_open(&flash, KEY_AT, KEY_SIZE), "the key's flash");
    require(sigmote_flash_key_open(&key, sigmote_secp256k1(), &flash, &entropy), "the key");

    require(sigmote_pico_flash_open(&flash, OUTBOX_AT, OUTBOX_SIZE), "the outbox's flash");
    sigmote_status status = sigmote_outbox_open(&outbox, &flash);
    if (status == SIGMOTE_ERR_NOT_FOUND) {
        status = sigmote_outbox_create(&outbox, &flash, &entropy);
    }
    require(status, "the outbox");
    require(sigmote_outbox_channels(&outbox, channels, 1), "the channels");
}

static void start_frames(const sigmote_datagram *serial) {
    static sigmote_coap coap;
    static uint8_t batch[512];
    static sigmote_value values[2];
    static sigmote_frames_config config = {.outbox = &outbox,
                                           .datagram = &coap.datagram,
                                           .clock = &board_clock,
                                           .key = &key.key,
                                           .chain_id = CHAIN_ID,
                                           .buffer = batch,
                                           .buffer_size = sizeof batch,
                                           .values = values,
                                           .value_count = 2};
    uint8_t relay[65];
    require(sigmote_coap_init(&coap, serial), "CoAP");
    require(sigmote_eth_address_parse(config.contract, CONTRACT, strlen(CONTRACT)),
            "LM35_CONTRACT");
    require(sigmote_hex_decode(relay, sizeof relay, RELAY_KEY, strlen(RELAY_KEY)),
            "LM35_RELAY_KEY");
    require(sigmote_frames_agree(config.secret, &key, relay), "LM35_RELAY_KEY");
    require(sigmote_frames_init(&frames, &config), "the frames");
    sigmote_wipe(config.secret, sizeof config.secret);
}

static uint64_t now_ms(void) {
    return board_clock.ticks_ms(NULL);
}

static void sleep_or_hear(uint64_t wake_ms) {
    while (!serial_poll() && now_ms() < wake_ms) {
        sigmote_pico_sleep(wake_ms);
    }
}

static void ask_for_the_time(void) {
    int64_t ns;
    if (!board_clock.unix_ns(NULL, &ns)) {
        puts("time");
        sleep_or_hear(now_ms() + CLOCK_WAIT_MS);
    }
}

/* The LM35 gives 10 mV a degree, so millivolts are tenths of a degree. */
static sigmote_status sample(void) {
    sigmote_value celsius = {.mantissa = adc_read() * 3300 / 4096, .exponent = -1};
    return sigmote_outbox_append_now(&outbox, &board_clock, &celsius);
}

int main(void) {
    const sigmote_datagram *serial = serial_open();
    board_clock = sigmote_pico_clock();
    entropy = sigmote_pico_entropy();
    adc_init();
    adc_gpio_init(LM35_PIN);
    adc_select_input(LM35_INPUT);

    static char record[SIGMOTE_ENROL_SIZE];
    open_storage();
    require(sigmote_enrol(&key.key, record, NULL), "enrolment");
    puts(record);
    start_frames(serial);

    for (uint64_t sample_ms = 0, wake_ms;; sleep_or_hear(MIN(wake_ms, sample_ms))) {
        sigmote_status delivery = sigmote_frames_poll(&frames, &wake_ms);
        if (now_ms() >= sample_ms) {
            sample_ms = now_ms() + INTERVAL_MS;
            ask_for_the_time();
            sigmote_status stored = sample();
            printf("store: %s; delivery: %s; rows: %llu; final: %llu\n",
                   sigmote_status_text(stored), sigmote_status_text(delivery),
                   sigmote_outbox_next(&outbox), sigmote_frames_progress(&frames).final);
            wake_ms = 0;
        }
    }
}
