#include "base/bytes.h"
#include "core_lock.h"
#include <lwip/dns.h>
#include <lwip/tcp.h>
#include <sigmote/lwip.h>

enum { IDLE, RESOLVING, RESOLVED, CONNECTING, OPEN, UNREACHABLE, ENDED };

static void tell(const sigmote_lwip_tcp *tcp) {
    if (tcp->on_ready != NULL) {
        tcp->on_ready(tcp->context);
    }
}

/* Memory may come free without an acknowledgement, so lwIP's timer calls this too. */
static err_t on_room(void *context, struct tcp_pcb *pcb) {
    (void)pcb;
    const sigmote_lwip_tcp *tcp = context;
    if (tcp->blocked) {
        tell(tcp);
    }
    return ERR_OK;
}

static err_t on_sent(void *context, struct tcp_pcb *pcb, u16_t size) {
    (void)size;
    return on_room(context, pcb);
}

static err_t on_connected(void *context, struct tcp_pcb *pcb, err_t error) {
    (void)pcb, (void)error;
    sigmote_lwip_tcp *tcp = context;
    tcp->state = OPEN;
    tell(tcp);
    return ERR_OK;
}

static err_t on_data(void *context, struct tcp_pcb *pcb, struct pbuf *data, err_t error) {
    (void)pcb, (void)error;
    sigmote_lwip_tcp *tcp = context;
    if (data == NULL) {
        tcp->state = ENDED;
    } else if (tcp->inbox == NULL) {
        tcp->inbox = data;
    } else if (data->tot_len <= UINT16_MAX - tcp->inbox->tot_len) {
        pbuf_cat(tcp->inbox, data);
    } else {
        return ERR_MEM; /* lwIP offers it again. */
    }
    tell(tcp);
    return ERR_OK;
}

/* lwIP has already freed the connection. */
static void on_error(void *context, err_t error) {
    (void)error;
    sigmote_lwip_tcp *tcp = context;
    tcp->pcb = NULL;
    tcp->state = tcp->state == CONNECTING ? UNREACHABLE : ENDED;
    tell(tcp);
}

#if LWIP_DNS
static void on_resolved(const char *name, const ip_addr_t *address, void *context) {
    (void)name;
    sigmote_lwip_tcp *tcp = context;
    if (tcp->state != RESOLVING) {
        return; /* A look-up cannot be cancelled, and this one outlasted its attempt. */
    }
    tcp->state = address != NULL ? RESOLVED : UNREACHABLE;
    if (address != NULL) {
        tcp->address = *address;
    }
    tell(tcp);
}
#endif

static uint8_t resolve(sigmote_lwip_tcp *tcp) {
#if LWIP_DNS
    err_t error = dns_gethostbyname(tcp->host, &tcp->address, on_resolved, tcp);
    return error == ERR_OK ? RESOLVED : error == ERR_INPROGRESS ? RESOLVING : UNREACHABLE;
#else
    return ipaddr_aton(tcp->host, &tcp->address) ? RESOLVED : UNREACHABLE;
#endif
}

static uint8_t dial(sigmote_lwip_tcp *tcp) {
    tcp->pcb = tcp_new_ip_type(IP_GET_TYPE(&tcp->address));
    if (tcp->pcb == NULL) {
        return UNREACHABLE;
    }
    tcp_arg(tcp->pcb, tcp);
    tcp_recv(tcp->pcb, on_data);
    tcp_err(tcp->pcb, on_error);
    tcp_sent(tcp->pcb, on_sent);
    tcp_poll(tcp->pcb, on_room, 1);
    tcp_nagle_disable(tcp->pcb);
    err_t error = tcp_connect(tcp->pcb, &tcp->address, tcp->port, on_connected);
    return error == ERR_OK ? CONNECTING : UNREACHABLE;
}

static sigmote_status stream_connect(void *context) {
    sigmote_lwip_tcp *tcp = context;
    LOCK();
    if (tcp->state == IDLE) {
        tcp->state = resolve(tcp);
    }
    if (tcp->state == RESOLVED) {
        tcp->state = dial(tcp);
    }
    uint8_t state = tcp->state;
    UNLOCK();
    if (state == UNREACHABLE) {
        return SIGMOTE_ERR_CONNECT;
    }
    return state < OPEN ? SIGMOTE_PENDING : SIGMOTE_OK;
}

