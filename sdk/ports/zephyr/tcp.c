#include "base/bytes.h"
#include <errno.h>
#include <sigmote/zephyr.h>
#include <stdio.h>
#include <zephyr/net/socket.h>

static void stream_close(void *context) {
    sigmote_zephyr_tcp *tcp = context;
    if (tcp->fd >= 0) {
        (void)zsock_close(tcp->fd);
    }
    tcp->fd = -1;
}

static sigmote_status stream_connect(void *context) {
    sigmote_zephyr_tcp *tcp = context;
    if (tcp->fd >= 0) {
        return SIGMOTE_OK;
    }
    struct zsock_addrinfo hints = {.ai_socktype = SOCK_STREAM}, *found;
    if (zsock_getaddrinfo(tcp->host, tcp->port, &hints, &found) != 0) {
        return SIGMOTE_ERR_CONNECT;
    }
    for (const struct zsock_addrinfo *at = found; at != NULL && tcp->fd < 0; at = at->ai_next) {
        tcp->fd = zsock_socket(at->ai_family, SOCK_STREAM, IPPROTO_TCP);
        if (tcp->fd >= 0 && zsock_connect(tcp->fd, at->ai_addr, at->ai_addrlen) != 0) {
            stream_close(tcp);
        }
    }
    zsock_freeaddrinfo(found);
    return tcp->fd >= 0 ? SIGMOTE_OK : SIGMOTE_ERR_CONNECT;
}

static sigmote_status moved_or_not(size_t *moved, ssize_t result) {
    *moved = result > 0 ? (size_t)result : 0;
    if (result < 0 && (errno == EAGAIN || errno == ENOBUFS)) {
        return SIGMOTE_PENDING;
    }
    return result > 0 ? SIGMOTE_OK : SIGMOTE_ERR_CLOSED;
}

static sigmote_status stream_send(void *context, size_t *sent, const uint8_t *data, size_t size) {
    const sigmote_zephyr_tcp *tcp = context;
    return moved_or_not(sent, zsock_send(tcp->fd, data, size, ZSOCK_MSG_DONTWAIT));
}

static sigmote_status stream_receive(void *context, size_t *received, uint8_t *out,
                                     size_t capacity) {
    const sigmote_zephyr_tcp *tcp = context;
    return moved_or_not(received, zsock_recv(tcp->fd, out, capacity, ZSOCK_MSG_DONTWAIT));
}

sigmote_stream sigmote_zephyr_tcp_stream(sigmote_zephyr_tcp *tcp, const sigmote_url *url) {
    *tcp = (sigmote_zephyr_tcp){.fd = -1};
    (void)snprintf(tcp->port, sizeof tcp->port, "%u", (unsigned)url->port);
    if (url->host != NULL) {
        memcpy(tcp->host, url->host, min_size(url->host_size, SIGMOTE_HOST_MAX));
    }
    return (sigmote_stream){tcp, stream_connect, stream_send, stream_receive, stream_close};
}
