/* A device that only sends frames to a relay, linked to be measured and never run: key, key
 * agreement, outbox, signing and frames of 51 bytes, with room for 60 rows of three channels. The
 * board's drivers and its radio's stack are left out, so its callbacks stay empty. */
#include "firmware.h"
#include <sigmote/frames.h>

enum { CHANNELS = 3 };

static sigmote_flash flash;
static sigmote_clock clock;
static sigmote_entropy entropy;
static sigmote_software_key key;
static sigmote_outbox outbox;
static sigmote_frames frames;

void fault(void) {
    for (;;) {
    }
}

/* Not inlined, so that the config is off the stack while the device runs. */
__attribute__((noinline)) static bool start_device(void) {
    static const uint8_t secret[32] = {1};
    static const uint8_t relay_key[65] = {4, 1};
    static const char *const channels[CHANNELS] = {"temperature", "humidity", "pressure"};
    static uint8_t frame[SIGMOTE_FRAME_MIN];
    static const sigmote_datagram radio = {.buffer = frame, .size = sizeof frame};
    static uint8_t batch[448];
    static sigmote_value values[2 * CHANNELS];
    sigmote_frames_config config = {.outbox = &outbox,
                                    .datagram = &radio,
                                    .clock = &clock,
                                    .key = &key.key,
                                    .chain_id = 1337,
                                    .contract = {1},
                                    .buffer = batch,
                                    .buffer_size = sizeof batch,
                                    .values = values,
                                    .value_count = 2 * CHANNELS,
                                    .gather_rows = 60};
    sigmote_status status = sigmote_outbox_open(&outbox, &flash);
    if (status == SIGMOTE_ERR_NOT_FOUND) {
        status = sigmote_outbox_create(&outbox, &flash, &entropy);
    }
    return status == SIGMOTE_OK &&
           sigmote_outbox_channels(&outbox, channels, CHANNELS) == SIGMOTE_OK &&
           sigmote_software_key_init(&key, sigmote_secp256k1(), secret) == SIGMOTE_OK &&
           sigmote_frames_agree(config.secret, &key, relay_key) == SIGMOTE_OK &&
           sigmote_frames_init(&frames, &config) == SIGMOTE_OK;
}

int main(void) {
    static const sigmote_value row[CHANNELS] = {{215, -1, false}};
    if (!start_device()) {
        return 1;
    }
    for (;;) {
        uint64_t wake_ms;
        (void)sigmote_outbox_append_now(&outbox, &clock, row);
        (void)sigmote_frames_poll(&frames, &wake_ms);
    }
}
