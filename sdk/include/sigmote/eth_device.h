/* As sigmote/device.h, for one Ethereum node: outbox, link, client and buffers in one struct. */
#ifndef SIGMOTE_ETH_DEVICE_H
#define SIGMOTE_ETH_DEVICE_H

#include <sigmote/device.h>

#ifdef __cplusplus
extern "C" {
#endif

#define SIGMOTE_ETH_DEVICE_CHANNELS 8 /* As SIGMOTE_DEVICE_CHANNELS. */

typedef struct sigmote_eth_device_config {
    const sigmote_flash *flash;
    const sigmote_clock *clock;
    const sigmote_entropy *entropy; /* For the stream's id, when the flash holds no outbox yet. */
    const sigmote_endpoint *node;
    sigmote_key *key;
    uint64_t chain_id;
    const char *contract; /* "0x..." */
    uint32_t depth;       /* As in sigmote_eth_link_config. */
    const char *const *channels;
    size_t channel_count;
    /* May stay zero. Its outbox, link, clock and buffer are not read. More than
     * SIGMOTE_ETH_DEVICE_CHANNELS channels need its `values`. */
    sigmote_client_config client;
} sigmote_eth_device_config;

typedef struct sigmote_eth_device {
    sigmote_outbox outbox;
    sigmote_client client;
    sigmote_eth_link link;
    /* Private */
    sigmote_device_memory memory;
} sigmote_eth_device;

/* Opens the outbox, or creates one if the flash holds none. It needs no network. `config` is not
 * kept; what it points to, `contract` aside, must outlive the device. Where a part is missing, the
 * status names it: SIGMOTE_ERR_NO_CONTRACT, _CHAIN_ID, _KEY, _ENDPOINT, _CLOCK, _ENTROPY, or
 * _ARGUMENT for the flash and the channels. */
SIGMOTE_MUST_USE
sigmote_status sigmote_eth_device_start(sigmote_eth_device *device,
                                        const sigmote_eth_device_config *config);

#ifdef __cplusplus
}
#endif
#endif
