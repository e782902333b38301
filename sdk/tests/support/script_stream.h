/* A stream that plays a server's part from a script, a few bytes at a time. */
#ifndef SIGMOTE_TESTS_SCRIPT_STREAM_H
#define SIGMOTE_TESTS_SCRIPT_STREAM_H

#include "base/bytes.h"
#include <sigmote/http.h>

typedef struct script {
    const char *reply; /* Held back until the request is whole, or `send_room` is used up. */
    size_t reply_size;
    size_t step;      /* The most bytes that one call moves; 0 is no limit. */
    size_t send_room; /* If not 0, sending stalls after this many bytes. */
    bool stalls;      /* Every other call answers SIGMOTE_PENDING. */
    bool hangs_up;    /* Once the reply is used up. */
    bool repeats;     /* Each request gets the reply. */
    bool open, stalled;
    char request[4096]; /* The start of what was sent on this connection since `script_reply`. */
    size_t request_size, replied;
    sigmote_endpoint endpoint;
    sigmote_http http;
    uint8_t buffer[256];
} script;

static inline bool script_stalls(script *server) {
    server->stalled = server->stalls && !server->stalled;
    return server->stalled;
}

static inline sigmote_status script_connect(void *context) {
    script *server = context;
    server->open = !script_stalls(server);
    server->request_size = 0;
    return server->open ? SIGMOTE_OK : SIGMOTE_PENDING;
}

static inline sigmote_status script_send(void *context, size_t *sent, const uint8_t *data,
                                         size_t size) {
    script *server = context;
    *sent = server->step > 0 ? min_size(size, server->step) : size;
    if (script_stalls(server) || (server->send_room && server->request_size >= server->send_room)) {
        return SIGMOTE_PENDING;
    }
    if (server->repeats && server->http.sent == 0) {
        server->replied = 0;
    }
    if (server->request_size + *sent < sizeof server->request) {
        memcpy(server->request + server->request_size, data, *sent);
        server->request[server->request_size + *sent] = '\0';
    }
    server->request_size += *sent;
    return SIGMOTE_OK;
}

static inline sigmote_status script_receive(void *context, size_t *received, uint8_t *out,
                                            size_t capacity) {
    script *server = context;
    bool listening = server->http.sent < server->http.request_size && server->send_room == 0;
    if (server->request_size == 0 || listening || script_stalls(server)) {
        return SIGMOTE_PENDING;
    }
    *received = min_size(server->step > 0 ? min_size(capacity, server->step) : capacity,
                         server->reply_size - server->replied);
    if (*received == 0) {
        return server->hangs_up ? SIGMOTE_ERR_CLOSED : SIGMOTE_PENDING;
    }
    memcpy(out, server->reply + server->replied, *received);
    server->replied += *received;
    return SIGMOTE_OK;
}

static inline void script_close(void *context) {
    ((script *)context)->open = false;
}

static inline void script_reply(script *server, const char *reply) {
    server->reply = reply;
    server->reply_size = strlen(reply);
    server->replied = server->request_size = 0;
}

/* Also sets up `server->http`, a client of it. */
static inline sigmote_status script_init(script *server, const char *url) {
    *server = (script){
        .endpoint.stream = {server, script_connect, script_send, script_receive, script_close}};
    sigmote_http_init(&server->http, server->buffer, sizeof server->buffer, &server->endpoint);
    return sigmote_url_parse(&server->endpoint.url, url);
}

#endif
