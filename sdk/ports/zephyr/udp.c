#include "sockets.h"
#include <sigmote/zephyr.h>
#include <stdio.h>

/* A frame that the network refuses counts as lost on the way. */
static sigmote_status send_frame(void *context, const uint8_t *frame, size_t size) {
    const sigmote_zephyr_udp *udp = context;
    bool full = zsock_send(udp->fd, frame, size, ZSOCK_MSG_DONTWAIT) < 0 &&
                (errno == EAGAIN || errno == ENOBUFS || errno == ENOMEM);
    return full ? SIGMOTE_PENDING : SIGMOTE_OK;
}

static sigmote_status receive_frame(void *context, size_t *received, uint8_t *out,
                                    size_t capacity) {
    const sigmote_zephyr_udp *udp = context;
    ssize_t size = zsock_recv(udp->fd, out, capacity, ZSOCK_MSG_DONTWAIT | ZSOCK_MSG_TRUNC);
    *received = size > 0 && (size_t)size <= capacity ? (size_t)size : 0;
    return *received > 0 ? SIGMOTE_OK : SIGMOTE_PENDING;
}

sigmote_status sigmote_zephyr_udp_open(sigmote_zephyr_udp *udp, uint8_t *buffer, size_t size,
                                       const char *host, uint16_t port) {
    char digits[6];
    (void)snprintf(digits, sizeof digits, "%u", (unsigned)port);
    *udp = (sigmote_zephyr_udp){.fd = dial(host, digits, SOCK_DGRAM, IPPROTO_UDP)};
    if (udp->fd < 0) {
        return SIGMOTE_ERR_CONNECT;
    }
    udp->datagram = (sigmote_datagram){.context = udp,
                                       .send = send_frame,
                                       .receive = receive_frame,
                                       .buffer = buffer,
                                       .size = size};
    return SIGMOTE_OK;
}

void sigmote_zephyr_udp_sleep(const sigmote_zephyr_udp *udp, uint64_t wake_ms) {
    sleep_on(udp->fd, ZSOCK_POLLIN, wake_ms);
}

void sigmote_zephyr_udp_close(sigmote_zephyr_udp *udp) {
    if (udp->fd >= 0) {
        (void)zsock_close(udp->fd);
    }
    udp->fd = -1;
}
