/* A client on RAM flash, with a link to a ledger that commits whatever it is given at once. */
#ifndef SIGMOTE_TESTS_TEST_DEVICE_H
#define SIGMOTE_TESTS_TEST_DEVICE_H

#include "ram_flash.h"
#include <sigmote/client.h>

#define TEST_BOOT_NS INT64_C(1700000000000000000)

typedef struct test_device {
    sigmote_link link;
    ram_flash ram;
    sigmote_outbox outbox;
    sigmote_client client;
    sigmote_client_config config;
    sigmote_clock clock;
    uint8_t buffer[1024];
    sigmote_value values[4];
    uint64_t ticks;
    int64_t boot_ns; /* 0 while the clock is unset. */

    /* The ledger */
    sigmote_status refusal;
    bool ignores; /* It takes transactions and commits none. */
    uint64_t fee, tip, block_ms;
    bool undoable;
    sigmote_head head, finalized;
    uint8_t stream[SIGMOTE_STREAM_ID_SIZE]; /* The one that `head` is of; any, while zero. */
    uint64_t nonce;
    unsigned submits, views;
    sigmote_terms signed_with;
    uint8_t batch[1024];
    size_t batch_size;
} test_device;

static inline sigmote_status test_sign(sigmote_link *link, sigmote_sink *out,
                                       const sigmote_terms *terms, const sigmote_source *batch) {
    ((test_device *)link)->signed_with = *terms;
    sigmote_sink_copy(out, batch);
    return out->status;
}

static inline sigmote_status test_submit(sigmote_link *link, unsigned node,
                                         const sigmote_source *transaction) {
    test_device *device = (test_device *)link;
    (void)node;
    device->submits++;
    if (device->refusal != SIGMOTE_OK || device->ignores) {
        return device->refusal;
    }
    device->batch_size = transaction->size;
    if (transaction->size > sizeof device->batch ||
        sigmote_source_read(transaction, device->batch, 0, transaction->size) != SIGMOTE_OK) {
        return SIGMOTE_ERR_REFUSED;
    }
    device->nonce++;
    memcpy(device->stream, device->batch + 2, sizeof device->stream);
    return sigmote_batch_head(&device->head, device->batch, device->batch_size);
}

static inline sigmote_status test_observe(sigmote_link *link, sigmote_view *view, unsigned node,
                                          const uint8_t stream[SIGMOTE_STREAM_ID_SIZE],
                                          const sigmote_head *confirmed) {
    test_device *device = (test_device *)link;
    (void)node, (void)confirmed;
    bool other =
        device->stream[0] != 0 && memcmp(stream, device->stream, sizeof device->stream) != 0;
    sigmote_head head = other ? (sigmote_head){0} : device->head;
    device->views++;
    *view = (sigmote_view){.latest = head,
                           .settled = head,
                           .nonce = device->nonce,
                           .fee = device->fee,
                           .tip = device->tip > 0 ? device->tip : device->fee,
                           .undoable = device->undoable,
                           .finalized = device->finalized};
    view->height = device->block_ms > 0 ? device->ticks / device->block_ms : 0;
    return SIGMOTE_OK;
}

static inline void test_cancel(sigmote_link *link) {
    (void)link;
}

static inline uint64_t test_ticks(void *context) {
    return ((test_device *)context)->ticks;
}

static inline bool test_unix_ns(void *context, int64_t *out) {
    const test_device *device = context;
    *out = device->boot_ns + (int64_t)device->ticks * 1000000;
    return device->boot_ns != 0;
}

static inline sigmote_status test_entropy(void *context, uint8_t *out, size_t size) {
    random_fill(context, out, size);
    return SIGMOTE_OK;
}

/* Starts again from what the flash holds, with `config` as it now stands. */
static inline sigmote_status test_device_boot(test_device *device) {
    static const char *const names[] = {"t"};
    sigmote_status status = sigmote_outbox_open(&device->outbox, &device->ram.flash);
    if (status == SIGMOTE_OK) {
        CHECK_OK(sigmote_outbox_channels(&device->outbox, names, 1));
        CHECK_OK(sigmote_client_init(&device->client, &device->config));
    }
    return status;
}

static inline void test_device_init(test_device *device, uint32_t sector_size,
                                    uint32_t sector_count) {
    static const sigmote_link_ops ops = {.sign = test_sign,
                                         .submit = test_submit,
                                         .observe = test_observe,
                                         .cancel = test_cancel,
                                         .has_nonces = true};
    uint64_t seed = 1;
    memset(device, 0, sizeof *device);
    device->link = (sigmote_link){.ops = &ops, .nodes = 1, .identity = {1}};
    device->boot_ns = TEST_BOOT_NS;
    device->clock =
        (sigmote_clock){.context = device, .ticks_ms = test_ticks, .unix_ns = test_unix_ns};
    device->config = (sigmote_client_config){.outbox = &device->outbox,
                                             .link = &device->link,
                                             .clock = &device->clock,
                                             .buffer = device->buffer,
                                             .buffer_size = sizeof device->buffer,
                                             .values = device->values,
                                             .value_count = 4};
    ram_flash_init(&device->ram, sector_size, sector_count);
    CHECK_OK(sigmote_outbox_create(&device->outbox, &device->ram.flash,
                                   &(sigmote_entropy){&seed, test_entropy}));
    CHECK_OK(test_device_boot(device));
}

static inline sigmote_status test_device_append(test_device *device, int64_t mantissa) {
    return sigmote_outbox_append_now(&device->outbox, &device->clock,
                                     &(sigmote_value){.mantissa = mantissa});
}

static inline sigmote_row test_device_last_row(const test_device *device) {
    static sigmote_value values[1];
    sigmote_batch_reader reader;
    sigmote_row row;
    CHECK_OK(sigmote_batch_open(&reader, values, 1, device->batch, device->batch_size));
    do {
        CHECK_OK(sigmote_batch_next(&reader, &row));
    } while (reader.left > 0);
    return row;
}

/* Polls, sleeping as told, until all is committed or `ticks` would pass `until`. Returns the last
 * poll's answer. */
static inline sigmote_status test_device_run(test_device *device, uint64_t until) {
    for (;;) {
        uint64_t wake;
        sigmote_status status = sigmote_client_poll(&device->client, &wake);
        if (wake > until || status == SIGMOTE_OK) {
            return status;
        }
        device->ticks = wake;
    }
}

#endif
