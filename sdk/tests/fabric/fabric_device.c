/* A device with Mbed TLS and small buffers. It makes a key and prints its signing request in hex,
 * reads the certificate from its input, commits one transaction, and reports as JSON. Then it
 * starts as a `sigmote_device` on the registry that it made, which does not know it.
 *
 * Usage: fabric_device CA_PEM PEER_URL PEER_URL ORDERER_URL */
#include "support/check.h"
#include "support/ram_flash.h"
#include <sigmote.h>
#include <sigmote/csr.h>
#include <sigmote/posix.h>
#include <sigmote/tls.h>

enum { NODES = 3 };

static sigmote_software_key secret;
static sigmote_posix_tcp sockets[NODES];
static sigmote_grpc_connection connections[NODES];

/* As a secure element that takes only whole messages, and is slow about it. */
static sigmote_status sign_message(sigmote_key *key, sigmote_signature *out,
                                   sigmote_message_hash hash, const sigmote_source *message) {
    static bool busy;
    (void)key;
    CHECK(hash == SIGMOTE_MESSAGE_SHA256);
    busy = !busy;
    return busy ? SIGMOTE_PENDING : sigmote_sign_sha256(&secret.key, out, message);
}

static void enrol(sigmote_key *key, char *certificate, size_t capacity) {
    uint8_t request[SIGMOTE_CSR_MAX];
    sigmote_sink sink = sigmote_sink_buffer(request, sizeof request);
    CHECK_STATUS(sigmote_csr_write(&sink, key, "sensor-7"), SIGMOTE_PENDING);
    CHECK_OK(sigmote_csr_write(&sink, key, "sensor-7"));
    for (size_t i = 0; i < sink.size; i++) {
        printf("%02x", request[i]);
    }
    CHECK(puts("") >= 0 && fflush(stdout) == 0);
    certificate[fread(certificate, 1, capacity - 1, stdin)] = '\0';
}

static void connect_to(int node, const char *url, const char *ca_pem, const sigmote_clock *clock) {
    static sigmote_endpoint endpoints[NODES];
    static sigmote_tls layers[NODES];
    sigmote_tls_options options = {
        .clock = clock, .ca_pem = ca_pem, .server_name = "localhost", .alpn = "h2"};
    CHECK_OK(sigmote_url_parse(&endpoints[node].url, url));
    endpoints[node].stream = sigmote_posix_tcp_stream(&sockets[node], &endpoints[node].url);
    CHECK_OK(sigmote_tls_wrap(&layers[node], &endpoints[node], &options));
    connections[node] = (sigmote_grpc_connection){
        .stream = &endpoints[node].stream, .authority = "localhost", .secure = true};
}

static sigmote_status deploy(sigmote_fabric_client *client, const sigmote_clock *clock) {
    sigmote_source function = sigmote_source_buffer((const uint8_t *)"deploy", 6);
    sigmote_fabric_invocation invocation = {"sigmote", &function, 1};
    sigmote_posix_tcp *waiting[NODES] = {&sockets[0], &sockets[1], &sockets[2]};
    sigmote_status status;
    while ((status = sigmote_fabric_invoke(client, 0, &invocation)) == SIGMOTE_PENDING) {
        (void)sigmote_posix_wait(waiting, NODES, clock->ticks_ms(clock->context) + 10);
    }
    return status;
}

static sigmote_status deliver(const sigmote_fabric_config *fabric, const char *registry) {
    static sigmote_device device;
    ram_flash ram;
    ram_flash_init(&ram, 4096, 8);
    sigmote_device_config config = {.ledger = sigmote_ledger_fabric(),
                                    .contract = registry,
                                    .channels = (const char *[]){"temperature"},
                                    .channel_count = 1,
                                    .key = fabric->identity.key,
                                    .flash = &ram.flash,
                                    .clock = fabric->clock,
                                    .entropy = fabric->entropy,
                                    .fabric = *fabric};
    CHECK_OK(sigmote_device_start(&device, &config));
    CHECK_OK(sigmote_outbox_append_now(&device.outbox, config.clock, &(sigmote_value){0}));
    sigmote_posix_tcp *waiting[NODES] = {&sockets[0], &sockets[1], &sockets[2]};
    sigmote_status status;
    uint64_t wake_ms;
    while ((status = sigmote_client_poll(&device.client, &wake_ms)) == SIGMOTE_PENDING) {
        (void)sigmote_posix_wait(waiting, NODES, wake_ms);
    }
    ram_flash_free(&ram);
    return status;
}

int main(int argc, char **argv) {
    static uint8_t arena[1 << 16];
    static uint8_t buffer[512];
    static uint8_t workspace[2560];
    static char certificate[1024];
    sigmote_entropy entropy = sigmote_posix_entropy();
    sigmote_clock clock = sigmote_posix_clock();
    CHECK(argc == 2 + NODES);
    CHECK_OK(sigmote_software_key_generate(&secret, sigmote_p256(), &entropy));
    sigmote_key key = secret.key;
    key.sign_digest = NULL;
    key.sign_message = sign_message;
    enrol(&key, certificate, sizeof certificate);

    CHECK_OK(sigmote_mbedtls_init(arena, sizeof arena, &entropy));
    for (int node = 0; node < NODES; node++) {
        connect_to(node, argv[2 + node], argv[1], &clock);
    }
    sigmote_fabric_config config = {.identity = {&key, "Org1MSP", certificate, NULL},
                                    .channel = "readings",
                                    .peers = connections,
                                    .peer_count = 2,
                                    .orderers = connections + 2,
                                    .orderer_count = 1,
                                    .one_connection = true,
                                    .clock = &clock,
                                    .entropy = &entropy,
                                    .buffer = buffer,
                                    .buffer_size = sizeof buffer,
                                    .workspace = workspace,
                                    .workspace_size = sizeof workspace};
    sigmote_fabric_client client;
    CHECK_OK(sigmote_fabric_client_init(&client, &config));
    CHECK_OK(deploy(&client, &clock));
    printf("{\"registry\": \"%.*s\", \"arena\": %zu, \"bytes\": %zu}\n", (int)client.result.size,
           (const char *)client.result.data, sigmote_mbedtls_high_water(),
           (size_t)(sockets[0].sent + sockets[1].sent + sockets[2].sent + sockets[0].received +
                    sockets[1].received + sockets[2].received));
    char registry[43];
    (void)snprintf(registry, sizeof registry, "%.*s", (int)client.result.size,
                   (const char *)client.result.data);
    sigmote_fabric_cancel(&client);
    CHECK_STATUS(deliver(&config, registry), SIGMOTE_ERR_NOT_REGISTERED);
    return 0;
}
