/* Saves a temperature on Temperatures.sol, and reads the last three back. */
#include <sigmote/ethereum.h>
#include <sigmote/posix_blocking.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static sigmote_eth_wallet wallet;

static void check(sigmote_status status, const char *doing) {
    if (status != SIGMOTE_OK) {
        const char *words = wallet.rpc.jsonrpc.message;
        (void)fprintf(stderr, "%s: %s. %s\n", doing, sigmote_status_text(status), words);
        exit(1);
    }
}

int main(int argc, char **argv) {
    char hex[67], *rest = "";
    long long tenths = argc == 5 ? strtoll(argv[4], &rest, 10) : 0;
    if (argc != 5 || rest == argv[4] || *rest != '\0' || scanf("%66s", hex) != 1) {
        (void)fputs("usage: temperature URL CHAIN_ID CONTRACT TENTHS < KEY_FILE\n", stderr);
        return 2;
    }
    uint8_t secret[32], contract[20], data[36], reply[96];
    sigmote_software_key device;
    sigmote_posix_http node;
    check(sigmote_hex_decode(secret, sizeof secret, hex, strlen(hex)), "key");
    check(sigmote_software_key_init(&device, sigmote_secp256k1(), secret), "key");
    check(sigmote_eth_address_parse(contract, argv[3], strlen(argv[3])), "contract");
    check(sigmote_posix_http_init(&node, argv[1], 10000), "URL");
    uint64_t chain_id = strtoull(argv[2], NULL, 10);
    check(sigmote_eth_wallet_init(&wallet, &node.http, &device.key, chain_id), "chain id");

    sigmote_sink sink = sigmote_sink_buffer(data, sizeof data);
    sigmote_abi_value value = sigmote_abi_int(tenths);
    check(sigmote_abi_encode_call(&sink, "saveTemperature(int16)", &value, 1), "temperature");
    sigmote_eth_message message = {.to = contract, .data = sigmote_source_buffer(data, sink.size)};
    sigmote_eth_wallet_send(&wallet, &message);
    check(sigmote_posix_finish(&node, &wallet), "send");
    sigmote_eth_wallet_await(&wallet, 60000);
    check(sigmote_posix_finish(&node, &wallet), "receipt");
    printf("saved in block %llu\n", (unsigned long long)wallet.answer.number);

    check(sigmote_abi_selector(data, "getLastTemperatures()"), "call");
    message.data.size = 4;
    sigmote_eth_wallet_call(&wallet, reply, sizeof reply, &message);
    check(sigmote_posix_finish(&node, &wallet), "call");
    sigmote_abi_item last;
    check(sigmote_abi_decode(&last, "(int16,int16,int16)", reply, wallet.answer.size), "contract");
    for (size_t i = 0; i < last.size; i++) {
        int64_t saved;
        check(sigmote_abi_i64_at(&saved, &last, i), "reply");
        printf("%.1f\n", (double)saved / 10);
    }
}
