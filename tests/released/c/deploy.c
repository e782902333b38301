/* Creates a contract from a file of hex digits, as solc writes it, and prints its address. */
#include <sigmote/ethereum.h>
#include <sigmote/posix_blocking.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* EIP-3860's limit on creation code; the width in the format below allows for it as hex. */
static uint8_t code[49152];
static char digits[2 * sizeof code + 4];

static sigmote_status read_hex(sigmote_source *out, FILE *file) {
    if (fscanf(file, "%98307s", digits) != 1) {
        return SIGMOTE_ERR_TRUNCATED;
    }
    size_t size = strlen(digits) / 2 - (strncmp(digits, "0x", 2) == 0);
    *out = sigmote_source_buffer(code, size);
    return size > sizeof code ? SIGMOTE_ERR_LIMIT
                              : sigmote_hex_decode(code, size, digits, strlen(digits));
}

static sigmote_status read_key(sigmote_software_key *key) {
    sigmote_source secret;
    if (read_hex(&secret, stdin) != SIGMOTE_OK || secret.size != 32) {
        return SIGMOTE_ERR_KEY;
    }
    return sigmote_software_key_init(key, sigmote_secp256k1(), code);
}

int main(int argc, char **argv) {
    FILE *file = argc == 4 ? fopen(argv[3], "r") : NULL;
    if (file == NULL) {
        (void)fputs("usage: deploy URL CHAIN_ID CODE_FILE < KEY_FILE\n", stderr);
        return 2;
    }
    sigmote_software_key owner;
    sigmote_posix_http node;
    sigmote_eth_wallet wallet = {0};
    sigmote_eth_message creation = {.to = NULL};
    sigmote_status status = read_key(&owner);
    if (status == SIGMOTE_OK) {
        status = read_hex(&creation.data, file);
    }
    (void)fclose(file);
    if (status == SIGMOTE_OK) {
        status = sigmote_posix_http_init(&node, argv[1], 10000);
    }
    if (status == SIGMOTE_OK) {
        uint64_t chain_id = strtoull(argv[2], NULL, 10);
        status = sigmote_eth_wallet_init(&wallet, &node.http, &owner.key, chain_id);
    }
    if (status == SIGMOTE_OK) {
        sigmote_eth_wallet_send(&wallet, &creation);
        status = sigmote_posix_finish(&node, &wallet);
    }
    if (status == SIGMOTE_OK) {
        sigmote_eth_wallet_await(&wallet, 60000);
        status = sigmote_posix_finish(&node, &wallet);
    }
    if (status != SIGMOTE_OK) {
        (void)fprintf(stderr, "%s. %s\n", sigmote_status_text(status), wallet.rpc.jsonrpc.message);
        return 1;
    }
    char address[SIGMOTE_ETH_ADDRESS_TEXT];
    sigmote_eth_address_format(address, wallet.created);
    puts(address);
}
