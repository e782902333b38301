/* A battery sensor that speaks CoAP. Each run is one wake from deep sleep: RAM starts empty, a
 * row of three channels is stored, and what is pending goes to a relay in frames. */
#include <inttypes.h>
#include <sigmote.h>
#include <sigmote/eth_account.h>
#include <sigmote/hex.h>
#include <sigmote/posix.h>
#include <sigmote/posix_udp.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { CHANNELS = 3, AWAKE_MS = 30000 };
enum { FLASH_FILE = 1, HOST, PORT, RELAY_KEY, CHAIN_ID, CONTRACT, READING };

static sigmote_software_key key;
static sigmote_outbox outbox;
static sigmote_frames frames;
static sigmote_coap coap;

/* What a board's port would supply. */
static sigmote_clock board_clock;
static sigmote_posix_flash file;
static sigmote_posix_udp udp;

static void must(const char *what, sigmote_status status) {
    if (status != SIGMOTE_OK) {
        (void)fprintf(stderr, "frames: %s: %s\n", what, sigmote_status_text(status));
        exit(1);
    }
}

static void store(const char *path, char **reading) {
    static const char *const channels[CHANNELS] = {"temperature", "humidity", "pressure"};
    const sigmote_entropy entropy = sigmote_posix_entropy();
    const sigmote_posix_flash_options geometry = {4096, 16, .unit_size = 4};
    must(path, sigmote_posix_flash_open(&file, path, &geometry));
    sigmote_status status = sigmote_outbox_open(&outbox, &file.flash);
    must(path, status == SIGMOTE_ERR_NOT_FOUND
                   ? sigmote_outbox_create(&outbox, &file.flash, &entropy)
                   : status);
    must("the channels", sigmote_outbox_channels(&outbox, channels, CHANNELS));
    sigmote_value values[CHANNELS];
    for (size_t i = 0; i < CHANNELS; i++) {
        char *rest;
        values[i] = sigmote_value_from_double(strtod(reading[i], &rest), 1);
        must(reading[i], rest > reading[i] && *rest == '\0' ? SIGMOTE_OK : SIGMOTE_ERR_MALFORMED);
    }
    must("the row", sigmote_outbox_append_now(&outbox, &board_clock, values));
}

static void start(char **words) {
    static uint8_t batch[512];
    static sigmote_value values[2 * CHANNELS];
    uint8_t relay_key[65];
    must(words[HOST],
         sigmote_posix_udp_open(&udp, words[HOST], (uint16_t)strtoul(words[PORT], NULL, 10)));
    must("CoAP", sigmote_coap_init(&coap, &udp.datagram));
    sigmote_frames_config config = {.outbox = &outbox,
                                    .datagram = &coap.datagram,
                                    .clock = &board_clock,
                                    .key = &key.key,
                                    .chain_id = strtoull(words[CHAIN_ID], NULL, 10),
                                    .buffer = batch,
                                    .buffer_size = sizeof batch,
                                    .values = values,
                                    .value_count = sizeof values / sizeof values[0]};
    must("the contract",
         sigmote_eth_address_parse(config.contract, words[CONTRACT], strlen(words[CONTRACT])));
    must("the relay's key", sigmote_hex_decode(relay_key, sizeof relay_key, words[RELAY_KEY],
                                               strlen(words[RELAY_KEY])));
    must("the relay's key", sigmote_frames_agree(config.secret, &key, relay_key));
    must("start", sigmote_frames_init(&frames, &config));
    sigmote_wipe(config.secret, sizeof config.secret);
}

/* Without an acknowledgement it goes back to sleep: the rows are safe, and a later one covers them.
 */
static sigmote_status deliver(void) {
    uint64_t bedtime = board_clock.ticks_ms(board_clock.context) + AWAKE_MS;
    uint64_t wake;
    sigmote_status status;
    while ((status = sigmote_frames_poll(&frames, &wake)) == SIGMOTE_PENDING && wake < bedtime) {
        sigmote_posix_udp_wait(&udp, wake);
    }
    return status;
}

int main(int count, char **words) {
    char hex[67];
    uint8_t secret[32];
    if (count != READING + CHANNELS || scanf("%66s", hex) != 1) {
        (void)fputs("usage: frames FLASH_FILE HOST PORT RELAY_KEY CHAIN_ID CONTRACT "
                    "TEMPERATURE HUMIDITY PRESSURE < KEY_FILE\n",
                    stderr);
        return 2;
    }
    must("the key", sigmote_hex_decode(secret, sizeof secret, hex, strlen(hex)));
    must("the key", sigmote_software_key_init(&key, sigmote_secp256k1(), secret));
    board_clock = sigmote_posix_clock();
    store(words[FLASH_FILE], words + READING);
    start(words);
    sigmote_status status = deliver();
    printf("{\"stored\": %" PRIu64 ", \"final\": %" PRIu64 ", \"sent\": %" PRIu64
           ", \"received\": %" PRIu64 ", \"datagrams\": %" PRIu32 "}\n",
           sigmote_outbox_next(&outbox), sigmote_frames_progress(&frames).final, udp.sent,
           udp.received, udp.datagrams);
    must("delivery", status == SIGMOTE_PENDING ? SIGMOTE_OK : status);
}
