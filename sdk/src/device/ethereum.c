#include "base/bytes.h"
#include "device/contract.h"
#include <sigmote/eth_device.h>

static sigmote_status start_link(sigmote_link *link, sigmote_device_memory *memory,
                                 const sigmote_device_config *config) {
    sigmote_eth_link_config settings = {.key = config->key,
                                        .chain_id = config->chain_id,
                                        .endpoints = config->node,
                                        .endpoint_count = config->node_count,
                                        .buffer = memory->network,
                                        .buffer_size = sizeof memory->network,
                                        .depth = config->depth};
    TRY(find_contract(settings.contract, config));
    return sigmote_eth_link_init((sigmote_eth_link *)link, &settings);
}

const sigmote_ledger *sigmote_ledger_ethereum(void) {
    static const sigmote_ledger ledger = {start_link};
    return &ledger;
}

sigmote_status sigmote_eth_device_start(sigmote_eth_device *device,
                                        const sigmote_eth_device_config *config) {
    sigmote_device_config settings = {.ledger = sigmote_ledger_ethereum(),
                                      .contract = config->contract,
                                      .chain_id = config->chain_id,
                                      .channels = config->channels,
                                      .channel_count = config->channel_count,
                                      .key = config->key,
                                      .flash = config->flash,
                                      .clock = config->clock,
                                      .entropy = config->entropy,
                                      .node = config->node,
                                      .depth = config->depth,
                                      .client = config->client};
    memset(device, 0, sizeof *device);
    settings.client.outbox = &device->outbox;
    settings.client.link = &device->link.link;
    settings.client.buffer = NULL;
    return sigmote_device_start_parts(&device->client, &device->memory, &settings);
}
