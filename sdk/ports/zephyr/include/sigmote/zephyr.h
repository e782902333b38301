/* The port for Zephyr 4.2 or later. */
#ifndef SIGMOTE_ZEPHYR_H
#define SIGMOTE_ZEPHYR_H

#include <sigmote/http.h>
#include <sigmote/port.h>

#ifdef __cplusplus
extern "C" {
#endif

sigmote_clock sigmote_zephyr_clock(void);

/* Needs a board with an entropy driver. */
sigmote_entropy sigmote_zephyr_entropy(void);

/* The flash area of that id. Its pages must be of one size. SIGMOTE_ERR_UNSUPPORTED if it does not
 * erase to 0xff. */
sigmote_status sigmote_zephyr_flash_open(sigmote_flash *flash, uint8_t area_id);

/* Private */
typedef struct sigmote_zephyr_tcp {
    int fd;
    char port[6];
    char host[SIGMOTE_HOST_MAX + 1];
} sigmote_zephyr_tcp;

/* A stream to the URL's host and port. Unlike other ports, it blocks its thread while it looks up a
 * name and connects, for as long as Zephyr's time-outs allow. */
sigmote_stream sigmote_zephyr_tcp_stream(sigmote_zephyr_tcp *tcp, const sigmote_url *url);

#ifdef __cplusplus
}
#endif
#endif
