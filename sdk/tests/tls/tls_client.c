/* One wake of a device: restores a TLS session, POSTs, saves the session, and reports as JSON.
 *
 * Usage: tls_client URL [NAME=VALUE]...
 *   Files: ca, certificate, key, secret (32 bytes, used as a key handle), body, reply, session.
 *   Text: name, alpn. Numbers: now (seconds; 0 is unset), arena, connections, and step (the most
 *   bytes that cross the socket at once, with a stall before each). */
#include "base/bytes.h"
#include "support/check.h"
#include <sigmote/ecdsa.h>
#include <sigmote/posix.h>
#include <sigmote/tls.h>

static char **arguments;

static const char *text_option(const char *name) {
    for (char **at = arguments; *at != NULL; at++) {
        if (strncmp(*at, name, strlen(name)) == 0 && (*at)[strlen(name)] == '=') {
            return *at + strlen(name) + 1;
        }
    }
    return NULL;
}

static size_t number_option(const char *name, size_t otherwise) {
    const char *text = text_option(name);
    return text != NULL ? strtoull(text, NULL, 10) : otherwise;
}

/* Terminated; `context` is NULL if there is no such file. */
static sigmote_source file_option(const char *name) {
    static uint8_t contents[1 << 22];
    static size_t used;
    const char *path = text_option(name);
    FILE *file = path != NULL ? fopen(path, "rb") : NULL;
    if (file == NULL) {
        return (sigmote_source){0};
    }
    uint8_t *start = contents + used;
    size_t size = fread(start, 1, sizeof contents - used - 1, file);
    CHECK(feof(file));
    CHECK(fclose(file) == 0);
    used += size + 1;
    return sigmote_source_buffer(start, size);
}

static void write_file(const char *name, const uint8_t *data, size_t size) {
    const char *path = text_option(name);
    if (path != NULL) {
        FILE *file = fopen(path, "wb");
        CHECK(file != NULL);
        CHECK(fwrite(data, 1, size, file) == size);
        CHECK(fclose(file) == 0);
    }
}

static bool chosen_time(void *context, int64_t *out) {
    (void)context;
    *out = (int64_t)number_option("now", 0) * 1000000000;
    return *out != 0;
}

/* Stands between TLS and TCP, to count round trips and to stall. */
static struct {
    sigmote_stream tcp;
    size_t step;
    unsigned round_trips;
    bool sent_last, send_stalled, stalled_lately;
} wire;

static sigmote_status wire_send(void *context, size_t *sent, const uint8_t *data, size_t size) {
    wire.send_stalled = wire.step > 0 && !wire.send_stalled;
    wire.stalled_lately |= wire.send_stalled;
    if (wire.send_stalled) {
        return SIGMOTE_PENDING;
    }
    wire.sent_last = true;
    return wire.tcp.send(context, sent, data, wire.step > 0 ? min_size(size, wire.step) : size);
}

static sigmote_status wire_receive(void *context, size_t *received, uint8_t *out, size_t capacity) {
    TRY(wire.tcp.receive(context, received, out,
                         wire.step > 0 ? min_size(capacity, wire.step) : capacity));
    wire.round_trips += wire.sent_last;
    wire.sent_last = false;
    return SIGMOTE_OK;
}

static sigmote_source body;

static void write_body(void *context, sigmote_window *out) {
    (void)context;
    sigmote_window_copy(out, &body);
}

static sigmote_status read_body(void *context, const uint8_t *data, size_t size) {
    sigmote_sink *reply = context;
    sigmote_sink_write(reply, data, size);
    return reply->status;
}

static sigmote_status post(sigmote_http *http, sigmote_posix_tcp *tcp) {
    static uint8_t bytes[1 << 22];
    sigmote_sink reply = sigmote_sink_buffer(bytes, sizeof bytes);
    TRY(sigmote_http_start(http, &(sigmote_http_request){.content_type = "application/json",
                                                         .context = &reply,
                                                         .write_body = write_body,
                                                         .read_body = read_body}));
    sigmote_status status;
    while ((status = sigmote_http_poll(http)) == SIGMOTE_PENDING) {
        (void)sigmote_posix_wait(&tcp, 1, wire.stalled_lately ? 0 : http->deadline_ms);
        wire.stalled_lately = false;
    }
    sigmote_http_close(http);
    write_file("reply", bytes, reply.size);
    return status;
}

static sigmote_status wrap(sigmote_tls *tls, sigmote_endpoint *endpoint, sigmote_clock *clock) {
    static sigmote_software_key handle;
    const uint8_t *secret = file_option("secret").context;
    if (secret != NULL) {
        CHECK_OK(sigmote_software_key_init(&handle, sigmote_p256(), secret));
    }
    if (text_option("now") != NULL) {
        clock->unix_ns = chosen_time;
    }
    wire.tcp = endpoint->stream;
    wire.step = number_option("step", 0);
    endpoint->stream.send = wire_send;
    endpoint->stream.receive = wire_receive;
    sigmote_tls_options options = {.clock = clock,
                                   .ca_pem = file_option("ca").context,
                                   .server_name = text_option("name"),
                                   .alpn = text_option("alpn"),
                                   .certificate_pem = file_option("certificate").context,
                                   .key_pem = file_option("key").context,
                                   .key = secret != NULL ? &handle.key : NULL};
    return sigmote_tls_wrap(tls, endpoint, &options);
}

int main(int argc, char **argv) {
    CHECK(argc >= 2);
    arguments = argv + 2;
    body = file_option("body");
    static uint8_t arena[1 << 16];
    size_t arena_size = min_size(number_option("arena", SIZE_MAX), sizeof arena);
    sigmote_entropy entropy = sigmote_posix_entropy();
    sigmote_clock clock = sigmote_posix_clock();
    sigmote_posix_tcp tcp;
    sigmote_endpoint endpoint = {0};
    sigmote_tls tls;
    sigmote_http http;
    uint8_t buffer[512];
    CHECK_OK(sigmote_mbedtls_init(arena, arena_size, &entropy));
    CHECK_OK(sigmote_url_parse(&endpoint.url, argv[1]));
    endpoint.stream = sigmote_posix_tcp_stream(&tcp, &endpoint.url);
    sigmote_status status = wrap(&tls, &endpoint, &clock);
    sigmote_http_init(&http, buffer, sizeof buffer, &endpoint);
    sigmote_http_set_timeout(&http, &clock, 60000);

    sigmote_source old = file_option("session");
    sigmote_status restored = old.context != NULL
                                  ? sigmote_tls_session_restore(&tls, old.context, old.size)
                                  : SIGMOTE_ERR_NOT_FOUND;
    for (size_t i = number_option("connections", 1); i > 0 && status == SIGMOTE_OK; i--) {
        status = post(&http, &tcp);
    }
    uint8_t session[4096];
    size_t size;
    if (sigmote_tls_session_save(&tls, session, &size, sizeof session) == SIGMOTE_OK) {
        write_file("session", session, size);
    }
    printf("{\"status\": \"%s\", \"error\": %d, \"restored\": \"%s\", \"resumptions\": %u, "
           "\"sent\": %zu, \"received\": %zu, \"round_trips\": %u, \"session\": %zu, "
           "\"arena\": %zu}\n",
           sigmote_status_name(status), tls.error, sigmote_status_name(restored),
           (unsigned)tls.resumptions, (size_t)tcp.sent, (size_t)tcp.received, wire.round_trips,
           size, sigmote_mbedtls_high_water());
    sigmote_tls_free(&tls);
}
