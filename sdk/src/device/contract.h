/* A node and a relay are both told the chain and the registry's address. */
#ifndef SIGMOTE_DEVICE_CONTRACT_H
#define SIGMOTE_DEVICE_CONTRACT_H

#include "base/bytes.h"
#include "device/start.h"
#include <sigmote/eth_account.h>

static inline sigmote_status find_contract(uint8_t out[20], const sigmote_device_config *config) {
    TRY(config->node == NULL ? SIGMOTE_ERR_ENDPOINT : SIGMOTE_OK);
    TRY(config->chain_id == 0 ? SIGMOTE_ERR_CHAIN_ID : SIGMOTE_OK);
    return sigmote_eth_address_parse(out, config->contract, strlen(config->contract));
}

#endif
