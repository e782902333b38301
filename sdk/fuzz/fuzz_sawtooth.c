/* The input as a foreign transaction, as a record, and as the REST API's reply to each request.
 * What is made of a reply must not depend on how it is cut. */
#include "ledger/sawtooth/readings.h"
#include "support/check.h"
#include "support/script_stream.h"

typedef struct outcome {
    sigmote_status status;
    sigmote_sawtooth_rest rest;
    uint8_t state[64];
} outcome;

static void exchange(outcome *out, const char *reply, size_t size, bool of_state, size_t step) {
    static script server;
    char name[SIGMOTE_SAWTOOTH_ID_SIZE] = "";
    memset(name, 'a', of_state ? SIGMOTE_SAWTOOTH_ADDRESS_SIZE - 1 : sizeof name - 1);
    CHECK_OK(script_init(&server, "http://node.test"));
    server.reply = reply;
    server.reply_size = size;
    server.step = step;
    server.hangs_up = true;
    CHECK_OK(of_state ? sigmote_sawtooth_state_start(&out->rest, out->state, sizeof out->state,
                                                     &server.http, name)
                      : sigmote_sawtooth_status_start(&out->rest, &server.http, name, 0));
    while ((out->status = sigmote_sawtooth_poll(&out->rest)) == SIGMOTE_PENDING) {
    }
}

static void check_reply(const char *reply, size_t size, bool of_state) {
    outcome whole = {0};
    outcome pieces = {0};
    exchange(&whole, reply, size, of_state, 0);
    exchange(&pieces, reply, size, of_state, 1 + size % 7);
    CHECK_STATUS(pieces.status, whole.status);
    CHECK(whole.rest.verdict == pieces.rest.verdict && whole.rest.error == pieces.rest.error);
    CHECK(strcmp(whole.rest.message, pieces.rest.message) == 0);
    CHECK_BYTES(whole.state, pieces.state, sizeof whole.state);
    CHECK(of_state || whole.status != SIGMOTE_OK || whole.rest.verdict != 0);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    static const char head[] = "HTTP/1.1 200 OK\r\n\r\n";
    static char reply[8192];
    size_t body = min_size(size, sizeof reply - sizeof head);
    memcpy(reply, head, sizeof head);
    memcpy(reply + sizeof head - 1, data, body);
    check_reply(reply, sizeof head - 1 + body, true);
    check_reply(reply, sizeof head - 1 + body, false);

    sigmote_sawtooth_tx tx;
    if (sigmote_sawtooth_tx_adopt(&tx, data, size) == SIGMOTE_OK) {
        sigmote_sink counter = {0};
        sigmote_sawtooth_tx_write(&counter, &tx);
        CHECK(counter.size == size && strlen(tx.id) == SIGMOTE_SAWTOOTH_ID_SIZE - 1);
    }
    sigmote_status standing;
    sigmote_head stream_head;
    uint8_t number[DEVICE_NUMBER_SIZE];
    bool is_key = sigmote_readings_read_key(&standing, number, data, size) == SIGMOTE_OK;
    CHECK(sigmote_readings_read_head(&stream_head, data, size) != SIGMOTE_OK || !is_key);
    return 0;
}
