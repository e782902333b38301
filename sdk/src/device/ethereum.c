#include "base/bytes.h"
#include <sigmote/eth_account.h>
#include <sigmote/eth_device.h>

static sigmote_status start_link(sigmote_eth_device *device,
                                 const sigmote_eth_device_config *config) {
    sigmote_eth_link_config link = {.key = config->key,
                                    .chain_id = config->chain_id,
                                    .endpoints = config->node,
                                    .endpoint_count = 1,
                                    .buffer = device->http,
                                    .buffer_size = sizeof device->http,
                                    .depth = config->depth};
    TRY(sigmote_eth_address_parse(link.contract, config->contract, strlen(config->contract)));
    return sigmote_eth_link_init(&device->link, &link);
}

static sigmote_status open_outbox(sigmote_outbox *outbox, const sigmote_eth_device_config *config) {
    sigmote_status status = sigmote_outbox_open(outbox, config->flash);
    if (status == SIGMOTE_ERR_NOT_FOUND) {
        status = sigmote_outbox_create(outbox, config->flash, config->entropy);
    }
    TRY(status);
    return sigmote_outbox_channels(outbox, config->channels, config->channel_count);
}

/* Each part that is missing has a status of its own. */
static sigmote_status check_config(const sigmote_eth_device_config *config) {
    return config->contract == NULL                                   ? SIGMOTE_ERR_NO_CONTRACT
           : config->key == NULL                                      ? SIGMOTE_ERR_KEY
           : config->node == NULL                                     ? SIGMOTE_ERR_ENDPOINT
           : config->clock == NULL || config->clock->ticks_ms == NULL ? SIGMOTE_ERR_CLOCK
                                                                      : SIGMOTE_OK;
}

sigmote_status sigmote_eth_device_start(sigmote_eth_device *device,
                                        const sigmote_eth_device_config *config) {
    sigmote_client_config client = config->client;
    memset(device, 0, sizeof *device);
    TRY(check_config(config));
    client.outbox = &device->outbox;
    client.link = &device->link.link;
    client.clock = config->clock;
    client.buffer = device->batch;
    client.buffer_size = sizeof device->batch;
    if (client.values == NULL) {
        client.values = device->values;
        client.value_count = sizeof device->values / sizeof device->values[0];
    }
    if (config->channel_count > client.value_count / 2) {
        return SIGMOTE_ERR_LIMIT;
    }
    TRY(start_link(device, config));
    TRY(open_outbox(&device->outbox, config));
    return sigmote_client_init(&device->client, &client);
}
