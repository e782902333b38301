/* Straight to an Ethereum node, over HTTP. */
#include "delivery.h"
#include <sigmote/eth_device.h>
#include <sigmote/lwip.h>

static sigmote_eth_device device;

sigmote_status delivery_start(sigmote_outbox **outbox, const delivery_parts *parts) {
    static sigmote_lwip_tcp tcp;
    static sigmote_endpoint node;
    const sigmote_eth_device_config config = {.flash = parts->flash,
                                              .clock = parts->clock,
                                              .entropy = parts->entropy,
                                              .node = &node,
                                              .key = &parts->key->key,
                                              .chain_id = parts->settings->chain_id,
                                              .contract = parts->settings->contract,
                                              .channels = parts->channels,
                                              .channel_count = parts->channel_count,
                                              .client = {.values = parts->values,
                                                         .value_count = 2 * parts->channel_count,
                                                         .max_rows = parts->settings->max_rows,
                                                         .poll_ms = 20,
                                                         .backoff_ms = 50,
                                                         .backoff_max_ms = 2000}};
    *outbox = &device.outbox;
    sigmote_status status = sigmote_lwip_endpoint(&tcp, &node, parts->settings->url);
    return status == SIGMOTE_OK ? sigmote_eth_device_start(&device, &config) : status;
}

sigmote_status delivery_poll(uint64_t *wake_ms) {
    return sigmote_client_poll(&device.client, wake_ms);
}
