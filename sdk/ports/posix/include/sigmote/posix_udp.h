/* UDP on Linux and its kin, to carry frames. */
#ifndef SIGMOTE_POSIX_UDP_H
#define SIGMOTE_POSIX_UDP_H

#include <sigmote/datagram.h>

#ifdef __cplusplus
extern "C" {
#endif

/* It refers to itself, so it must stay where it is. */
typedef struct sigmote_posix_udp {
    sigmote_datagram datagram; /* For `sigmote_coap_init`. */
    uint64_t sent, received;   /* Bytes, without the headers of UDP and IP. */
    uint32_t datagrams;        /* Both ways. */
    int fd;
    /* Private */
    uint8_t buffer[1033];
} sigmote_posix_udp;

/* Looking a name up may block, and prefers IPv4. SIGMOTE_ERR_CONNECT if the host has no address. */
SIGMOTE_MUST_USE
sigmote_status sigmote_posix_udp_open(sigmote_posix_udp *udp, const char *host, uint16_t port);

/* Sleeps until a datagram comes, or until `deadline_ms` in sigmote_posix_clock's ticks. */
void sigmote_posix_udp_wait(const sigmote_posix_udp *udp, uint64_t deadline_ms);

/* Safe after a failed open, and twice. */
void sigmote_posix_udp_close(sigmote_posix_udp *udp);

#ifdef __cplusplus
}
#endif
#endif
