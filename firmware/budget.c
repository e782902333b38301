/* The whole client and nothing else, linked to be measured and never run: key, outbox, signing,
 * JSON-RPC and HTTP. The board's drivers and TCP are left out, so its callbacks stay empty. */
#include "firmware.h"
#include <sigmote/ecdsa.h>
#include <sigmote/eth_device.h>

static sigmote_flash flash;
static sigmote_clock clock;
static sigmote_entropy entropy;
static sigmote_endpoint node;
static sigmote_software_key key;
static sigmote_eth_device device;

void fault(void) {
    for (;;) {
    }
}

int main(void) {
    static const uint8_t secret[32] = {1};
    static const char *const channels[] = {"temperature"};
    static const sigmote_eth_device_config config = {
        .flash = &flash,
        .clock = &clock,
        .entropy = &entropy,
        .node = &node,
        .key = &key.key,
        .chain_id = 1337,
        .contract = "0x0000000000000000000000000000000000000001",
        .channels = channels,
        .channel_count = 1};
    if (sigmote_software_key_init(&key, sigmote_secp256k1(), secret) != SIGMOTE_OK ||
        sigmote_url_parse(&node.url, "http://node:8545") != SIGMOTE_OK ||
        sigmote_eth_device_start(&device, &config) != SIGMOTE_OK) {
        return 1;
    }
    for (;;) {
        uint64_t wake_ms;
        (void)sigmote_outbox_append_now(&device.outbox, &clock, &(sigmote_value){215, -1, false});
        (void)sigmote_client_poll(&device.client, &wake_ms);
    }
}
