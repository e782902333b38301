#include "device/start.h"
#include "base/bytes.h"

static sigmote_status check_config(const sigmote_device_config *config) {
    return config->ledger == NULL                                     ? SIGMOTE_ERR_NO_LEDGER
           : config->contract == NULL || config->contract[0] == '\0'  ? SIGMOTE_ERR_NO_CONTRACT
           : config->key == NULL                                      ? SIGMOTE_ERR_KEY
           : config->clock == NULL || config->clock->ticks_ms == NULL ? SIGMOTE_ERR_CLOCK
                                                                      : SIGMOTE_OK;
}

static sigmote_status open_outbox(sigmote_outbox *outbox, const sigmote_device_config *config) {
    sigmote_status status = sigmote_outbox_open(outbox, config->flash);
    if (status == SIGMOTE_ERR_NOT_FOUND) {
        status = sigmote_outbox_create(outbox, config->flash, config->entropy);
    }
    TRY(status);
    return sigmote_outbox_channels(outbox, config->channels, config->channel_count);
}

sigmote_status sigmote_device_start_parts(sigmote_client *client, sigmote_device_memory *memory,
                                          sigmote_device_config *config) {
    sigmote_client_config *settings = &config->client;
    TRY(check_config(config));
    config->node_count += config->node_count == 0;
    settings->clock = config->clock;
    if (settings->buffer == NULL) {
        settings->buffer = memory->batch;
        settings->buffer_size = sizeof memory->batch;
    }
    if (settings->values == NULL) {
        settings->values = memory->values;
        settings->value_count = sizeof memory->values / sizeof memory->values[0];
    }
    if (config->channel_count > settings->value_count / 2) {
        return SIGMOTE_ERR_LIMIT;
    }
    TRY(config->ledger->start_link(settings->link, memory, config));
    TRY(open_outbox(settings->outbox, config));
    return sigmote_client_init(client, settings);
}

sigmote_status sigmote_device_start(sigmote_device *device, const sigmote_device_config *config) {
    sigmote_device_config settings = *config;
    memset(device, 0, sizeof *device);
    settings.client.outbox = &device->outbox;
    settings.client.link = &device->link.any;
    return sigmote_device_start_parts(&device->client, &device->memory, &settings);
}
