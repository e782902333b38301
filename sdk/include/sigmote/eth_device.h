/* A whole device in one struct: outbox, link to an Ethereum registry, client and their buffers.
 *
 *     sigmote_eth_device_start(&device, &config);
 *     sigmote_outbox_append_now(&device.outbox, &clock, values);
 *     sigmote_client_poll(&device.client, &wake_ms);
 */
#ifndef SIGMOTE_ETH_DEVICE_H
#define SIGMOTE_ETH_DEVICE_H

#include <sigmote/client.h>
#include <sigmote/eth_link.h>

#ifdef __cplusplus
extern "C" {
#endif

#define SIGMOTE_ETH_DEVICE_CHANNELS 8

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
    sigmote_value values[2 * SIGMOTE_ETH_DEVICE_CHANNELS];
    uint8_t batch[1024];
    uint8_t http[512];
} sigmote_eth_device;

/* Opens the outbox, or creates one if the flash holds none. It needs no network. `config` is not
 * kept; what it points to, `contract` aside, must outlive the device. Where a part is missing, the
 * status names it: SIGMOTE_ERR_NO_CONTRACT, _KEY, _ENDPOINT, _CLOCK, _ENTROPY, or _ARGUMENT for the
 * flash and the channels. */
sigmote_status sigmote_eth_device_start(sigmote_eth_device *device,
                                        const sigmote_eth_device_config *config);

#ifdef __cplusplus
}
#endif
#endif
