/* The first three bytes choose a batch's methods, and the rest is the node's JSON. The answers must
 * be the same whether that comes whole or a byte at a time. */
#include "support/check.h"
#include "support/script_stream.h"
#include <sigmote/eth_logs.h>
#include <sigmote/eth_rpc.h>

enum { QUERIES = 3 };

static sigmote_status ask(sigmote_eth_query *queries, size_t count, const char *reply, size_t size,
                          size_t step) {
    static script server;
    sigmote_eth_rpc rpc;
    CHECK_OK(script_init(&server, "http://node"));
    CHECK_OK(sigmote_eth_rpc_start(&rpc, &server.http, queries, count));
    CHECK_STATUS(sigmote_eth_rpc_poll(&rpc), SIGMOTE_PENDING);
    server.reply = reply;
    server.reply_size = size;
    server.step = step;
    server.hangs_up = true;
    server.repeats = true;
    sigmote_status status = sigmote_eth_rpc_poll(&rpc);
    for (const char *at = rpc.jsonrpc.message; *at != '\0'; at++) {
        CHECK(*at >= ' ' && *at <= '~');
    }
    return status;
}

static void read_logs(const char *reply, size_t size) {
    static script server;
    static const uint8_t zeros[32];
    sigmote_eth_log logs[2];
    uint8_t data[8];
    sigmote_eth_logs found = {.logs = logs, .capacity = 2, .data = data, .data_capacity = 8};
    CHECK_OK(script_init(&server, "http://node"));
    CHECK_OK(sigmote_eth_logs_start(&found, &server.http, zeros, zeros));
    CHECK_STATUS(sigmote_eth_logs_poll(&found), SIGMOTE_PENDING);
    server.reply = reply;
    server.reply_size = size;
    server.hangs_up = true;
    CHECK(sigmote_eth_logs_poll(&found) == SIGMOTE_OK || found.count == 0);
    for (size_t i = 0; i < found.count; i++) {
        CHECK(logs[i].size == 0 || logs[i].data + logs[i].size <= data + sizeof data);
    }
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    static const char head[] = "HTTP/1.1 200\n\n";
    static const uint8_t address[20];
    if (size < QUERIES) {
        return 0;
    }
    size_t count = 1 + data[0] / 16 % QUERIES;
    size_t reply_size = sizeof head - 1 + size - QUERIES;
    char *reply = malloc(reply_size);
    CHECK(reply != NULL);
    memcpy(reply, head, sizeof head - 1);
    memcpy(reply + sizeof head - 1, data + QUERIES, size - QUERIES);

    sigmote_eth_query whole[QUERIES];
    sigmote_eth_query split[QUERIES];
    for (size_t i = 0; i < count; i++) {
        size_t capacity = data[i] / 4;
        whole[i] = split[i] = (sigmote_eth_query){
            .method = data[i] % (SIGMOTE_RPC_BLOCK + 1), .address = address, .capacity = capacity};
        whole[i].out = capacity > 0 ? malloc(capacity) : NULL;
        split[i].out = capacity > 0 ? malloc(capacity) : NULL;
    }
    sigmote_status status = ask(whole, count, reply, reply_size, 0);
    CHECK_STATUS(ask(split, count, reply, reply_size, 1), status);
    for (size_t i = 0; i < count; i++) {
        CHECK(whole[i].status != SIGMOTE_PENDING && whole[i].size <= whole[i].capacity);
        CHECK(whole[i].status == split[i].status && whole[i].number == split[i].number);
        CHECK(whole[i].size == split[i].size);
        CHECK(whole[i].size == 0 || memcmp(whole[i].out, split[i].out, whole[i].size) == 0);
        free(whole[i].out);
        free(split[i].out);
    }
    read_logs(reply, reply_size);
    free(reply);
    return 0;
}
