#include "base/bytes.h"
#include "codec/decimal.h"
#include "net/http_reply.h"
#include "net/stream.h"
#include "net/text.h"

enum { IDLE, CONNECTING, SENDING, RECEIVING, FINISHED };

static size_t path_size(const char *target) {
    size_t size = 0;
    while (target[size] != '\0' && target[size] != '?') {
        size++;
    }
    return size;
}

/* "/v1/?key=k" and "/batches?wait" give "/v1/batches?wait&key=k". */
static void write_target(sigmote_sink *out, const char *base, const char *added) {
    size_t size = path_size(base);
    const char *query = base + size;
    if (added == NULL) {
        added = size == 0 ? "/" : "";
    } else if (size > 0 && base[size - 1] == '/') {
        size--;
    }
    sigmote_sink_write(out, base, size);
    sigmote_sink_text(out, added);
    if (*query != '\0') {
        sigmote_sink_byte(out, added[path_size(added)] == '?' ? '&' : '?');
        sigmote_sink_text(out, query + 1);
    }
}

static void write_header(sigmote_sink *out, const char *start, const char *value) {
    if (value != NULL) {
        sigmote_sink_text(out, start);
        sigmote_sink_text(out, value);
    }
}

/* Only the headers that a server needs: on a metered link every byte is paid for. */
static void write_request(const sigmote_http *http, sigmote_window *window) {
    const sigmote_http_request *request = &http->request;
    const sigmote_url *url = &http->endpoint->url;
    const char *authority = url->host - url->ipv6;
    sigmote_sink *out = &window->sink;
    sigmote_sink_text(out, request->write_body != NULL ? "POST " : "GET ");
    write_target(out, url->target, request->path);
    sigmote_sink_text(out, " HTTP/1.1\r\nHost: ");
    sigmote_sink_write(out, authority, (size_t)(url->target - authority));
    write_header(out, "\r\nAuthorization: ", http->endpoint->authorization);
    write_header(out, "\r\nContent-Type: ", request->content_type);
    if (request->write_body != NULL) {
        sigmote_sink_text(out, "\r\nContent-Length: ");
        sigmote_decimal_write(out, http->body_size);
    }
    sigmote_sink_text(out, "\r\n\r\n");
    if (request->write_body != NULL) {
        request->write_body(request->context, window);
    }
}

sigmote_status sigmote_endpoints_check(const sigmote_endpoint *endpoints, size_t count) {
    if (endpoints == NULL || count == 0) {
        return SIGMOTE_ERR_ARGUMENT;
    }
    for (size_t i = 0; i < count; i++) {
        if (!stream_is_set_up(&endpoints[i].stream) || endpoints[i].url.host == NULL) {
            return SIGMOTE_ERR_ENDPOINT;
        }
    }
    return SIGMOTE_OK;
}

void sigmote_http_init(sigmote_http *http, uint8_t *buffer, size_t capacity,
                       const sigmote_endpoint *endpoint) {
    *http = (sigmote_http){
        .deadline_ms = UINT64_MAX, .endpoint = endpoint, .buffer = buffer, .capacity = capacity};
}

void sigmote_http_set_timeout(sigmote_http *http, const sigmote_clock *clock, uint32_t timeout_ms) {
    http->clock = clock;
    http->timeout_ms = timeout_ms;
}

void sigmote_http_set_endpoint(sigmote_http *http, const sigmote_endpoint *endpoint) {
    sigmote_http_close(http);
    http->endpoint = endpoint;
    http->batch_limit = 0;
    http->batch_served = false;
}

static void disconnect(sigmote_http *http) {
    if (http->endpoint != NULL && http->endpoint->stream.close != NULL) {
        http->endpoint->stream.close(http->endpoint->stream.context);
    }
    http->connected = false;
}

static void end_exchange(sigmote_http *http) {
    http->state = IDLE;
    http->deadline_ms = UINT64_MAX;
}

void sigmote_http_close(sigmote_http *http) {
    disconnect(http);
    end_exchange(http);
}

static void rewind_exchange(sigmote_http *http) {
    http->reply = (sigmote_http_reply){0};
    http->sent = 0;
    http->state = CONNECTING;
}

static bool can_send(const sigmote_http *http, const sigmote_http_request *request) {
    return http->buffer != NULL && http->capacity > 0 &&
           (request->path == NULL || request->path[0] == '/') &&
           sigmote_text_printable(request->path, '!') &&
           sigmote_text_printable(request->content_type, ' ') &&
           sigmote_text_printable(http->endpoint->authorization, ' ');
}

sigmote_status sigmote_http_start(sigmote_http *http, const sigmote_http_request *request) {
    if (http->state != IDLE) {
        sigmote_http_close(http);
    }
    TRY(sigmote_endpoints_check(http->endpoint, 1));
    if (!can_send(http, request)) {
        return SIGMOTE_ERR_ARGUMENT;
    }
    http->request = *request;
    sigmote_window measure;
    sigmote_window_init(&measure, NULL, 0, 0);
    if (request->write_body != NULL) {
        request->write_body(request->context, &measure);
    }
    http->body_size = measure.sink.size;
    write_request(http, &measure);
    TRY(measure.sink.status);
    http->request_size = measure.sink.size - http->body_size;
    if (http->clock != NULL) {
        http->deadline_ms = http->clock->ticks_ms(http->clock->context) + http->timeout_ms;
    }
    rewind_exchange(http);
    return SIGMOTE_OK;
}

