/* The REST client and the link against scripted replies. Batches are compared with the official
 * SDK's in tests/sawtooth. */
#include "support/check.h"
#include "support/script_stream.h"
#include <sigmote/ecdsa.h>
#include <sigmote/sawtooth_link.h>

static script server;
static sigmote_sawtooth_rest rest;
static sigmote_software_key key;

static void reply(unsigned code, const char *body) {
    static char text[512];
    (void)snprintf(text, sizeof text, "HTTP/1.1 %u X\r\nContent-Length: %u\r\n\r\n%s", code,
                   (unsigned)strlen(body), body);
    script_reply(&server, text);
}

static sigmote_status finish(void) {
    sigmote_status status;
    while ((status = sigmote_sawtooth_poll(&rest)) == SIGMOTE_PENDING) {
    }
    return status;
}

static void test_state(void) {
    static const struct {
        unsigned code;
        sigmote_status status;
        const char *body, *state;
    } cases[] = {
        {200, SIGMOTE_OK, "{\"data\":\"YQ==\",\"head\":\"ab\"}", "a"},
        {200, SIGMOTE_OK, "{\"link\":\"x\",\"data\":\"YWI=\"}", "ab"},
        {200, SIGMOTE_OK, "{\"data\":\"Pz8\\/\"}", "???"},
        {200, SIGMOTE_ERR_SPACE, "{\"data\":\"YWJjZGU=\"}", ""},
        {200, SIGMOTE_ERR_MALFORMED, "{\"data\":\"YQ\"}", ""},
        {200, SIGMOTE_ERR_MALFORMED, "{\"data\":\"YQ==YQ==\"}", ""},
        {200, SIGMOTE_ERR_MALFORMED, "{\"data\":\"Y Q==\"}", ""},
        {200, SIGMOTE_ERR_MALFORMED, "{\"data\":\"YQ==\"", ""},
        {200, SIGMOTE_ERR_MALFORMED, "{\"data\":null}", ""},
        {404, SIGMOTE_ERR_NOT_FOUND, "{\"error\":{\"code\":75}}", ""},
        {404, SIGMOTE_ERR_HTTP, "<html>A proxy's page is no empty address</html>", ""},
        {503, SIGMOTE_ERR_BUSY, "{\"error\":{\"code\":15}}", ""},
    };
    char address[SIGMOTE_SAWTOOTH_ADDRESS_SIZE];
    uint8_t out[4];
    sigmote_sawtooth_address(address, "intkey", "a", 1);
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        reply(cases[i].code, cases[i].body);
        CHECK_OK(sigmote_sawtooth_state_start(&rest, out, sizeof out, &server.http, address));
        CHECK_STATUS(finish(), cases[i].status);
        if (cases[i].status == SIGMOTE_OK) {
            CHECK(rest.state.size == strlen(cases[i].state));
            CHECK_BYTES(out, cases[i].state, rest.state.size);
        }
    }
    CHECK_STATUS(sigmote_sawtooth_state_start(&rest, out, sizeof out, &server.http, "../peers"),
                 SIGMOTE_ERR_ARGUMENT);
}

static sigmote_status hesitate(sigmote_key *self, sigmote_signature *out,
                               const uint8_t digest[32]) {
    static unsigned calls;
    (void)self;
    return ++calls % 3 == 0 ? sigmote_sign_digest(&key.key, out, digest) : SIGMOTE_PENDING;
}

