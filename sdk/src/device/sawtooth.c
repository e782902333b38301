#include "base/bytes.h"
#include "device/start.h"
#include <sigmote/hex.h>

static sigmote_status start_link(sigmote_link *link, sigmote_device_memory *memory,
                                 const sigmote_device_config *config) {
    sigmote_sawtooth_link_config settings = {.key = config->key,
                                             .batcher = config->batcher,
                                             .endpoints = config->node,
                                             .endpoint_count = config->node_count,
                                             .buffer = memory->network,
                                             .buffer_size = sizeof memory->network};
    TRY(config->node == NULL ? SIGMOTE_ERR_ENDPOINT : SIGMOTE_OK);
    TRY(sigmote_hex_decode(settings.registry, sizeof settings.registry, config->contract,
                           strlen(config->contract)));
    return sigmote_sawtooth_link_init((sigmote_sawtooth_link *)link, &settings);
}

const sigmote_ledger *sigmote_ledger_sawtooth(void) {
    static const sigmote_ledger ledger = {start_link};
    return &ledger;
}
