/* A whole device in one struct, on any ledger or on a relay: outbox, link, client and buffers. */
#ifndef SIGMOTE_DEVICE_H
#define SIGMOTE_DEVICE_H

#include <sigmote/client.h>
#include <sigmote/eth_link.h>
#include <sigmote/fabric_link.h>
#include <sigmote/relay_link.h>
#include <sigmote/sawtooth_link.h>

#ifdef __cplusplus
extern "C" {
#endif

#define SIGMOTE_DEVICE_CHANNELS 8

typedef struct sigmote_ledger sigmote_ledger;

/* Where a device delivers. A program links only the one that it names. */
const sigmote_ledger *sigmote_ledger_ethereum(void); /* Also Besu and GoQuorum. */
const sigmote_ledger *sigmote_ledger_fabric(void);
const sigmote_ledger *sigmote_ledger_sawtooth(void);
const sigmote_ledger *sigmote_ledger_relay(void); /* `sigmote relay`, in front of Ethereum. */

typedef struct sigmote_device_config {
    const sigmote_ledger *ledger;
    const char *contract; /* The registry, as `sigmote deploy` printed it. */
    uint64_t chain_id;    /* For Ethereum and a relay. */
    const char *const *channels;
    size_t channel_count;

    sigmote_key *key; /* P-256 for Fabric, else secp256k1. */
    const sigmote_flash *flash;
    const sigmote_clock *clock;
    const sigmote_entropy *entropy;
    const sigmote_endpoint *node; /* Fabric has `fabric.peers` in its place. */

    /* The rest may stay zero, except `fabric` on Fabric. */
    unsigned node_count;  /* How many `node` points to; they take over from each other. [1] */
    uint32_t depth;       /* For Ethereum, as in sigmote_eth_link_config. */
    sigmote_key *batcher; /* For Sawtooth, as in sigmote_sawtooth_link_config. */
    /* Its outbox, link and clock are not read. Give it `values` for more than
     * SIGMOTE_DEVICE_CHANNELS channels, and a `buffer` for batches of more than 1 KB. */
    sigmote_client_config client;
    const char *chaincode; /* For Fabric. ["sigmote"] */
    /* Its key, clock, entropy and buffer are not read. */
    sigmote_fabric_config fabric;
} sigmote_device_config;

/* Private */
typedef struct sigmote_device_memory {
    sigmote_value values[2 * SIGMOTE_DEVICE_CHANNELS];
    uint8_t batch[1024];
    uint8_t network[512];
} sigmote_device_memory;

/* Private */
typedef struct sigmote_fabric_device_link {
    sigmote_fabric_link link;
    sigmote_fabric_config config;
} sigmote_fabric_device_link;

/* It refers to itself, so it must stay where it is. */
typedef struct sigmote_device {
    sigmote_outbox outbox; /* For `sigmote_outbox_append_now`. */
    sigmote_client client; /* For `sigmote_client_poll`. */
    union {
        sigmote_link any; /* Its `message` has the node's own words. */
        sigmote_eth_link ethereum;
        sigmote_fabric_device_link fabric;
        sigmote_sawtooth_link sawtooth;
        sigmote_relay_link relay;
    } link;
    /* Private */
    sigmote_device_memory memory;
} sigmote_device;

/* Opens the outbox, or creates one if the flash holds none. It needs no network. `config` is not
 * kept; what it points to, `contract` aside, must outlive the device. Where a part is missing, the
 * status names it: SIGMOTE_ERR_NO_LEDGER, _NO_CONTRACT, _CHAIN_ID, _KEY, _ENDPOINT, _CLOCK,
 * _ENTROPY, or _ARGUMENT for the flash and the channels. On Fabric, _NO_LEDGER also stands for the
 * channel, _NO_IDENTITY for the MSP and the certificate, and _SPACE for the workspace. */
SIGMOTE_MUST_USE
sigmote_status sigmote_device_start(sigmote_device *device, const sigmote_device_config *config);

#ifdef __cplusplus
}
#endif
#endif
