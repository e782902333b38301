#include "support/check.h"
#include "support/script_stream.h"
#include <sigmote/eth_logs.h>

#define OURS "\"address\":\"0x0100000000000000000000000000000000000000\""
#define OTHER "\"address\":\"0x0200000000000000000000000000000000000000\""
#define TOPIC "\"0x0700000000000000000000000000000000000000000000000000000000000009\""
#define RECEIPT(logs) "HTTP/1.1 200\n\n{\"id\":1,\"result\":{\"logs\":[" logs "],\"data\":1}}"
#define LOG(address, topics, data) "{\"topics\":[" topics "],\"data\":\"" data "\"," address "}"

static sigmote_eth_log logs[2];
static uint8_t data[3];
static sigmote_eth_logs reader = {.logs = logs, .capacity = 2, .data = data, .data_capacity = 3};

static sigmote_status fetch(const char *reply) {
    static script server;
    static const uint8_t contract[20] = {1}, hash[32] = {0xab};
    CHECK_OK(script_init(&server, "http://node"));
    script_reply(&server, reply);
    server.step = 1;
    server.hangs_up = true;
    CHECK_OK(sigmote_eth_logs_start(&reader, &server.http, contract, hash));
    sigmote_status status = SIGMOTE_PENDING;
    for (size_t polls = 0; status == SIGMOTE_PENDING && polls < sizeof server.request; polls++) {
        status = sigmote_eth_logs_poll(&reader);
    }
    CHECK(strstr(server.request, "\"params\":[\"0xab00") != NULL);
    return status;
}

int main(void) {
    /* Another contract's log takes no room, however long. */
    CHECK_OK(fetch(RECEIPT(LOG(OURS, TOPIC "," TOPIC, "0xa1b2") "," LOG(
        OTHER, TOPIC, "0xffffffffff") "," LOG(OURS, "", "0xc3"))));
    CHECK(reader.count == 2 && logs[0].topic_count == 2 && logs[1].topic_count == 0);
    CHECK(logs[0].topics[32] == 7 && logs[0].topics[63] == 9);
    CHECK(logs[0].size == 2 && logs[0].data[1] == 0xb2 && logs[1].data[0] == 0xc3);

    CHECK_OK(fetch(RECEIPT("")));
    CHECK(reader.count == 0);
    CHECK_STATUS(fetch("HTTP/1.1 200\n\n{\"id\":1,\"result\":null}"), SIGMOTE_ERR_NOT_FOUND);
    CHECK_STATUS(fetch("HTTP/1.1 200\n\n{\"id\":1,\"result\":{}}"), SIGMOTE_ERR_MALFORMED);
    CHECK_STATUS(fetch(RECEIPT(LOG(OURS, "", "0x01") "," LOG(OURS, "", "0x010203"))),
                 SIGMOTE_ERR_SPACE);
    CHECK(reader.count == 0);
    CHECK_STATUS(fetch(RECEIPT(LOG(OURS, "", "0x123"))), SIGMOTE_ERR_MALFORMED);
    CHECK_STATUS(fetch(RECEIPT(LOG(OTHER "," OURS, "", "0x"))), SIGMOTE_ERR_MALFORMED);
    CHECK_STATUS(fetch(RECEIPT(LOG(OURS, TOPIC "," TOPIC "," TOPIC "," TOPIC "," TOPIC, "0x"))),
                 SIGMOTE_ERR_MALFORMED);
}
