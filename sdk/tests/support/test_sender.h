/* A sender of frames on the flash and clock of a test device, with a radio that records. */
#ifndef SIGMOTE_TESTS_TEST_SENDER_H
#define SIGMOTE_TESTS_TEST_SENDER_H

#include "test_device.h"
#include <sigmote/frames.h>

typedef struct test_radio {
    sigmote_datagram datagram;
    uint8_t buffer[128];
    sigmote_status answer; /* To each `send`. */
    unsigned sent;
    uint8_t last[128];
    size_t last_size;
    const uint8_t *incoming;
    size_t incoming_size;
} test_radio;

static inline sigmote_status test_radio_send(void *context, const uint8_t *frame, size_t size) {
    test_radio *radio = context;
    CHECK(size <= radio->datagram.size);
    memcpy(radio->last, frame, radio->last_size = size);
    radio->sent += radio->answer == SIGMOTE_OK;
    return radio->answer;
}

static inline sigmote_status test_radio_receive(void *context, size_t *received, uint8_t *out,
                                                size_t capacity) {
    test_radio *radio = context;
    const uint8_t *frame = radio->incoming;
    radio->incoming = NULL;
    if (frame == NULL || radio->incoming_size > capacity) {
        return SIGMOTE_PENDING;
    }
    memcpy(out, frame, *received = radio->incoming_size);
    return SIGMOTE_OK;
}

static inline void test_radio_init(test_radio *radio, size_t size) {
    *radio = (test_radio){.datagram = {.context = radio,
                                       .send = test_radio_send,
                                       .receive = test_radio_receive,
                                       .buffer = radio->buffer,
                                       .size = size}};
}

/* No test here reads a signature. */
static inline sigmote_status test_sign_digest(sigmote_key *key, sigmote_signature *out,
                                              const uint8_t digest[32]) {
    (void)key;
    *out = (sigmote_signature){0};
    memcpy(out->r, digest, sizeof out->r);
    return SIGMOTE_OK;
}

static inline sigmote_frames_config test_sender_config(test_device *device, test_radio *radio) {
    static sigmote_key key = {
        .curve = SIGMOTE_SECP256K1, .public_key = {4}, .sign_digest = test_sign_digest};
    return (sigmote_frames_config){.outbox = &device->outbox,
                                   .datagram = &radio->datagram,
                                   .clock = &device->clock,
                                   .key = &key,
                                   .secret = {1},
                                   .chain_id = 1,
                                   .buffer = device->buffer,
                                   .buffer_size = sizeof device->buffer,
                                   .values = device->values,
                                   .value_count = 4};
}

/* Polls until it would sleep, which must come soon. Returns the last poll's answer. */
static inline sigmote_status test_sender_run(sigmote_frames *frames, const test_device *device,
                                             uint64_t *wake) {
    for (unsigned polls = 0;; polls++) {
        sigmote_status status = sigmote_frames_poll(frames, wake);
        CHECK(polls < 1000);
        if (*wake > device->ticks) {
            return status;
        }
    }
}

#endif