static void test_a_slow_signer_and_a_dependency_within_the_batch(void) {
    sigmote_key slow = key.key;
    slow.sign_digest = hesitate;
    sigmote_intkey counters[2];
    sigmote_sawtooth_tx txs[2];
    CHECK_OK(
        sigmote_intkey_prepare(&counters[0], &txs[0], "set", "12345678901234567890", UINT32_MAX));
    CHECK_OK(sigmote_intkey_prepare(&counters[1], &txs[1], "dec", "12345678901234567890", 1));
    const char *first = txs[0].id;
    txs[1].dependencies = (sigmote_sawtooth_list){&first, 1};
    txs[0].signer = txs[1].signer = &slow;
    sigmote_sawtooth_batch batch = {.batcher = &slow, .transactions = txs, .count = 2};
    CHECK_STATUS(sigmote_sawtooth_submit_start(&rest, &server.http, &batch), SIGMOTE_ERR_ARGUMENT);
    for (int i = 0; i < 6; i++) {
        CHECK_STATUS(sigmote_sawtooth_batch_sign(&batch), SIGMOTE_PENDING);
    }
    CHECK_OK(sigmote_sawtooth_batch_sign(&batch));

    uint8_t whole[2048];
    sigmote_sink sink = sigmote_sink_buffer(whole, sizeof whole);
    sigmote_sawtooth_batch_write(&sink, &batch);
    CHECK_OK(sink.status);
    reply(429, "{\"error\":{\"code\":31,\"message\":\"full\"}}");
    CHECK_OK(sigmote_sawtooth_submit_start(&rest, &server.http, &batch));
    CHECK_STATUS(finish(), SIGMOTE_ERR_POOL_FULL);
    CHECK(strcmp(rest.message, "full") == 0);
    CHECK_BYTES(server.request + server.request_size - sink.size, whole, sink.size);
}

static void test_what_each_verdict_means_to_the_client(void) {
    static const struct {
        const char *body;
        sigmote_status status;
    } cases[] = {
        {"{\"data\":[{\"status\":\"COMMITTED\"}]}", SIGMOTE_OK},
        {"{\"data\":[{\"status\":\"PENDING\"}]}", SIGMOTE_OK},
        {"{\"data\":[{\"status\":\"UNKNOWN\"}]}", SIGMOTE_ERR_STALE},
        {"{\"data\":[{\"invalid_transactions\":[{\"message\":\"NotRegistered()\"}],"
         "\"status\":\"INVALID\"}]}",
         SIGMOTE_ERR_STALE},
        {"{\"data\":[{\"invalid_transactions\":[{\"message\":\"BadBatch()\"}],"
         "\"status\":\"INVALID\"}]}",
         SIGMOTE_ERR_REVERTED},
        {"{\"data\":[]}", SIGMOTE_ERR_MALFORMED},
    };
    static sigmote_sawtooth_link sawtooth;
    static const uint8_t rows[60];
    uint8_t stored[256];
    sigmote_sawtooth_link_config config = {.key = &key.key,
                                           .endpoints = &server.endpoint,
                                           .endpoint_count = 1,
                                           .buffer = server.buffer,
                                           .buffer_size = sizeof server.buffer};
    CHECK_OK(sigmote_sawtooth_link_init(&sawtooth, &config));
    sigmote_link *link = &sawtooth.link;
    sigmote_terms terms = {0};
    sigmote_source batch = sigmote_source_buffer(rows, sizeof rows);
    sigmote_sink out = sigmote_sink_buffer(stored, sizeof stored);
    CHECK_OK(link->ops->sign(link, &out, &terms, &batch));
    CHECK(out.size == sizeof rows + link->overhead);
    sigmote_source transaction = sigmote_source_buffer(stored, out.size);
    server.send_room = sizeof server.request; /* The link has an HTTP client of its own. */
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        sigmote_status status;
        reply(200, cases[i].body);
        while ((status = link->ops->explain(link, 0, &terms, &transaction, &batch)) ==
               SIGMOTE_PENDING) {
        }
        CHECK_STATUS(status, cases[i].status);
    }
}

int main(void) {
    CHECK_OK(sigmote_software_key_init(&key, sigmote_secp256k1(), (uint8_t[32]){1}));
    CHECK_OK(script_init(&server, "http://node.test"));
    server.step = 7;
    test_state();
    test_a_slow_signer_and_a_dependency_within_the_batch();
    test_what_each_verdict_means_to_the_client();
    return 0;
}
