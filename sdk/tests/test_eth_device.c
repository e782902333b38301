#include "support/ram_flash.h"
#include "support/script_stream.h"
#include "support/seeded_entropy.h"
#include <sigmote/ecdsa.h>
#include <sigmote/eth_device.h>

static uint64_t ticks_ms(void *context) {
    (void)context;
    return 0;
}

/* With one part missing it does not start, and polling says so. */
#define REFUSED(part, value, expected)                                      \
    do {                                                                    \
        sigmote_eth_device_config changed = *config;                        \
        changed.part = value;                                               \
        CHECK_STATUS(sigmote_eth_device_start(device, &changed), expected); \
        CHECK_STATUS(sigmote_client_poll(&device->client, &(uint64_t){0}),  \
                     SIGMOTE_ERR_NOT_STARTED);                              \
    } while (0)

static void check_missing_parts(sigmote_eth_device *device,
                                const sigmote_eth_device_config *config) {
    REFUSED(contract, NULL, SIGMOTE_ERR_NO_CONTRACT);
    REFUSED(chain_id, 0, SIGMOTE_ERR_CHAIN_ID);
    REFUSED(key, NULL, SIGMOTE_ERR_KEY);
    REFUSED(clock, NULL, SIGMOTE_ERR_CLOCK);
    REFUSED(entropy, NULL, SIGMOTE_ERR_ENTROPY);
    REFUSED(flash, NULL, SIGMOTE_ERR_ARGUMENT);
    REFUSED(node, NULL, SIGMOTE_ERR_ENDPOINT);
    REFUSED(node, &(sigmote_endpoint){0}, SIGMOTE_ERR_ENDPOINT);
}

int main(void) {
    static const char *const channels[] = {"a", "b", "c", "d", "e", "f", "g", "h", "i"};
    static sigmote_eth_device device;
    static sigmote_value values[18];
    uint64_t seed = 1;
    sigmote_entropy entropy = {&seed, read_seeded};
    static script node;
    sigmote_software_key key;
    ram_flash ram;
    ram_flash_init(&ram, 4096, 8);
    CHECK_OK(sigmote_software_key_generate(&key, sigmote_secp256k1(), &entropy));
    CHECK_OK(script_init(&node, "http://node"));
    sigmote_eth_device_config config = {.flash = &ram.flash,
                                        .clock = &(sigmote_clock){.ticks_ms = ticks_ms},
                                        .entropy = &entropy,
                                        .node = &node.endpoint,
                                        .key = &key.key,
                                        .chain_id = 1,
                                        .contract = "0x",
                                        .channels = channels,
                                        .channel_count = 9};

    /* Bad settings leave the flash alone. */
    CHECK_STATUS(sigmote_eth_device_start(&device, &config), SIGMOTE_ERR_LIMIT);
    config.client = (sigmote_client_config){.values = values, .value_count = 18};
    CHECK(sigmote_eth_device_start(&device, &config) != SIGMOTE_OK);
    CHECK_STATUS(sigmote_outbox_open(&device.outbox, &ram.flash), SIGMOTE_ERR_NOT_FOUND);

    config.contract = "0x0000000000000000000000000000000000000001";
    check_missing_parts(&device, &config);
    for (uint64_t boot = 0; boot < 3; boot++) {
        memset(&device, 0xa5, sizeof device);
        CHECK_OK(sigmote_eth_device_start(&device, &config));
        CHECK(sigmote_outbox_next(&device.outbox) == boot);
        CHECK_OK(sigmote_outbox_append(&device.outbox, &(sigmote_row){.values = values}));
    }
    ram_flash_free(&ram);
}
