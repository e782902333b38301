#include "sockets.h"
#include <sigmote/zephyr.h>
#include <stdio.h>

static void stream_close(void *context) {
    sigmote_zephyr_tcp *tcp = context;
    if (tcp->fd >= 0) {
        (void)zsock_close(tcp->fd);
    }
    tcp->fd = -1;
    tcp->events = 0;
}

static sigmote_status stream_connect(void *context) {
    sigmote_zephyr_tcp *tcp = context;
    if (tcp->fd < 0) {
        tcp->fd = dial(tcp->host, tcp->port, SOCK_STREAM, IPPROTO_TCP);
    }
    return tcp->fd >= 0 ? SIGMOTE_OK : SIGMOTE_ERR_CONNECT;
}

static sigmote_status moved_or_not(sigmote_zephyr_tcp *tcp, size_t *moved, ssize_t result,
                                   short event) {
    bool pending = result < 0 && (errno == EAGAIN || errno == ENOBUFS);
    *moved = result > 0 ? (size_t)result : 0;
    tcp->events = (short)(pending ? tcp->events | event : tcp->events & ~event);
    if (pending) {
        return SIGMOTE_PENDING;
    }
    return result > 0 ? SIGMOTE_OK : SIGMOTE_ERR_CLOSED;
}

static sigmote_status stream_send(void *context, size_t *sent, const uint8_t *data, size_t size) {
    sigmote_zephyr_tcp *tcp = context;
    ssize_t result = zsock_send(tcp->fd, data, size, ZSOCK_MSG_DONTWAIT);
    return moved_or_not(tcp, sent, result, ZSOCK_POLLOUT);
}

static sigmote_status stream_receive(void *context, size_t *received, uint8_t *out,
                                     size_t capacity) {
    sigmote_zephyr_tcp *tcp = context;
    ssize_t result = zsock_recv(tcp->fd, out, capacity, ZSOCK_MSG_DONTWAIT);
    return moved_or_not(tcp, received, result, ZSOCK_POLLIN);
}

void sigmote_zephyr_tcp_sleep(const sigmote_zephyr_tcp *tcp, uint64_t wake_ms) {
    sleep_on(tcp->fd, tcp->events, wake_ms);
}

sigmote_stream sigmote_zephyr_tcp_stream(sigmote_zephyr_tcp *tcp, const sigmote_url *url) {
    *tcp = (sigmote_zephyr_tcp){.fd = -1};
    (void)snprintf(tcp->port, sizeof tcp->port, "%u", (unsigned)url->port);
    if (url->host != NULL) {
        memcpy(tcp->host, url->host, min_size(url->host_size, SIGMOTE_HOST_MAX));
    }
    return (sigmote_stream){tcp, stream_connect, stream_send, stream_receive, stream_close};
}
