#include "support/check.h"
#include "support/script_stream.h"

#define OK_HEAD "HTTP/1.1 200 OK\r\n"
#define CHUNKED OK_HEAD "Transfer-Encoding: chunked\r\n\r\n"
#define HELLO OK_HEAD "Content-Length: 5\r\n\r\nhello"
#define ZEROS "000000000000000000000000000000000000000000000000"

typedef struct exchange {
    sigmote_source payload;
    char body[64];
    size_t size;
} exchange;

static void write_body(void *context, sigmote_window *out) {
    sigmote_sink_text(&out->sink, "<");
    sigmote_window_hex(out, &((exchange *)context)->payload);
    sigmote_window_copy(out, &((exchange *)context)->payload);
    sigmote_sink_text(&out->sink, ">");
}

static sigmote_status read_body(void *context, const uint8_t *data, size_t size) {
    exchange *state = context;
    if (size >= sizeof state->body - state->size) {
        return SIGMOTE_ERR_SPACE;
    }
    memcpy(state->body + state->size, data, size);
    state->size += size;
    return SIGMOTE_OK;
}

static sigmote_status run(script *server, const sigmote_http_request *request) {
    TRY(sigmote_http_start(&server->http, request));
    sigmote_status status = SIGMOTE_PENDING;
    for (int i = 0; i < 100000 && status == SIGMOTE_PENDING; i++) {
        status = sigmote_http_poll(&server->http);
    }
    return status;
}

static sigmote_status get(script *server, exchange *state, const char *reply) {
    *state = (exchange){0};
    script_reply(server, reply);
    return run(server, &(sigmote_http_request){.context = state, .read_body = read_body});
}

static void replies_read_the_same_however_they_are_split(void) {
    static const struct {
        const char *reply, *body;
        bool stays_open;
    } cases[] = {
        {HELLO, "hello", true},
        {"\r\n" HELLO, "hello", true},
        {"HTTP/1.1 200\ncontent-LENGTH:\t 5 \n\nhello", "hello", true},
        {"HTTP/1.1 100 Continue\r\n\r\nHTTP/1.1 103 Hints\r\nContent-Length: 9\r\n\r\n" HELLO,
         "hello", true},
        {CHUNKED "2\r\nhe\r\n00A ;x=" ZEROS "\r\nllo, world\r\n0\r\nSum: 1\r\n\r\n", "hello, world",
         true},
        {OK_HEAD "X: " ZEROS "Content-Length: 9\r\nContent-Length: 0\r\n\r\n", "", true},
        {"HTTP/1.1 204 No Content\r\n\r\n", "", true},
        {OK_HEAD "Connection: TE, Close\r\nContent-Length: 2\r\n\r\nhi", "hi", false},
        {"HTTP/1.0 200 OK\r\nContent-Length: 2\r\n\r\nhi", "hi", false},
        {OK_HEAD "\r\nuntil the end", "until the end", false},
        {OK_HEAD "Content-Length: 1\r\nTransfer-Encoding: chunked\r\n\r\n2\r\nhi\r\n0\r\n\r\n",
         "hi", false},
    };
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        for (size_t step = 1; step <= strlen(cases[i].reply); step++) {
            script server;
            exchange state;
            CHECK_OK(script_init(&server, "http://node"));
            server.step = step;
            server.stalls = server.hangs_up = true;
            CHECK_OK(get(&server, &state, cases[i].reply));
            CHECK(strcmp(state.body, cases[i].body) == 0);
            CHECK(server.open == cases[i].stays_open);
            CHECK(server.http.counters.received == strlen(cases[i].reply));
        }
    }
}

static void bad_replies_fail_and_close(void) {
    static const struct {
        const char *reply;
        sigmote_status status;
    } cases[] = {
        {"", SIGMOTE_ERR_CLOSED},
        {"<html>\n", SIGMOTE_ERR_MALFORMED},
        {"HTTP/1.1 20 OK\r\n", SIGMOTE_ERR_MALFORMED},
        {"HTTP/1.1 101 Switching\r\n\r\n", SIGMOTE_ERR_MALFORMED},
        {OK_HEAD "Content-Length: -1\r\n", SIGMOTE_ERR_MALFORMED},
        {OK_HEAD "Content-Length: 1 2\r\n", SIGMOTE_ERR_MALFORMED},
        {OK_HEAD "Content-Length: 4294967296\r\n", SIGMOTE_ERR_MALFORMED},
        {OK_HEAD "Content-Length: " ZEROS "5\r\n", SIGMOTE_ERR_MALFORMED},
        {OK_HEAD "Content-Length: 1\r\nContent-Length: 2\r\n", SIGMOTE_ERR_MALFORMED},
        {OK_HEAD "Transfer-Encoding: gzip, chunked\r\n", SIGMOTE_ERR_UNSUPPORTED},
        {OK_HEAD "Content-Length: 6\r\n\r\nhello", SIGMOTE_ERR_CLOSED},
        {OK_HEAD "\r\n" ZEROS ZEROS, SIGMOTE_ERR_SPACE},
        {CHUNKED "2\r\nhi\r\n", SIGMOTE_ERR_CLOSED},
        {CHUNKED "2\r\nhis\r\n", SIGMOTE_ERR_MALFORMED},
        {CHUNKED "x\r\n", SIGMOTE_ERR_MALFORMED},
        {CHUNKED ZEROS "2\r\n", SIGMOTE_ERR_MALFORMED},
        {CHUNKED "100000000\r\n", SIGMOTE_ERR_MALFORMED},
    };
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        script server;
        exchange state;
        CHECK_OK(script_init(&server, "http://node"));
        server.hangs_up = true;
        CHECK_STATUS(get(&server, &state, cases[i].reply), cases[i].status);
        CHECK(!server.open && server.http.counters.connections == 1);
    }
}

