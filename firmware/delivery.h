/* How the logger's rows leave it. An image has to_node.c or to_relay.c. */
#ifndef FIRMWARE_DELIVERY_H
#define FIRMWARE_DELIVERY_H

#include <sigmote/ecdsa.h>
#include <sigmote/outbox.h>

/* settings.bin, which stands for the page that a factory would write. */
typedef struct factory_settings {
    uint32_t version;
    uint32_t interval_ms;
    uint32_t max_rows;
    uint32_t relay_port;
    uint64_t chain_id;
    uint8_t secret[32];
    char contract[48];
    char url[63]; /* Of the node, or the relay's address alone. */
    uint8_t relay_key[65];
} factory_settings;

typedef struct delivery_parts {
    const factory_settings *settings;
    const sigmote_flash *flash;
    const sigmote_clock *clock;
    const sigmote_entropy *entropy;
    sigmote_software_key *key;
    const char *const *channels;
    size_t channel_count;
    sigmote_value *values; /* Two for each channel. */
} delivery_parts;

sigmote_status delivery_start(sigmote_outbox **outbox, const delivery_parts *parts);
sigmote_status delivery_poll(uint64_t *wake_ms);

#endif
