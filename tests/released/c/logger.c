/* A battery logger. Each run is one wake from deep sleep: RAM starts empty, a temperature is
 * stored, and whatever is pending goes to the registry over TLS. The outbox carries the rows, the
 * nonce and the TLS session from one wake to the next. */
#include <inttypes.h>
#include <sigmote/client.h>
#include <sigmote/eth_link.h>
#include <sigmote/ethereum.h>
#include <sigmote/posix.h>
#include <sigmote/tls.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { AWAKE_MS = 60000 };

static struct {
    sigmote_software_key key;
    sigmote_outbox outbox;
    sigmote_endpoint node;
    sigmote_eth_link link;
    sigmote_client client;
    sigmote_value values[2];
    uint8_t batch[1024];
    uint8_t http[768];
} device;

/* What a board's port would supply. */
static sigmote_clock board_clock;
static sigmote_entropy entropy;
static sigmote_posix_flash file;
static sigmote_posix_tcp tcp;

static sigmote_tls tls;
static uint8_t arena[64 * 1024];

static void check(sigmote_status status, const char *doing) {
    if (status != SIGMOTE_OK) {
        (void)fprintf(stderr, "%s: %s\n", doing, sigmote_status_text(status));
        exit(1);
    }
}

static void store(const char *path, int64_t tenths) {
    static const char *const channels[] = {"temperature"};
    sigmote_posix_flash_options geometry = {
        .sector_size = 4096, .sector_count = 16, .unit_size = 4};
    check(sigmote_posix_flash_open(&file, path, &geometry), "flash");
    sigmote_status status = sigmote_outbox_open(&device.outbox, &file.flash);
    if (status == SIGMOTE_ERR_NOT_FOUND) {
        status = sigmote_outbox_create(&device.outbox, &file.flash, &entropy);
    }
    check(status, "outbox");
    check(sigmote_outbox_channels(&device.outbox, channels, 1), "channels");
    sigmote_value value = {.mantissa = tenths, .exponent = -1};
    check(sigmote_outbox_append_now(&device.outbox, &board_clock, &value), "store");
}

static void secure(const char *url, const char *ca_path) {
    static char ca_pem[8192];
    FILE *ca = fopen(ca_path, "r");
    check(ca != NULL && fread(ca_pem, 1, sizeof ca_pem - 1, ca) > 0 ? SIGMOTE_OK
                                                                    : SIGMOTE_ERR_NOT_FOUND,
          ca_path);
    (void)fclose(ca);
    check(sigmote_url_parse(&device.node.url, url), "URL");
    device.node.stream = sigmote_posix_tcp_stream(&tcp, &device.node.url);
    check(sigmote_mbedtls_init(arena, sizeof arena, &entropy), "TLS");
    check(sigmote_tls_wrap(&tls, &device.node,
                           &(sigmote_tls_options){.clock = &board_clock, .ca_pem = ca_pem}),
          "TLS");

    /* Without a session to resume, there is only a longer handshake. */
    sigmote_sink session = sigmote_sink_buffer(device.batch, sizeof device.batch);
    if (sigmote_outbox_note_read(&device.outbox, &session, SIGMOTE_NOTE_TLS) == SIGMOTE_OK) {
        (void)sigmote_tls_session_restore(&tls, device.batch, session.size);
    }
}

static void start_client(uint64_t chain_id, const char *contract) {
    sigmote_eth_link_config ledger = {.key = &device.key.key,
                                      .chain_id = chain_id,
                                      .endpoints = &device.node,
                                      .endpoint_count = 1,
                                      .buffer = device.http,
                                      .buffer_size = sizeof device.http};
    check(sigmote_eth_address_parse(ledger.contract, contract, strlen(contract)), "contract");
    check(sigmote_eth_link_init(&device.link, &ledger), "link");
    sigmote_client_config config = {.outbox = &device.outbox,
                                    .link = &device.link.link,
                                    .clock = &board_clock,
                                    .buffer = device.batch,
                                    .buffer_size = sizeof device.batch,
                                    .values = device.values,
                                    .value_count = 2};
    check(sigmote_client_init(&device.client, &config), "client");
}

/* After a failure it goes back to sleep: the rows are safe, and the next wake tries again. */
static sigmote_status deliver(void) {
    sigmote_posix_tcp *streams[] = {&tcp};
    uint64_t bedtime = board_clock.ticks_ms(board_clock.context) + AWAKE_MS;
    uint64_t wake;
    sigmote_status status;
    while ((status = sigmote_client_poll(&device.client, &wake)) == SIGMOTE_PENDING &&
           wake < bedtime) {
        (void)sigmote_posix_wait(streams, 1, wake);
    }
    sigmote_client_disconnect(&device.client);
    size_t size;
    if (sigmote_tls_session_save(&tls, device.batch, &size, sizeof device.batch) == SIGMOTE_OK) {
        (void)sigmote_outbox_note_write(&device.outbox, SIGMOTE_NOTE_TLS, device.batch, size);
    }
    return status;
}

int main(int argc, char **argv) {
    char hex[67], *rest = "";
    long long tenths = argc == 7 ? strtoll(argv[6], &rest, 10) : 0;
    if (argc != 7 || rest == argv[6] || *rest != '\0' || scanf("%66s", hex) != 1) {
        (void)fputs("usage: logger FLASH_FILE URL CA_FILE CHAIN_ID CONTRACT TENTHS < KEY_FILE\n",
                    stderr);
        return 2;
    }
    uint8_t secret[32];
    check(sigmote_hex_decode(secret, sizeof secret, hex, strlen(hex)), "key");
    check(sigmote_software_key_init(&device.key, sigmote_secp256k1(), secret), "key");
    board_clock = sigmote_posix_clock();
    entropy = sigmote_posix_entropy();

    store(argv[1], tenths);
    secure(argv[2], argv[3]);
    start_client(strtoull(argv[4], NULL, 10), argv[5]);
    sigmote_status status = deliver();
    printf("{\"stored\": %" PRIu64 ", \"confirmed\": %" PRIu64 ", \"resumed\": %" PRIu32
           ", \"ram\": %zu, \"tls_ram\": %zu}\n",
           sigmote_outbox_next(&device.outbox), device.outbox.state.confirmed.head.next,
           tls.resumptions, sizeof device, sigmote_mbedtls_high_water());
    check(status, "delivery");
}
