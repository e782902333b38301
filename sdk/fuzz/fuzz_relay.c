/* The input as a relay's reply, and as the body of a batch that becomes a root batch. */
#include "support/check.h"
#include "support/script_stream.h"
#include <sigmote/merkle.h>
#include <sigmote/relay_link.h>

enum { MAX_INPUT = 1024 };

static void check_reply(const uint8_t *body, size_t size) {
    static const char head[] = "HTTP/1.0 200 OK\r\n\r\n";
    char reply[sizeof head + MAX_INPUT];
    memcpy(reply, head, sizeof head - 1);
    memcpy(reply + sizeof head - 1, body, size);
    script server;
    CHECK_OK(script_init(&server, "http://relay"));
    server.reply = reply;
    server.reply_size = sizeof head - 1 + size;
    server.hangs_up = true;
    server.step = size % 7;

    sigmote_key key = {.curve = SIGMOTE_SECP256K1};
    sigmote_relay_link relay;
    CHECK_OK(sigmote_relay_link_init(
        &relay, &(sigmote_relay_link_config){.key = &key,
                                             .chain_id = 1,
                                             .endpoints = &server.endpoint,
                                             .endpoint_count = 1,
                                             .buffer = server.buffer,
                                             .buffer_size = sizeof server.buffer}));
    sigmote_view view = {0};
    const sigmote_head confirmed = {0};
    sigmote_status status;
    do {
        status = relay.link.ops->observe(&relay.link, &view, 0, (uint8_t[16]){0}, &confirmed);
    } while (status == SIGMOTE_PENDING);
    CHECK(status == SIGMOTE_OK ? size == 123 && body[0] == 1 && body[1] == 0 : view.height == 0);
    CHECK(sigmote_client_action(status) != SIGMOTE_ACTION_SPLIT);
    CHECK(relay.link.message == NULL || strlen(relay.link.message) < SIGMOTE_RELAY_REPLY_MAX);
}

static void check_root(uint8_t count, const uint8_t *body, size_t size) {
    uint8_t batch[SIGMOTE_ROOT_BATCH_SIZE + MAX_INPUT + SIGMOTE_MERKLE_SALT_SIZE];
    sigmote_batch_header_write(batch, &(sigmote_batch_header){.count = count});
    memcpy(batch + SIGMOTE_BATCH_HEADER_SIZE, body, size);
    sigmote_value values[SIGMOTE_MAX_CHANNELS];
    sigmote_merkle merkle;
    sigmote_merkle_init(&merkle, values, SIGMOTE_MAX_CHANNELS);
    sigmote_merkle_set_secret(&merkle, (uint8_t[32]){1});
    size_t whole = SIGMOTE_BATCH_HEADER_SIZE + size;
    size_t committed = 0;
    if (merkle.wrapper.wrap(merkle.wrapper.context, batch, &whole, &committed) == SIGMOTE_OK) {
        CHECK(committed == SIGMOTE_ROOT_BATCH_SIZE &&
              whole == committed + size + SIGMOTE_MERKLE_SALT_SIZE);
        batch[committed + 1] ^= SIGMOTE_BODY_SALTED;
        CHECK(memcmp(batch + committed, body, size) == 0);
    }
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    if (size > 0 && size <= MAX_INPUT) {
        check_reply(data, size);
        check_root(data[0], data + 1, size - 1);
    }
    return 0;
}
