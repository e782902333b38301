/* The input as a datagram for CoAP, as a forged acknowledgement, and as one with the right tag. */
#include "store/trail.h"
#include "support/test_sender.h"
#include <sigmote/hmac.h>

enum { ROWS = 6, TAG_SIZE = 8, AT_NUMBER = 2, AT_NEXT = 3, AT_HASH = 7, AT_LACKS = 31 };

static void check_coap(const uint8_t *data, size_t size) {
    test_radio udp;
    sigmote_coap coap;
    size_t received = 0;
    test_radio_init(&udp, sizeof udp.buffer);
    CHECK_OK(sigmote_coap_init(&coap, &udp.datagram));
    udp.incoming = data;
    udp.incoming_size = size;
    uint8_t *out = malloc(SIGMOTE_FRAME_MIN);
    (void)coap.datagram.receive(&coap, &received, out, SIGMOTE_FRAME_MIN);
    CHECK(received == 0 || (received + 4 < size && data[size - received - 1] == 0xff &&
                            memcmp(out, data + size - received, received) == 0));
    free(out);
}

static void put_tag(uint8_t *ack, size_t size, const sigmote_frames *frames) {
    uint8_t full[32] = {0, 0, 0, ack[AT_NUMBER]};
    sigmote_hmac_sha256_context hmac;
    sigmote_hmac_sha256_init(&hmac, frames->tag_key, sizeof frames->tag_key);
    sigmote_hmac_sha256_update(&hmac, frames->rows.outbox->stream, SIGMOTE_STREAM_ID_SIZE);
    sigmote_hmac_sha256_update(&hmac, full, 4);
    sigmote_hmac_sha256_update(&hmac, ack, size - TAG_SIZE);
    sigmote_hmac_sha256_final(&hmac, full);
    memcpy(ack + size - TAG_SIZE, full, TAG_SIZE);
}

static void check_ack(const uint8_t *data, size_t size) {
    static test_device device;
    test_radio radio;
    sigmote_frames frames;
    sigmote_head heads[ROWS + 1] = {{0}};
    uint64_t wake;
    test_device_init(&device, SIGMOTE_MIN_SECTOR_SIZE, SIGMOTE_MIN_SECTORS);
    test_radio_init(&radio, SIGMOTE_FRAME_MIN);
    const sigmote_frames_config config = test_sender_config(&device, &radio);
    CHECK_OK(sigmote_frames_init(&frames, &config));
    for (unsigned row = 1; row <= ROWS; row++) {
        CHECK_OK(test_device_append(&device, row));
        CHECK(test_sender_run(&frames, &device, &wake) == SIGMOTE_PENDING);
        heads[row] = device.outbox.state.confirmed.head;
    }
    uint8_t ack[SIGMOTE_FRAME_MIN];
    memcpy(ack, data, radio.incoming_size = size);
    radio.incoming = ack;
    CHECK(test_sender_run(&frames, &device, &wake) == SIGMOTE_PENDING);
    CHECK(sigmote_frames_progress(&frames).unanswered == ROWS);

    /* The first byte of the hash may choose a head, which keeps the input's count. The fuzzer also
     * learns, from the comparisons, as much of a hash as the trail keeps. */
    if (ack[AT_HASH] <= ROWS) {
        memcpy(ack + AT_HASH, heads[ack[AT_HASH]].hash, sizeof heads[0].hash);
    }
    size_t own = ROWS;
    while (own > 0 && memcmp(ack + AT_HASH, heads[own].hash, TRAIL_HASH_SIZE) != 0) {
        own--;
    }
    put_tag(ack, size, &frames);
    radio.incoming = ack;
    (void)test_sender_run(&frames, &device, &wake);
    CHECK(sigmote_frames_progress(&frames).final <= own);
    CHECK(sigmote_outbox_lost(&device.outbox) == 0);
    ram_flash_free(&device.ram);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    check_coap(data, size);
    if (size >= AT_LACKS + TAG_SIZE && size <= SIGMOTE_FRAME_MIN && data[0] >> 6 == 1) {
        check_ack(data, size);
    }
    return 0;
}
