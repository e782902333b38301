#include "base/bytes.h"
#include "device/start.h"
#include <sigmote/hex.h>

static sigmote_status check_config(const sigmote_fabric_config *config) {
    const sigmote_fabric_identity *identity = &config->identity;
    return config->channel == NULL                                     ? SIGMOTE_ERR_NO_LEDGER
           : identity->msp_id == NULL || identity->certificate == NULL ? SIGMOTE_ERR_NO_IDENTITY
           : config->peers == NULL || config->peer_count == 0          ? SIGMOTE_ERR_ENDPOINT
           : config->clock->unix_ns == NULL                            ? SIGMOTE_ERR_CLOCK
           : config->entropy == NULL || config->entropy->read == NULL  ? SIGMOTE_ERR_ENTROPY
           : config->workspace == NULL || config->workspace_size == 0  ? SIGMOTE_ERR_SPACE
                                                                       : SIGMOTE_OK;
}

static sigmote_status start_link(sigmote_link *link, sigmote_device_memory *memory,
                                 const sigmote_device_config *config) {
    sigmote_fabric_device_link *self = (sigmote_fabric_device_link *)link;
    self->config = config->fabric;
    self->config.identity.key = config->key;
    self->config.clock = config->clock;
    self->config.entropy = config->entropy;
    self->config.buffer = memory->network;
    self->config.buffer_size = sizeof memory->network;
    TRY(check_config(&self->config));
    uint8_t registry[20];
    TRY(sigmote_hex_decode(registry, sizeof registry, config->contract, strlen(config->contract)));
    const char *chaincode = config->chaincode != NULL ? config->chaincode : "sigmote";
    return sigmote_fabric_link_init(&self->link, &self->config, chaincode, registry);
}

const sigmote_ledger *sigmote_ledger_fabric(void) {
    static const sigmote_ledger ledger = {start_link};
    return &ledger;
}
