/* The input is a URL and, apart from that, a server's reply. A reply must read the same whether it
 * comes whole or a byte at a time. */
#include "support/check.h"
#include "support/script_stream.h"

static void parse_url(const uint8_t *data, size_t size) {
    char *text = calloc(size + 1, 1);
    CHECK(text != NULL);
    memcpy(text, data, size);
    static script server;
    if (script_init(&server, text) == SIGMOTE_OK) {
        CHECK_OK(sigmote_http_start(&server.http, &(sigmote_http_request){.path = "/p?q"}));
        CHECK_STATUS(sigmote_http_poll(&server.http), SIGMOTE_PENDING);
        /* Whatever the URL holds, it adds no line to the request. */
        size_t lines = 0;
        for (const char *at = server.request; *at != '\0'; at++) {
            lines += *at == '\n';
        }
        CHECK(lines == 3 && server.endpoint.url.host_size > 0 && server.endpoint.url.port > 0);
    }
    free(text);
}

static sigmote_status add_to_sum(void *context, const uint8_t *data, size_t size) {
    uint64_t *sum = context;
    for (size_t i = 0; i < size; i++) {
        *sum = *sum * 31 + data[i] + 1;
    }
    return SIGMOTE_OK;
}

static sigmote_status read_reply(uint64_t *sum, const uint8_t *data, size_t size, size_t step) {
    static script server;
    CHECK_OK(script_init(&server, "http://node"));
    server.reply = (const char *)data;
    server.reply_size = size;
    server.step = step;
    server.hangs_up = true;
    CHECK_OK(sigmote_http_start(&server.http,
                                &(sigmote_http_request){.context = sum, .read_body = add_to_sum}));
    sigmote_status status = sigmote_http_poll(&server.http);
    CHECK(status != SIGMOTE_PENDING && (status == SIGMOTE_OK || !server.open));
    *sum += server.http.reply.code;
    return status;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    uint64_t whole = 0;
    uint64_t split = 0;
    parse_url(data, size);
    CHECK_STATUS(read_reply(&split, data, size, 1), read_reply(&whole, data, size, 0));
    CHECK(whole == split);
    return 0;
}