static sigmote_status receive_bytes(sigmote_http *http, size_t *size) {
    const sigmote_stream *stream = &http->endpoint->stream;
    TRY(stream->receive(stream->context, size, http->buffer, http->capacity));
    http->counters.received += *size;
    return SIGMOTE_OK;
}

static sigmote_status connect_step(sigmote_http *http) {
    const sigmote_stream *stream = &http->endpoint->stream;
    size_t size;
    /* A healthy idle connection is silent. Anything else is the server's farewell. */
    if (http->connected && receive_bytes(http, &size) != SIGMOTE_PENDING) {
        disconnect(http);
    }
    http->reused = http->connected;
    if (!http->connected) {
        TRY(stream->connect(stream->context));
        http->connected = true;
        http->counters.connections++;
    }
    http->counters.round_trips++;
    http->state = SENDING;
    return SIGMOTE_OK;
}

/* The server gave up on a kept connection just as the request set out. */
static bool went_stale(const sigmote_http *http, sigmote_status status) {
    const sigmote_http_reply *reply = &http->reply;
    return http->reused && status == SIGMOTE_ERR_CLOSED && !reply->started;
}

static sigmote_status receive_step(sigmote_http *http) {
    size_t size;
    sigmote_status status = receive_bytes(http, &size);
    if (status == SIGMOTE_OK) {
        status = sigmote_http_reply_feed(&http->reply, &http->request, http->buffer, size);
        if (status == SIGMOTE_OK) {
            http->state = FINISHED;
        }
        return status == SIGMOTE_PENDING ? SIGMOTE_OK : status;
    }
    if (status == SIGMOTE_ERR_CLOSED && sigmote_http_reply_ends_at_close(&http->reply)) {
        http->state = FINISHED;
        return SIGMOTE_OK;
    }
    if (went_stale(http, status)) {
        disconnect(http);
        rewind_exchange(http);
        return SIGMOTE_OK;
    }
    return status;
}

static sigmote_status send_step(sigmote_http *http) {
    const sigmote_stream *stream = &http->endpoint->stream;
    sigmote_window window;
    sigmote_window_init(&window, http->buffer, http->capacity, http->sent);
    write_request(http, &window);
    TRY(window.sink.status);
    if (window.sink.size != http->request_size) {
        return SIGMOTE_ERR_ARGUMENT;
    }
    size_t sent;
    sigmote_status status =
        stream->send(stream->context, &sent, http->buffer, sigmote_window_filled(&window));
    if (status == SIGMOTE_OK) {
        http->counters.sent += sent;
        http->sent += sent;
        http->state = http->sent == http->request_size ? RECEIVING : SENDING;
        return SIGMOTE_OK;
    }
    /* A server that stops listening may have said why, as with 413 or 401. */
    if (status == SIGMOTE_ERR_CLOSED) {
        http->state = RECEIVING;
    } else if (status != SIGMOTE_PENDING) {
        return status;
    }
    return receive_step(http);
}

static sigmote_status step(sigmote_http *http) {
    switch (http->state) {
    case CONNECTING:
        return connect_step(http);
    case SENDING:
        return send_step(http);
    case RECEIVING:
        return receive_step(http);
    default:
        return SIGMOTE_ERR_ARGUMENT;
    }
}

static bool is_late(const sigmote_http *http) {
    return http->clock != NULL && http->clock->ticks_ms(http->clock->context) >= http->deadline_ms;
}

sigmote_status sigmote_http_poll(sigmote_http *http) {
    sigmote_status status;
    /* The deadline counts only when the stream stalls: a device that was busy or asleep for too
     * long still takes a reply that has come meanwhile. The reply's limits bound the loop. */
    do {
        status = step(http);
    } while (status == SIGMOTE_OK && http->state != FINISHED);
    if (status == SIGMOTE_PENDING) {
        if (!is_late(http)) {
            return SIGMOTE_PENDING;
        }
        status = SIGMOTE_ERR_TIMEOUT;
    }
    if (status != SIGMOTE_OK || http->reply.last_on_connection || http->sent < http->request_size) {
        disconnect(http);
    }
    end_exchange(http);
    return status;
}

uint32_t sigmote_http_retry_ms(const sigmote_http *http) {
    return http->reply.code >= 400 ? http->reply.retry_after_s * UINT32_C(1000) : 0;
}

sigmote_status sigmote_http_code_status(uint16_t code) {
    switch (code) {
    case 401:
    case 403:
    case 407:
        return SIGMOTE_ERR_UNAUTHORIZED;
    case 413:
        return SIGMOTE_ERR_OVERSIZED;
    case 408:
    case 429:
    case 503:
        return SIGMOTE_ERR_BUSY;
    default:
        return code >= 200 && code < 300 ? SIGMOTE_OK : SIGMOTE_ERR_HTTP;
    }
}
