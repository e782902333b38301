/* TCP and UDP over lwIP 2.1 or later, through its raw API: on bare metal, or beside an RTOS with
 * LWIP_TCPIP_CORE_LOCKING. A host may be a name where LWIP_DNS is on. */
#ifndef SIGMOTE_LWIP_H
#define SIGMOTE_LWIP_H

#include <lwip/ip_addr.h>
#include <sigmote/datagram.h>
#include <sigmote/http.h>

#ifdef __cplusplus
extern "C" {
#endif

/* lwIP refers to it, so it must stay where it is. */
typedef struct sigmote_lwip_tcp {
    /* Optional; set them after the stream. lwIP calls this, under its lock, when the stream can go
     * on, so that a task may sleep until then. */
    void (*on_ready)(void *context);
    void *context;
    /* Private */
    bool blocked;
    struct tcp_pcb *pcb;
    struct pbuf *inbox;
    ip_addr_t address;
    uint16_t port;
    uint8_t state;
    char host[SIGMOTE_HOST_MAX + 1];
} sigmote_lwip_tcp;

/* A stream to the URL's host and port, not yet connected. */
sigmote_stream sigmote_lwip_tcp_stream(sigmote_lwip_tcp *tcp, const sigmote_url *url);

/* Parses `url`, which must outlive the endpoint. SIGMOTE_ERR_UNSUPPORTED for https: there, use
 * sigmote_lwip_tcp_stream and sigmote_tls_wrap. */
sigmote_status sigmote_lwip_endpoint(sigmote_lwip_tcp *tcp, sigmote_endpoint *endpoint,
                                     const char *url);

/* It refers to itself, so it must stay where it is. */
typedef struct sigmote_lwip_udp {
    sigmote_datagram datagram; /* For `sigmote_coap_init`. */
    /* Private */
    struct udp_pcb *pcb;
    struct pbuf *inbox;
} sigmote_lwip_udp;

/* Needs LWIP_UDP. `buffer` bounds a datagram, and must outlive `udp`. SIGMOTE_ERR_CONNECT if lwIP
 * has no socket to spare. */
sigmote_status sigmote_lwip_udp_open(sigmote_lwip_udp *udp, uint8_t *buffer, size_t size,
                                     const ip_addr_t *address, uint16_t port);

/* Safe after a failed open, and twice. */
void sigmote_lwip_udp_close(sigmote_lwip_udp *udp);

#ifdef __cplusplus
}
#endif
#endif
