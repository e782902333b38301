#include "base/bytes.h"
#include <errno.h>
#include <limits.h>
#include <netdb.h>
#include <poll.h>
#include <sigmote/posix.h>
#include <sigmote/posix_udp.h>
#include <stdio.h>
#include <sys/socket.h>
#include <unistd.h>

static sigmote_status count(sigmote_posix_udp *udp, uint64_t *bytes, ssize_t result) {
    if (result < 0) {
        return errno == EAGAIN || errno == EINTR ? SIGMOTE_PENDING : SIGMOTE_ERR_CONNECT;
    }
    *bytes += (size_t)result;
    udp->datagrams++;
    return SIGMOTE_OK;
}

static sigmote_status udp_send(void *context, const uint8_t *frame, size_t size) {
    sigmote_posix_udp *udp = context;
    return count(udp, &udp->sent, send(udp->fd, frame, size, 0));
}

static sigmote_status udp_receive(void *context, size_t *received, uint8_t *out, size_t capacity) {
    sigmote_posix_udp *udp = context;
    ssize_t size = recv(udp->fd, out, capacity, MSG_TRUNC);
    *received = size > 0 && (size_t)size <= capacity ? (size_t)size : 0;
    return count(udp, &udp->received, size);
}

sigmote_status sigmote_posix_udp_open(sigmote_posix_udp *udp, const char *host, uint16_t port) {
    *udp = (sigmote_posix_udp){.fd = -1};
    struct addrinfo hints = {.ai_socktype = SOCK_DGRAM, .ai_flags = AI_NUMERICSERV};
    struct addrinfo *found;
    char service[6];
    (void)snprintf(service, sizeof service, "%u", port);
    if (getaddrinfo(host, service, &hints, &found) != 0 || found == NULL) {
        return SIGMOTE_ERR_CONNECT;
    }
    /* UDP cannot tell which address has the relay, which by default listens on IPv4. */
    const struct addrinfo *chosen = found;
    for (const struct addrinfo *at = found; at != NULL; at = at->ai_next) {
        chosen = chosen->ai_family != AF_INET && at->ai_family == AF_INET ? at : chosen;
    }
    udp->fd = socket(chosen->ai_family, SOCK_DGRAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0);
    bool connected = udp->fd >= 0 && connect(udp->fd, chosen->ai_addr, chosen->ai_addrlen) == 0;
    freeaddrinfo(found);
    if (!connected) {
        sigmote_posix_udp_close(udp);
        return SIGMOTE_ERR_CONNECT;
    }
    udp->datagram = (sigmote_datagram){.context = udp,
                                       .send = udp_send,
                                       .receive = udp_receive,
                                       .buffer = udp->buffer,
                                       .size = sizeof udp->buffer};
    return SIGMOTE_OK;
}

void sigmote_posix_udp_wait(const sigmote_posix_udp *udp, uint64_t deadline_ms) {
    uint64_t now = sigmote_posix_clock().ticks_ms(NULL);
    int left = (int)min_u64(max_u64(deadline_ms, now) - now, INT_MAX);
    (void)poll(&(struct pollfd){.fd = udp->fd, .events = POLLIN}, 1, left);
}

void sigmote_posix_udp_close(sigmote_posix_udp *udp) {
    if (udp->fd >= 0) {
        close(udp->fd);
    }
    udp->fd = -1;
}
