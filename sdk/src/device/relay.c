#include "base/bytes.h"
#include "device/contract.h"

static sigmote_status start_link(sigmote_link *link, sigmote_device_memory *memory,
                                 const sigmote_device_config *config) {
    sigmote_relay_link_config settings = {.key = config->key,
                                          .chain_id = config->chain_id,
                                          .endpoints = config->node,
                                          .endpoint_count = config->node_count,
                                          .buffer = memory->network,
                                          .buffer_size = sizeof memory->network};
    TRY(find_contract(settings.contract, config));
    return sigmote_relay_link_init((sigmote_relay_link *)link, &settings);
}

const sigmote_ledger *sigmote_ledger_relay(void) {
    static const sigmote_ledger ledger = {start_link};
    return &ledger;
}
