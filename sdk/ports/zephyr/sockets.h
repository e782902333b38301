/* What TCP and UDP share. */
#ifndef SIGMOTE_ZEPHYR_SOCKETS_H
#define SIGMOTE_ZEPHYR_SOCKETS_H

#include "base/bytes.h"
#include <errno.h>
#include <zephyr/kernel.h>
#include <zephyr/net/socket.h>

/* A connected socket, or -1. */
static inline int dial(const char *host, const char *port, int type, int protocol) {
    struct zsock_addrinfo hints = {.ai_socktype = type}, *found;
    if (zsock_getaddrinfo(host, port, &hints, &found) != 0) {
        return -1;
    }
    int fd = -1;
    for (const struct zsock_addrinfo *at = found; at != NULL && fd < 0; at = at->ai_next) {
        fd = zsock_socket(at->ai_family, type, protocol);
        if (fd >= 0 && zsock_connect(fd, at->ai_addr, at->ai_addrlen) != 0) {
            (void)zsock_close(fd);
            fd = -1;
        }
    }
    zsock_freeaddrinfo(found);
    return fd;
}

static inline void sleep_on(int fd, short events, uint64_t wake_ms) {
    uint64_t now_ms = (uint64_t)k_uptime_get();
    int32_t ms = (int32_t)min_u64(max_u64(wake_ms, now_ms) - now_ms, INT32_MAX);
    struct zsock_pollfd watched = {.fd = fd, .events = events};
    if (fd < 0 || events == 0 || zsock_poll(&watched, 1, ms) < 0) {
        (void)k_msleep(ms);
    }
}

#endif
