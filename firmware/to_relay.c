/* To a relay, in frames of 51 bytes by CoAP. */
#include "delivery.h"
#include <sigmote/eth_account.h>
#include <sigmote/frames.h>
#include <sigmote/lwip.h>
#include <string.h>

static sigmote_frames frames;

static sigmote_status open_coap(sigmote_coap *coap, const factory_settings *settings) {
    static sigmote_lwip_udp udp;
    static uint8_t datagram[SIGMOTE_COAP_OVERHEAD + SIGMOTE_FRAME_MIN];
    ip_addr_t address;
    sigmote_status status = ipaddr_aton(settings->url, &address)
                                ? sigmote_lwip_udp_open(&udp, datagram, sizeof datagram, &address,
                                                        (uint16_t)settings->relay_port)
                                : SIGMOTE_ERR_ENDPOINT;
    return status == SIGMOTE_OK ? sigmote_coap_init(coap, &udp.datagram) : status;
}

static sigmote_status open_outbox(sigmote_outbox *outbox, const delivery_parts *parts) {
    sigmote_status status = sigmote_outbox_open(outbox, parts->flash);
    status = status == SIGMOTE_ERR_NOT_FOUND
                 ? sigmote_outbox_create(outbox, parts->flash, parts->entropy)
                 : status;
    return status == SIGMOTE_OK
               ? sigmote_outbox_channels(outbox, parts->channels, parts->channel_count)
               : status;
}

sigmote_status delivery_start(sigmote_outbox **outbox, const delivery_parts *parts) {
    static sigmote_outbox own;
    static sigmote_coap coap;
    static uint8_t batch[1024];
    const factory_settings *settings = parts->settings;
    sigmote_frames_config config = {.outbox = *outbox = &own,
                                    .datagram = &coap.datagram,
                                    .clock = parts->clock,
                                    .key = &parts->key->key,
                                    .chain_id = settings->chain_id,
                                    .buffer = batch,
                                    .buffer_size = sizeof batch,
                                    .values = parts->values,
                                    .value_count = 2 * parts->channel_count,
                                    .max_rows = settings->max_rows,
                                    .gather_ms = 200};
    sigmote_status status =
        sigmote_eth_address_parse(config.contract, settings->contract, strlen(settings->contract));
    status = status == SIGMOTE_OK ? open_coap(&coap, settings) : status;
    status = status == SIGMOTE_OK ? open_outbox(&own, parts) : status;
    status = status == SIGMOTE_OK
                 ? sigmote_frames_agree(config.secret, parts->key, settings->relay_key)
                 : status;
    status = status == SIGMOTE_OK ? sigmote_frames_init(&frames, &config) : status;
    sigmote_wipe(config.secret, sizeof config.secret);
    return status;
}

sigmote_status delivery_poll(uint64_t *wake_ms) {
    return sigmote_frames_poll(&frames, wake_ms);
}
