/* An HTTP/1.1 client that never blocks and holds neither a request nor a reply in memory. */
#ifndef SIGMOTE_HTTP_H
#define SIGMOTE_HTTP_H

#include <sigmote/port.h>
#include <sigmote/url.h>
#include <sigmote/window.h>

#ifdef __cplusplus
extern "C" {
#endif

/* The most that may stand between two bytes of a body: all headers, or a chunk's, or trailers. */
#define SIGMOTE_HTTP_HEADERS_MAX 32768
#define SIGMOTE_HTTP_REPLY_LIMIT 67108864

/* One server. `stream` reaches the URL's host and port, through TLS if the URL is secure. */
typedef struct sigmote_endpoint {
    sigmote_stream stream;
    sigmote_url url;
    const char *authorization; /* The header's value, such as "Bearer abc", or NULL. */
} sigmote_endpoint;

/* SIGMOTE_ERR_ARGUMENT if there are none, SIGMOTE_ERR_ENDPOINT if one lacks its stream or URL. */
sigmote_status sigmote_endpoints_check(const sigmote_endpoint *endpoints, size_t count);

typedef struct sigmote_http_request {
    const char *path;         /* Added to the URL's own, as in "/batches?wait"; or NULL. */
    const char *content_type; /* Or NULL. */
    void *context;
    /* NULL makes the request a GET. It runs many times, and must write the same bytes each time. */
    void (*write_body)(void *context, sigmote_window *out);
    /* Takes each piece of the reply's body, whatever the reply's code; or NULL. Any status but
     * SIGMOTE_OK ends the exchange. */
    sigmote_status (*read_body)(void *context, const uint8_t *data, size_t size);
    uint32_t reply_limit; /* The longest body; 0 stands for SIGMOTE_HTTP_REPLY_LIMIT. */
} sigmote_http_request;

/* What has crossed the stream, headers included. */
typedef struct sigmote_http_counters {
    uint64_t sent;
    uint64_t received;
    uint32_t round_trips;
    uint32_t connections;
} sigmote_http_counters;

typedef struct sigmote_http_reply {
    uint16_t code;          /* 0 until the status line has come */
    uint16_t retry_after_s; /* From Retry-After, in seconds or as a time after Date; or 0. */
    /* Private */
    uint32_t remaining, body_size, date, retry_at;
    uint16_t overhead;
    uint8_t state, line_size;
    bool started, has_length, chunked, last_on_connection;
    char line[48];
} sigmote_http_reply;

typedef struct sigmote_http {
    sigmote_http_counters counters;
    uint64_t deadline_ms; /* When the exchange times out, in the clock's ticks; or UINT64_MAX. */
    sigmote_http_reply reply;
    const sigmote_endpoint *endpoint;
    /* Private */
    sigmote_http_request request;
    const sigmote_clock *clock;
    uint8_t *buffer;
    size_t capacity, body_size, request_size, sent;
    uint32_t timeout_ms;
    uint8_t state;
    uint8_t batch_limit; /* The most JSON-RPC calls that the server takes at once; 0 if unknown. */
    bool batch_failed;   /* The last batch failed for a cause that may have been its size. */
    bool batch_served;   /* Each call of the last batch got an answer, good or bad. */
    bool connected, reused;
} sigmote_http;

/* Any buffer works; one that holds a whole request, 512 bytes as a rule, sends it as one packet.
 * Nothing stays in it between calls. `endpoint` is kept by reference. */
void sigmote_http_init(sigmote_http *http, uint8_t *buffer, size_t capacity,
                       const sigmote_endpoint *endpoint);

/* Bounds each whole exchange, connecting included. Without it, give up with sigmote_http_close. */
void sigmote_http_set_timeout(sigmote_http *http, const sigmote_clock *clock, uint32_t timeout_ms);

/* Closes, and turns to another server. The counters run on. */
void sigmote_http_set_endpoint(sigmote_http *http, const sigmote_endpoint *endpoint);

/* Begins an exchange, and abandons any that is under way. `request` is copied, its strings are not.
 * SIGMOTE_ERR_ARGUMENT if a header or the path holds a character that could break its line;
 * SIGMOTE_ERR_ENDPOINT if the endpoint was never set up. */
sigmote_status sigmote_http_start(sigmote_http *http, const sigmote_http_request *request);

/* SIGMOTE_PENDING until the stream is ready again; SIGMOTE_OK once a whole reply has come, with any
 * `reply.code`. A failure closes the connection. When a kept connection turns out to be dead, the
 * request goes again on a new one, so a server may see it twice. */
sigmote_status sigmote_http_poll(sigmote_http *http);

/* How long a refusal just asked to be left alone, or 0: what a link's `retry_ms` should be. */
uint32_t sigmote_http_retry_ms(const sigmote_http *http);

/* Abandons any exchange and closes the connection. The next exchange opens a new one. */
void sigmote_http_close(sigmote_http *http);

/* What a reply's code means: SIGMOTE_OK for 2xx, else SIGMOTE_ERR_UNAUTHORIZED, _OVERSIZED, _BUSY
 * or _HTTP. Redirects are errors, since following one would hand the authorization to others. */
sigmote_status sigmote_http_code_status(uint16_t code);

#ifdef __cplusplus
}
#endif
#endif