static void replies_have_limits(void) {
    static char endless[SIGMOTE_HTTP_HEADERS_MAX + 2] = OK_HEAD;
    memset(endless + strlen(OK_HEAD), 'x', sizeof endless - sizeof OK_HEAD);
    script server;
    exchange state;
    CHECK_OK(script_init(&server, "http://node"));
    CHECK_STATUS(get(&server, &state, endless), SIGMOTE_ERR_LIMIT);
    script_reply(&server, HELLO);
    CHECK_STATUS(run(&server, &(sigmote_http_request){.reply_limit = 4}), SIGMOTE_ERR_LIMIT);
    script_reply(&server, HELLO);
    CHECK_OK(run(&server, &(sigmote_http_request){.reply_limit = 5}));
}

static void a_request_is_the_same_through_any_buffer(void) {
    static const char expected[] =
        "POST /v1/batches?wait&key=k HTTP/1.1\r\nHost: [::1]:8008\r\nAuthorization: Bearer t\r\n"
        "Content-Type: text/plain\r\nContent-Length: 17\r\n\r\n<4a4b4c4d4eJKLMN>";
    for (size_t capacity = 1; capacity <= sizeof expected; capacity++) {
        for (size_t step = 0; step < 4; step++) {
            script server;
            exchange state = {.payload = sigmote_source_buffer((const uint8_t *)"JKLMN", 5)};
            uint8_t *buffer = malloc(capacity);
            CHECK_OK(script_init(&server, "http://[::1]:8008/v1/?key=k"));
            sigmote_http_init(&server.http, buffer, capacity, &server.endpoint);
            server.endpoint.authorization = "Bearer t";
            server.step = step;
            server.stalls = true;
            script_reply(&server, HELLO);
            CHECK_OK(run(&server, &(sigmote_http_request){.path = "/batches?wait",
                                                          .content_type = "text/plain",
                                                          .context = &state,
                                                          .write_body = write_body}));
            CHECK(strcmp(server.request, expected) == 0);
            CHECK(server.http.counters.sent == strlen(expected));
            free(buffer);
        }
    }
}

static void nothing_can_break_out_of_its_line(void) {
    script server;
    CHECK_OK(script_init(&server, "http://node"));
    const sigmote_http_request bad[] = {
        {.path = "/a b"}, {.path = "/a\r\nX: y"}, {.path = "a"}, {.content_type = "a\nX: y"}};
    for (size_t i = 0; i < sizeof bad / sizeof *bad; i++) {
        CHECK_STATUS(run(&server, &bad[i]), SIGMOTE_ERR_ARGUMENT);
    }
    server.endpoint.authorization = "Bearer t\r";
    CHECK_STATUS(run(&server, &(sigmote_http_request){0}), SIGMOTE_ERR_ARGUMENT);
    CHECK(server.http.counters.sent == 0);
}

static void a_dead_connection_is_replaced_once(void) {
    script server;
    exchange state;
    CHECK_OK(script_init(&server, "http://node"));
    CHECK_OK(get(&server, &state, HELLO));
    CHECK_OK(get(&server, &state, HELLO));
    CHECK(server.http.counters.connections == 1 && server.http.counters.round_trips == 2);
    server.hangs_up = true;
    CHECK_STATUS(get(&server, &state, ""), SIGMOTE_ERR_CLOSED);
    CHECK(server.http.counters.connections == 2 && server.http.counters.round_trips == 4);
}

static void an_early_reply_ends_the_request(void) {
    script server;
    exchange state;
    CHECK_OK(script_init(&server, "http://node"));
    server.step = server.send_room = 10;
    CHECK_OK(get(&server, &state, "HTTP/1.1 429 \r\nRetry-After: 7\r\nContent-Length: 0\r\n\r\n"));
    CHECK_STATUS(sigmote_http_code_status(server.http.reply.code), SIGMOTE_ERR_BUSY);
    CHECK(server.http.reply.retry_after_s == 7 && !server.open);
}

static sigmote_status fail_read(const sigmote_source *source, uint8_t *out, size_t offset,
                                size_t size) {
    (void)source, (void)out, (void)offset, (void)size;
    return SIGMOTE_ERR_FLASH;
}

static void a_failed_read_of_the_body_is_reported(void) {
    script server;
    exchange state = {.payload = {.read = fail_read, .size = 3}};
    CHECK_OK(script_init(&server, "http://node"));
    CHECK_STATUS(run(&server, &(sigmote_http_request){.context = &state, .write_body = write_body}),
                 SIGMOTE_ERR_FLASH);
    CHECK(!server.open && server.request_size == 0);
}

static uint64_t tick(void *context) {
    return ++*(uint64_t *)context;
}

static void silence_times_out(void) {
    uint64_t now = 1000;
    script server;
    exchange state;
    sigmote_clock clock = {.context = &now, .ticks_ms = tick};
    CHECK_OK(script_init(&server, "http://node"));
    sigmote_http_set_timeout(&server.http, &clock, 50);
    CHECK_STATUS(get(&server, &state, OK_HEAD), SIGMOTE_ERR_TIMEOUT);
    CHECK(now == 1051 && !server.open && server.http.deadline_ms == UINT64_MAX);
}

int main(void) {
    replies_read_the_same_however_they_are_split();
    bad_replies_fail_and_close();
    replies_have_limits();
    a_request_is_the_same_through_any_buffer();
    nothing_can_break_out_of_its_line();
    a_dead_connection_is_replaced_once();
    an_early_reply_ends_the_request();
    a_failed_read_of_the_body_is_reported();
    silence_times_out();
}
