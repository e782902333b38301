/* The port for Zephyr 4.2 or later. */
#ifndef SIGMOTE_ZEPHYR_H
#define SIGMOTE_ZEPHYR_H

#include <sigmote/datagram.h>
#include <sigmote/http.h>
#include <sigmote/port.h>

#ifdef __cplusplus
extern "C" {
#endif

sigmote_clock sigmote_zephyr_clock(void);

/* Needs a board with an entropy driver. */
sigmote_entropy sigmote_zephyr_entropy(void);

/* The flash area of that id. Its pages must be of one size, however small, and may erase to 0xff
 * or to zero. */
sigmote_status sigmote_zephyr_flash_open(sigmote_flash *flash, uint8_t area_id);

/* Private */
typedef struct sigmote_zephyr_tcp {
    int fd;
    short events;
    char port[6];
    char host[SIGMOTE_HOST_MAX + 1];
} sigmote_zephyr_tcp;

/* A stream to the URL's host and port. Unlike other ports, it blocks its thread while it looks up a
 * name and connects, for as long as Zephyr's time-outs allow. */
sigmote_stream sigmote_zephyr_tcp_stream(sigmote_zephyr_tcp *tcp, const sigmote_url *url);

/* Sleeps until `wake_ms` of the clock's ticks, or until the stream can go on. */
void sigmote_zephyr_tcp_sleep(const sigmote_zephyr_tcp *tcp, uint64_t wake_ms);

/* It refers to itself, so it must stay where it is. */
typedef struct sigmote_zephyr_udp {
    sigmote_datagram datagram; /* For `sigmote_coap_init`. */
    /* Private */
    int fd;
} sigmote_zephyr_udp;

/* It blocks while it looks up `host`. `buffer` bounds a datagram, and must outlive `udp`. */
sigmote_status sigmote_zephyr_udp_open(sigmote_zephyr_udp *udp, uint8_t *buffer, size_t size,
                                       const char *host, uint16_t port);

/* Sleeps until `wake_ms` of the clock's ticks, or until a datagram has come. */
void sigmote_zephyr_udp_sleep(const sigmote_zephyr_udp *udp, uint64_t wake_ms);

/* Safe after a failed open, and twice. */
void sigmote_zephyr_udp_close(sigmote_zephyr_udp *udp);

#ifdef __cplusplus
}
#endif
#endif
