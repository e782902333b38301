#include "base/bytes.h"
#include "core_lock.h"
#include <lwip/udp.h>
#include <sigmote/lwip.h>

#if LWIP_UDP
static void keep(sigmote_lwip_udp *udp, struct pbuf *data) {
    if (udp->inbox != NULL) {
        pbuf_free(udp->inbox);
    }
    udp->inbox = data;
}

/* The newest acknowledgement says all that an older one does. */
static void on_data(void *context, struct udp_pcb *pcb, struct pbuf *data, const ip_addr_t *from,
                    u16_t port) {
    (void)pcb, (void)from, (void)port;
    keep(context, data);
}

static sigmote_status datagram_send(void *context, const uint8_t *frame, size_t size) {
    const sigmote_lwip_udp *udp = context;
    if (udp->pcb == NULL) {
        return SIGMOTE_ERR_CLOSED;
    }
    LOCK();
    struct pbuf *data = pbuf_alloc(PBUF_TRANSPORT, (u16_t)size, PBUF_RAM);
    err_t error = ERR_MEM;
    if (data != NULL) {
        (void)pbuf_take(data, frame, (u16_t)size);
        error = udp_send(udp->pcb, data);
        pbuf_free(data);
    }
    UNLOCK();
    return error == ERR_OK ? SIGMOTE_OK : error == ERR_MEM ? SIGMOTE_PENDING : SIGMOTE_ERR_CONNECT;
}

static sigmote_status datagram_receive(void *context, size_t *received, uint8_t *out,
                                       size_t capacity) {
    sigmote_lwip_udp *udp = context;
    LOCK();
    bool fits = udp->inbox != NULL && udp->inbox->tot_len <= capacity;
    *received = fits ? pbuf_copy_partial(udp->inbox, out, udp->inbox->tot_len, 0) : 0;
    keep(udp, NULL);
    UNLOCK();
    return fits ? SIGMOTE_OK : SIGMOTE_PENDING;
}

sigmote_status sigmote_lwip_udp_open(sigmote_lwip_udp *udp, uint8_t *buffer, size_t size,
                                     const ip_addr_t *address, uint16_t port) {
    *udp = (sigmote_lwip_udp){
        .datagram = {
            .context = udp, .send = datagram_send, .receive = datagram_receive, .size = size}};
    udp->datagram.buffer = buffer;
    LOCK();
    udp->pcb = udp_new_ip_type(IP_GET_TYPE(address));
    bool connected = udp->pcb != NULL && udp_connect(udp->pcb, address, port) == ERR_OK;
    if (connected) {
        udp_recv(udp->pcb, on_data, udp);
    }
    UNLOCK();
    if (!connected) {
        sigmote_lwip_udp_close(udp);
    }
    return connected ? SIGMOTE_OK : SIGMOTE_ERR_CONNECT;
}

void sigmote_lwip_udp_close(sigmote_lwip_udp *udp) {
    LOCK();
    if (udp->pcb != NULL) {
        udp_remove(udp->pcb);
    }
    udp->pcb = NULL;
    keep(udp, NULL);
    UNLOCK();
}
#endif
