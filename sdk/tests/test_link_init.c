/* A link that was set up wrongly says how, and nothing crashes later. */
#include "support/check.h"
#include "support/script_stream.h"
#include "support/seeded_entropy.h"
#include <sigmote/ecdsa.h>
#include <sigmote/eth_link.h>
#include <sigmote/fabric_link.h>
#include <sigmote/relay_link.h>
#include <sigmote/sawtooth_link.h>

static script server;
static sigmote_software_key key;
static uint8_t buffer[512];

static void check_http_links(sigmote_status expected, sigmote_key *signer, uint8_t *room,
                             const sigmote_endpoint *endpoints) {
    static sigmote_eth_link ethereum;
    static sigmote_sawtooth_link sawtooth;
    sigmote_eth_link_config to_ethereum = {signer, 5, {1}, endpoints, 2, room, 512, 0, false, 0};
    sigmote_sawtooth_link_config to_sawtooth = {.key = signer,
                                                .endpoints = endpoints,
                                                .endpoint_count = 2,
                                                .buffer = room,
                                                .buffer_size = 512};
    CHECK_STATUS(sigmote_eth_link_init(&ethereum, &to_ethereum), expected);
    CHECK_STATUS(sigmote_sawtooth_link_init(&sawtooth, &to_sawtooth), expected);
    CHECK((ethereum.link.ops != NULL) == (expected == SIGMOTE_OK));
    CHECK((sawtooth.link.ops != NULL) == (expected == SIGMOTE_OK));
}

static void links_over_http(void) {
    sigmote_endpoint endpoints[2] = {server.endpoint, server.endpoint};
    CHECK_OK(sigmote_software_key_init(&key, sigmote_secp256k1(), (uint8_t[32]){1}));
    check_http_links(SIGMOTE_OK, &key.key, buffer, endpoints);
    check_http_links(SIGMOTE_ERR_ARGUMENT, NULL, buffer, endpoints);
    check_http_links(SIGMOTE_ERR_ARGUMENT, &key.key, NULL, endpoints);
    check_http_links(SIGMOTE_ERR_ARGUMENT, &key.key, buffer, NULL);
    endpoints[1] = (sigmote_endpoint){.url = server.endpoint.url};
    check_http_links(SIGMOTE_ERR_ENDPOINT, &key.key, buffer, endpoints);
    endpoints[1] = (sigmote_endpoint){.stream = server.endpoint.stream};
    check_http_links(SIGMOTE_ERR_ENDPOINT, &key.key, buffer, endpoints);
}

static void a_relay_s_link_offers_its_key_for_merkle_salt(void) {
    static sigmote_relay_link relay;
    sigmote_relay_link_config config = {&key.key, 5, {1}, &server.endpoint, 1, buffer, 512};
    CHECK_OK(sigmote_relay_link_init(&relay, &config));
    CHECK(relay.link.key == &key.key);
}

static void http_without_a_stream(void) {
    sigmote_http http;
    sigmote_endpoint endpoint = {.url = server.endpoint.url};
    sigmote_http_init(&http, buffer, sizeof buffer, &endpoint);
    CHECK_STATUS(sigmote_http_start(&http, &(sigmote_http_request){0}), SIGMOTE_ERR_ENDPOINT);
    CHECK_STATUS(sigmote_http_poll(&http), SIGMOTE_ERR_ARGUMENT);
    sigmote_http_close(&http);
}

static bool unset_clock(void *context, int64_t *out) {
    (void)context;
    *out = 0;
    return false;
}

static void the_link_to_fabric(void) {
    static sigmote_fabric_link fabric;
    static const uint8_t registry[20];
    sigmote_grpc_connection nodes[2] = {{.stream = &server.endpoint.stream, .authority = "peer"}};
    CHECK_OK(sigmote_software_key_init(&key, sigmote_p256(), (uint8_t[32]){1}));
    sigmote_fabric_config config = {.identity = {&key.key, "Org", "certificate", NULL},
                                    .channel = "readings",
                                    .peers = nodes,
                                    .peer_count = 1,
                                    .orderers = nodes + 1,
                                    .clock = &(sigmote_clock){.unix_ns = unset_clock},
                                    .entropy = &(sigmote_entropy){NULL, read_seeded},
                                    .buffer = buffer,
                                    .buffer_size = sizeof buffer,
                                    .workspace = buffer};
    CHECK_OK(sigmote_fabric_link_init(&fabric, &config, "sigmote", registry));
    CHECK_STATUS(sigmote_fabric_link_init(&fabric, &config, NULL, registry), SIGMOTE_ERR_ARGUMENT);
    config.orderer_count = 1;
    CHECK_STATUS(sigmote_fabric_link_init(&fabric, &config, "c", registry), SIGMOTE_ERR_ENDPOINT);
    config.entropy = NULL;
    CHECK_STATUS(sigmote_fabric_link_init(&fabric, &config, "c", registry), SIGMOTE_ERR_ARGUMENT);
    CHECK_STATUS(sigmote_fabric_newest(&fabric.client, 0), SIGMOTE_ERR_NOT_STARTED);
    sigmote_fabric_cancel(&fabric.client);
}

int main(void) {
    CHECK_OK(script_init(&server, "http://node"));
    links_over_http();
    a_relay_s_link_offers_its_key_for_merkle_salt();
    http_without_a_stream();
    the_link_to_fabric();
}