static sigmote_status enqueue(sigmote_lwip_tcp *tcp, size_t *sent, const uint8_t *data,
                              size_t size) {
    if (tcp->state != OPEN) {
        return SIGMOTE_ERR_CLOSED;
    }
    /* A segment at a time, since lwIP refuses a write that its pools cannot hold whole. */
    u16_t part = (u16_t)min_size(size, min_size(tcp_sndbuf(tcp->pcb), tcp_mss(tcp->pcb)));
    err_t error = part > 0 ? tcp_write(tcp->pcb, data, part, TCP_WRITE_FLAG_COPY) : ERR_MEM;
    (void)tcp_output(tcp->pcb);
    tcp->blocked = error == ERR_MEM;
    if (error != ERR_OK) {
        return error == ERR_MEM ? SIGMOTE_PENDING : SIGMOTE_ERR_CLOSED;
    }
    *sent = part;
    return SIGMOTE_OK;
}

static sigmote_status stream_send(void *context, size_t *sent, const uint8_t *data, size_t size) {
    *sent = 0;
    LOCK();
    sigmote_status status = enqueue(context, sent, data, size);
    UNLOCK();
    return status;
}

static sigmote_status dequeue(sigmote_lwip_tcp *tcp, size_t *received, uint8_t *out,
                              size_t capacity) {
    if (tcp->inbox == NULL) {
        return tcp->state == OPEN ? SIGMOTE_PENDING : SIGMOTE_ERR_CLOSED;
    }
    u16_t part = pbuf_copy_partial(tcp->inbox, out, (u16_t)min_size(capacity, UINT16_MAX), 0);
    tcp->inbox = pbuf_free_header(tcp->inbox, part);
    if (tcp->pcb != NULL) {
        tcp_recved(tcp->pcb, part);
    }
    if (tcp->inbox != NULL || tcp->state != OPEN) {
        tell(tcp);
    }
    *received = part;
    return SIGMOTE_OK;
}

static sigmote_status stream_receive(void *context, size_t *received, uint8_t *out,
                                     size_t capacity) {
    *received = 0;
    LOCK();
    sigmote_status status = dequeue(context, received, out, capacity);
    UNLOCK();
    return status;
}

static void stream_close(void *context) {
    sigmote_lwip_tcp *tcp = context;
    LOCK();
    if (tcp->pcb != NULL) {
        tcp_recv(tcp->pcb, NULL);
        tcp_err(tcp->pcb, NULL);
        tcp_sent(tcp->pcb, NULL);
        tcp_poll(tcp->pcb, NULL, 0);
        if (tcp_close(tcp->pcb) != ERR_OK) {
            tcp_abort(tcp->pcb);
        }
    }
    if (tcp->inbox != NULL) {
        pbuf_free(tcp->inbox);
    }
    tcp->pcb = NULL;
    tcp->inbox = NULL;
    tcp->state = IDLE;
    tcp->blocked = false;
    UNLOCK();
}

sigmote_stream sigmote_lwip_tcp_stream(sigmote_lwip_tcp *tcp, const sigmote_url *url) {
    *tcp = (sigmote_lwip_tcp){.port = url->port};
    if (url->host != NULL) {
        memcpy(tcp->host, url->host, min_size(url->host_size, SIGMOTE_HOST_MAX));
    }
    return (sigmote_stream){tcp, stream_connect, stream_send, stream_receive, stream_close};
}

sigmote_status sigmote_lwip_endpoint(sigmote_lwip_tcp *tcp, sigmote_endpoint *endpoint,
                                     const char *url) {
    *endpoint = (sigmote_endpoint){0};
    TRY(sigmote_url_parse(&endpoint->url, url));
    if (endpoint->url.secure) {
        return SIGMOTE_ERR_UNSUPPORTED;
    }
    endpoint->stream = sigmote_lwip_tcp_stream(tcp, &endpoint->url);
    return SIGMOTE_OK;
}
