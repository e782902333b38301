/* One struct starts a device of each kind, and each missing part has a status of its own. */
#include "support/ram_flash.h"
#include "support/script_stream.h"
#include "support/seeded_entropy.h"
#include <sigmote.h>

static sigmote_device device;
static script nodes[2];
static ram_flash ram;

static uint64_t ticks_ms(void *context) {
    (void)context;
    return 0;
}

static bool unix_ns(void *context, int64_t *out) {
    (void)context;
    *out = INT64_C(1700000000000000000);
    return true;
}

static sigmote_device_config whole(const sigmote_ledger *ledger, const sigmote_curve *curve,
                                   const char *contract) {
    static const char *const channels[] = {"temperature"};
    static const sigmote_clock clock = {.ticks_ms = ticks_ms, .unix_ns = unix_ns};
    static uint64_t seed = 1;
    static const sigmote_entropy entropy = {&seed, read_seeded};
    static sigmote_software_key key;
    CHECK_OK(sigmote_software_key_init(&key, curve, (uint8_t[32]){1}));
    CHECK_OK(script_init(&nodes[0], "http://first"));
    ram_flash_init(&ram, 4096, 8);
    return (sigmote_device_config){.ledger = ledger,
                                   .contract = contract,
                                   .channels = channels,
                                   .channel_count = 1,
                                   .key = &key.key,
                                   .flash = &ram.flash,
                                   .clock = &clock,
                                   .entropy = &entropy};
}

/* With one part changed it does not start, and polling says so. */
#define REFUSED(part, value, expected)                                    \
    do {                                                                  \
        sigmote_device_config changed = *config;                          \
        changed.part = value;                                             \
        CHECK_STATUS(sigmote_device_start(&device, &changed), expected);  \
        CHECK_STATUS(sigmote_client_poll(&device.client, &(uint64_t){0}), \
                     SIGMOTE_ERR_NOT_STARTED);                            \
    } while (0)

static void check_settings(const sigmote_device_config *config) {
    sigmote_key foreign = *config->key;
    foreign.curve = foreign.curve == SIGMOTE_P256 ? SIGMOTE_SECP256K1 : SIGMOTE_P256;
    REFUSED(ledger, NULL, SIGMOTE_ERR_NO_LEDGER);
    REFUSED(contract, NULL, SIGMOTE_ERR_NO_CONTRACT);
    REFUSED(contract, "", SIGMOTE_ERR_NO_CONTRACT);
    REFUSED(contract, "0x12", SIGMOTE_ERR_MALFORMED);
    REFUSED(key, NULL, SIGMOTE_ERR_KEY);
    REFUSED(key, &foreign, SIGMOTE_ERR_KEY);
}

static void check_board(const sigmote_device_config *config) {
    REFUSED(clock, NULL, SIGMOTE_ERR_CLOCK);
    REFUSED(entropy, NULL, SIGMOTE_ERR_ENTROPY);
    REFUSED(flash, NULL, SIGMOTE_ERR_ARGUMENT);
    REFUSED(channel_count, SIGMOTE_DEVICE_CHANNELS + 1, SIGMOTE_ERR_LIMIT);
    CHECK_STATUS(sigmote_outbox_open(&device.outbox, &ram.flash), SIGMOTE_ERR_NOT_FOUND);
    REFUSED(channels, NULL, SIGMOTE_ERR_ARGUMENT);
}

/* Rows outlast a reset, and the first request is in that ledger's language. */
static void check_kind(const sigmote_device_config *config, const char *request) {
    check_settings(config);
    check_board(config);
    for (uint64_t boot = 0; boot < 3; boot++) {
        memset(&device, 0xa5, sizeof device);
        CHECK_OK(sigmote_device_start(&device, config));
        CHECK(sigmote_outbox_next(&device.outbox) == boot);
        CHECK_OK(sigmote_outbox_append_now(&device.outbox, config->clock, &(sigmote_value){0}));
    }
    for (int step = 0; step < 4; step++) {
        CHECK_STATUS(sigmote_client_poll(&device.client, &(uint64_t){0}), SIGMOTE_PENDING);
    }
    CHECK(strstr(nodes[0].request, request) != NULL);
}

static void over_http(const sigmote_ledger *ledger, const char *contract, const char *request) {
    sigmote_device_config settings = whole(ledger, sigmote_secp256k1(), contract),
                          *config = &settings;
    CHECK_OK(script_init(&nodes[1], "http://second"));
    sigmote_endpoint endpoints[] = {nodes[0].endpoint, nodes[1].endpoint};
    settings.node = endpoints;
    settings.node_count = 2;
    if (ledger != sigmote_ledger_sawtooth()) {
        CHECK_STATUS(sigmote_device_start(&device, config), SIGMOTE_ERR_CHAIN_ID);
        settings.chain_id = 1337;
    }
    REFUSED(node, NULL, SIGMOTE_ERR_ENDPOINT);
    check_kind(config, request);
    CHECK(device.link.any.nodes == 2);
    ram_flash_free(&ram);
}

static sigmote_status sign_later(sigmote_key *key, sigmote_signature *out,
                                 const uint8_t digest[32]) {
    (void)key;
    (void)out;
    (void)digest;
    return SIGMOTE_PENDING;
}

/* Fabric signs even its queries, and no stream wakes a device that waits for a secure element. */
static void check_slow_key(sigmote_device_config config) {
    sigmote_key slow = *config.key;
    slow.sign_digest = sign_later;
    slow.sign_message = NULL;
    config.key = &slow;
    CHECK_OK(sigmote_device_start(&device, &config));
    uint64_t wake_ms;
    for (int step = 0; step < 4; step++) {
        CHECK_STATUS(sigmote_client_poll(&device.client, &wake_ms), SIGMOTE_PENDING);
        CHECK(wake_ms <= 1);
    }
    CHECK(device.client.phase == SIGMOTE_PHASE_OBSERVE);
}

static void on_fabric(const char *registry) {
    static uint8_t workspace[2560];
    sigmote_device_config settings = whole(sigmote_ledger_fabric(), sigmote_p256(), registry),
                          *config = &settings;
    sigmote_grpc_connection peer = {.stream = &nodes[0].endpoint.stream, .authority = "peer"};
    settings.fabric = (sigmote_fabric_config){.identity = {.msp_id = "Org", .certificate = "PEM"},
                                              .channel = "readings",
                                              .peers = &peer,
                                              .peer_count = 1,
                                              .workspace = workspace,
                                              .workspace_size = sizeof workspace};
    REFUSED(fabric.channel, NULL, SIGMOTE_ERR_NO_LEDGER);
    REFUSED(fabric.identity.msp_id, NULL, SIGMOTE_ERR_NO_IDENTITY);
    REFUSED(fabric.identity.certificate, NULL, SIGMOTE_ERR_NO_IDENTITY);
    REFUSED(fabric.peers, NULL, SIGMOTE_ERR_ENDPOINT);
    REFUSED(fabric.workspace, NULL, SIGMOTE_ERR_SPACE);
    check_kind(config, "PRI * HTTP/2.0");
    check_slow_key(settings);
    ram_flash_free(&ram);
}

int main(void) {
    const char *address = "0x0000000000000000000000000000000000000001";
    over_http(sigmote_ledger_ethereum(), address, "eth_chainId");
    over_http(sigmote_ledger_relay(), address, "POST /device");
    over_http(sigmote_ledger_sawtooth(), "0x0123456789abcdef", "GET /state/");
    on_fabric(address);
}
