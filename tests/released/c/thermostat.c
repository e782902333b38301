/* Calls Thermostat.sol through the header that `sigmote abi header` made of it. */
#include "thermostat.h"
#include <sigmote/ethereum.h>
#include <sigmote/posix_blocking.h>
#include <stdio.h>
#include <stdlib.h>

static sigmote_posix_http node;
static sigmote_eth_wallet wallet;
static uint8_t contract[20], data[512], reply[256];

static void check(sigmote_status status, const char *doing) {
    if (status != SIGMOTE_OK) {
        const char *words = wallet.rpc.jsonrpc.message;
        (void)fprintf(stderr, "%s: %s. %s\n", doing, sigmote_status_text(status), words);
        exit(1);
    }
}

static void report(const char *room, const int16_t *samples, size_t count) {
    sigmote_sink sink = sigmote_sink_buffer(data, sizeof data);
    thermostat_Report seen = {{room, strlen(room)}, {.items = samples, .count = count}};
    check(thermostat_report(&sink, &seen), "encode");
    sigmote_eth_message message = {.to = contract, .data = sigmote_source_buffer(data, sink.size)};

    /* A trial run costs no gas, and tells why the contract would refuse. */
    sigmote_eth_wallet_call(&wallet, reply, sizeof reply, &message);
    sigmote_status status = sigmote_posix_finish(&node, &wallet);
    thermostat_Implausible_error error;
    if (status == SIGMOTE_ERR_REVERTED &&
        thermostat_Implausible_error_decode(&error, reply, wallet.answer.size) == SIGMOTE_OK) {
        printf("refused: %d is implausible\n", error.sample);
        exit(1);
    }
    check(status, "trial");
    sigmote_eth_wallet_send(&wallet, &message);
    check(sigmote_posix_finish(&node, &wallet), "send");
    sigmote_eth_wallet_await(&wallet, 60000);
    check(sigmote_posix_finish(&node, &wallet), "receipt");
}

static void show_events(void) {
    sigmote_eth_log logs[2];
    sigmote_eth_logs found = {
        .logs = logs, .capacity = 2, .data = reply, .data_capacity = sizeof reply};
    sigmote_status status;
    check(sigmote_eth_logs_start(&found, &node.http, contract, wallet.hash), "logs");
    while ((status = sigmote_eth_logs_poll(&found)) == SIGMOTE_PENDING) {
        (void)sigmote_posix_wait((sigmote_posix_tcp *[]){&node.tcp}, 1, node.http.deadline_ms);
    }
    check(status, "logs");
    for (size_t i = 0; i < found.count; i++) {
        thermostat_Heating_event event;
        if (thermostat_Heating_event_decode(&event, &logs[i]) == SIGMOTE_OK) {
            printf("heating %s in %.*s\n", event.on ? "on" : "off", (int)event.room.size,
                   event.room.data);
        }
    }
}

static void show_latest(void) {
    sigmote_sink sink = sigmote_sink_buffer(data, sizeof data);
    check(thermostat_latest(&sink, wallet.address), "encode");
    sigmote_eth_message message = {.to = contract, .data = sigmote_source_buffer(data, sink.size)};
    sigmote_eth_wallet_call(&wallet, reply, sizeof reply, &message);
    check(sigmote_posix_finish(&node, &wallet), "call");
    thermostat_latest_result latest;
    check(thermostat_latest_decode(&latest, reply, wallet.answer.size), "reply");
    printf("latest: %d\n", latest.value);
}

int main(int argc, char **argv) {
    char hex[67];
    int16_t samples[8];
    size_t count = 0;
    for (; (int)count + 5 < argc && count < 8; count++) {
        char *rest;
        long sample = strtol(argv[count + 5], &rest, 10);
        samples[count] = (int16_t)sample;
        if (rest == argv[count + 5] || *rest != '\0' || samples[count] != sample) {
            break;
        }
    }
    if (count == 0 || (int)count + 5 != argc || scanf("%66s", hex) != 1) {
        (void)fputs("usage: thermostat URL CHAIN_ID CONTRACT ROOM TENTHS... < KEY_FILE\n", stderr);
        return 2;
    }
    uint8_t secret[32];
    sigmote_software_key unit;
    check(sigmote_hex_decode(secret, sizeof secret, hex, strlen(hex)), "key");
    check(sigmote_software_key_init(&unit, sigmote_secp256k1(), secret), "key");
    check(sigmote_eth_address_parse(contract, argv[3], strlen(argv[3])), "contract");
    check(sigmote_posix_http_init(&node, argv[1], 60000), "URL");
    uint64_t chain_id = strtoull(argv[2], NULL, 10);
    check(sigmote_eth_wallet_init(&wallet, &node.http, &unit.key, chain_id), "chain id");
    report(argv[4], samples, count);
    show_events();
    show_latest();
}
