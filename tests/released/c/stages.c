/* The three stages of Kösemen's 2022 client, timed on a network whose gas price is 0:
 *   1. four requests: the nonce, the node's hash of the function's name and of the transaction,
 * send;
 *   2. the nonce is kept on the device;
 *   3. Keccak runs on the device too, which is how the SDK itself sends.
 * A node that hashes for a device chooses what the device signs, so 1 and 2 are only to be
 * measured. Each stage saves 30 temperatures and prints its averages as JSON. */
#include <sigmote/ethereum.h>
#include <sigmote/keccak.h>
#include <sigmote/posix_blocking.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

enum { SENDS = 30, LOCAL_NONCE = 2, LOCAL_HASH = 3 };

static sigmote_posix_http node;
static sigmote_software_key device;
static uint8_t address[20];
static sigmote_eth_tx tx = {.gas = 3000000};

static void check(sigmote_status status, const char *doing) {
    if (status != SIGMOTE_OK) {
        (void)fprintf(stderr, "%s: %s\n", doing, sigmote_status_text(status));
        exit(1);
    }
}

static bool waited_for(sigmote_status status, const char *doing) {
    if (status != SIGMOTE_PENDING) {
        check(status, doing);
        return false;
    }
    (void)sigmote_posix_wait((sigmote_posix_tcp *[]){&node.tcp}, 1, node.http.deadline_ms);
    return true;
}

static sigmote_eth_query ask(sigmote_eth_query query) {
    sigmote_eth_rpc rpc;
    check(sigmote_eth_rpc_start(&rpc, &node.http, &query, 1), "request");
    while (waited_for(sigmote_eth_rpc_poll(&rpc), "request")) {
    }
    check(query.status, rpc.jsonrpc.message);
    return query;
}

/* The SDK has no query for web3_sha3, so this shows how to make any JSON-RPC call. */
typedef struct hashing {
    sigmote_source data;
    uint8_t *digest;
    sigmote_status status;
} hashing;

static const char *method(void *context, unsigned index) {
    (void)context, (void)index;
    return "web3_sha3";
}

static void write_params(void *context, sigmote_window *out, unsigned index) {
    (void)index;
    sigmote_sink_text(&out->sink, "\"0x");
    sigmote_window_hex(out, &((hashing *)context)->data);
    sigmote_sink_text(&out->sink, "\"");
}

static void take_token(void *context, sigmote_jsonrpc_part part, const sigmote_json_token *token) {
    hashing *call = context;
    if (part == SIGMOTE_JSONRPC_RESULT) {
        call->status = sigmote_hex_decode(call->digest, 32, token->text, token->size);
    }
}

static bool answered(void *context, unsigned index, bool failed) {
    (void)context, (void)index;
    return failed;
}

static void hash(int stage, uint8_t digest[32], const void *data, size_t size) {
    static const sigmote_jsonrpc_handler handler = {method, write_params, take_token, answered};
    if (stage >= LOCAL_HASH) {
        sigmote_keccak256(digest, data, size);
        return;
    }
    hashing call = {sigmote_source_buffer(data, size), digest, SIGMOTE_ERR_REFUSED};
    sigmote_jsonrpc rpc;
    check(sigmote_jsonrpc_start(&rpc, &node.http, &handler, &call, 1), "web3_sha3");
    while (waited_for(sigmote_jsonrpc_poll(&rpc), "web3_sha3")) {
    }
    check(call.status, "web3_sha3");
}

static uint64_t nonce_at(sigmote_eth_block_tag at) {
    return ask((sigmote_eth_query){.method = SIGMOTE_RPC_NONCE, .address = address, .at = at})
        .number;
}

static void save_temperature(int stage, int16_t tenths) {
    static const char function[] = "saveTemperature(int16)";
    static uint8_t data[4 + 32];
    uint8_t digest[32] = {0};
    uint8_t raw[192];
    if (stage < LOCAL_NONCE) {
        uint64_t pending = nonce_at(SIGMOTE_AT_PENDING);
        tx.nonce = pending > tx.nonce ? pending : tx.nonce; /* The pool's count lags by a moment. */
    }
    hash(stage, digest, function, strlen(function));
    sigmote_sink out = sigmote_sink_buffer(data, sizeof data);
    sigmote_sink_write(&out, digest, 4);
    sigmote_abi_write_int(&out, tenths);
    tx.data = sigmote_source_buffer(data, sizeof data);

    sigmote_signature signature;
    out = sigmote_sink_buffer(raw, sizeof raw);
    check(sigmote_eth_tx_write(&out, &tx, NULL), "encode");
    hash(stage, digest, raw, out.size);
    check(sigmote_sign_digest(&device.key, &signature, digest), "sign");
    out = sigmote_sink_buffer(raw, sizeof raw);
    check(sigmote_eth_tx_write(&out, &tx, &signature), "encode");
    ask((sigmote_eth_query){.method = SIGMOTE_RPC_SEND,
                            .data = sigmote_source_buffer(raw, out.size)});
    tx.nonce++;
}

static double milliseconds(void) {
    struct timespec now;
    (void)clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec * 1e3 + (double)now.tv_nsec / 1e6;
}

static void await_commit(void) {
    for (int tries = 0; nonce_at(SIGMOTE_AT_LATEST) < tx.nonce; tries++) {
        check(tries < 600 ? SIGMOTE_OK : SIGMOTE_ERR_TIMEOUT, "commit");
        (void)sigmote_posix_wait(NULL, 0, node.clock.ticks_ms(node.clock.context) + 100);
    }
}

int main(int argc, char **argv) {
    char hex[67];
    uint8_t secret[32];
    if (argc != 4 || scanf("%66s", hex) != 1) {
        (void)fputs("usage: stages URL CHAIN_ID CONTRACT < KEY_FILE\n", stderr);
        return 2;
    }
    check(sigmote_hex_decode(secret, sizeof secret, hex, strlen(hex)), "key");
    check(sigmote_software_key_init(&device, sigmote_secp256k1(), secret), "key");
    check(sigmote_eth_address_parse(tx.to, argv[3], strlen(argv[3])), "contract");
    check(sigmote_posix_http_init(&node, argv[1], 10000), "URL");
    sigmote_eth_address(address, device.key.public_key);
    tx.chain_id = strtoull(argv[2], NULL, 10);
    tx.nonce = nonce_at(SIGMOTE_AT_PENDING);

    for (int stage = 1; stage <= LOCAL_HASH; stage++) {
        const sigmote_http_counters *count = &node.http.counters;
        node.http.counters = (sigmote_http_counters){0};
        double start = milliseconds();
        for (int i = 1; i <= SENDS; i++) {
            save_temperature(stage, (int16_t)(100 * stage + i));
        }
        printf(
            "{\"stage\": %d, \"ms\": %.3f, \"requests\": %g, \"sent\": %.0f, \"received\": %.0f}\n",
            stage, (milliseconds() - start) / SENDS, (double)count->round_trips / SENDS,
            (double)count->sent / SENDS, (double)count->received / SENDS);
        await_commit();
    }
}
