#include "base/bytes.h"
#include <errno.h>
#include <limits.h>
#include <netdb.h>
#include <netinet/in.h>
#include <netinet/tcp.h>
#include <poll.h>
#include <sigmote/posix.h>
#include <stdio.h>
#include <sys/socket.h>
#include <unistd.h>

typedef union socket_address {
    struct sockaddr any;
    struct sockaddr_in v4;
    struct sockaddr_in6 v6;
} socket_address;

_Static_assert(sizeof(socket_address) == sizeof((sigmote_posix_tcp *)0)->addresses[0],
               "the public struct has room for an address");

/* Names are looked up for each connection, since a node may move. */
static sigmote_status look_up(sigmote_posix_tcp *tcp) {
    struct addrinfo hints = {.ai_socktype = SOCK_STREAM, .ai_flags = AI_NUMERICSERV};
    struct addrinfo *found;
    char service[6];
    (void)snprintf(service, sizeof service, "%u", tcp->port);
    tcp->error = tcp->address_count = tcp->tried = 0;
    tcp->lookup_error = getaddrinfo(tcp->host, service, &hints, &found);
    if (tcp->lookup_error != 0) {
        return SIGMOTE_ERR_CONNECT;
    }
    for (const struct addrinfo *at = found; at != NULL; at = at->ai_next) {
        if (at->ai_addrlen <= sizeof(socket_address) &&
            tcp->address_count < SIGMOTE_POSIX_ADDRESSES_MAX) {
            memcpy(tcp->addresses[tcp->address_count++], at->ai_addr, at->ai_addrlen);
        }
    }
    freeaddrinfo(found);
    return SIGMOTE_OK;
}

/* These two return an errno: 0 when connected, EINPROGRESS while that is open. */
static int begin_attempt(sigmote_posix_tcp *tcp) {
    socket_address to;
    tcp->address %= tcp->address_count;
    memcpy(&to, tcp->addresses[tcp->address], sizeof to);
    tcp->fd = socket(to.any.sa_family, SOCK_STREAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0);
    int on = 1;
    if (tcp->fd < 0 || setsockopt(tcp->fd, IPPROTO_TCP, TCP_NODELAY, &on, sizeof on) != 0 ||
        connect(tcp->fd, &to.any, to.any.sa_family == AF_INET ? sizeof to.v4 : sizeof to.v6) != 0) {
        return errno == EINTR ? EINPROGRESS : errno;
    }
    return 0;
}

static int check_attempt(const sigmote_posix_tcp *tcp) {
    struct pollfd ready = {.fd = tcp->fd, .events = POLLOUT};
    if (poll(&ready, 1, 0) <= 0) {
        return EINPROGRESS;
    }
    int error;
    socklen_t size = sizeof error;
    return getsockopt(tcp->fd, SOL_SOCKET, SO_ERROR, &error, &size) == 0 ? error : errno;
}

static void close_socket(sigmote_posix_tcp *tcp) {
    if (tcp->fd >= 0) {
        close(tcp->fd);
    }
    tcp->fd = -1;
    tcp->events = 0;
    tcp->connected = false;
}

static sigmote_status tcp_connect(void *context) {
    sigmote_posix_tcp *tcp = context;
    if (tcp->connected) {
        return SIGMOTE_OK;
    }
    if (tcp->fd < 0) {
        TRY(look_up(tcp));
    }
    for (; tcp->tried < tcp->address_count; tcp->tried++, tcp->address++) {
        int error = tcp->fd < 0 ? begin_attempt(tcp) : check_attempt(tcp);
        if (error == EINPROGRESS) {
            tcp->events = POLLOUT;
            return SIGMOTE_PENDING;
        }
        tcp->error = error;
        if (error == 0) {
            tcp->events = 0;
            tcp->connected = true;
            return SIGMOTE_OK;
        }
        close_socket(tcp);
    }
    return SIGMOTE_ERR_CONNECT;
}

static void tcp_close(void *context) {
    sigmote_posix_tcp *tcp = context;
    /* The caller lost patience with this address, as when IPv6 leads nowhere: start at the next. */
    if (tcp->fd >= 0 && !tcp->connected) {
        tcp->address++;
    }
    close_socket(tcp);
}

static sigmote_status outcome(sigmote_posix_tcp *tcp, size_t *moved, ssize_t result, short event) {
    *moved = result > 0 ? (size_t)result : 0;
    if (result < 0 && (errno == EAGAIN || errno == EINTR)) {
        tcp->events = (short)(tcp->events | event);
        return SIGMOTE_PENDING;
    }
    tcp->events = (short)(tcp->events & ~event);
    if (result < 0) {
        tcp->error = errno;
    }
    return result > 0 ? SIGMOTE_OK : SIGMOTE_ERR_CLOSED;
}

static sigmote_status tcp_send(void *context, size_t *sent, const uint8_t *data, size_t size) {
    sigmote_posix_tcp *tcp = context;
    sigmote_status status = outcome(tcp, sent, send(tcp->fd, data, size, MSG_NOSIGNAL), POLLOUT);
    tcp->sent += *sent;
    return status;
}

static sigmote_status tcp_receive(void *context, size_t *received, uint8_t *out, size_t capacity) {
    sigmote_posix_tcp *tcp = context;
    sigmote_status status = outcome(tcp, received, recv(tcp->fd, out, capacity, 0), POLLIN);
    tcp->received += *received;
    return status;
}

sigmote_stream sigmote_posix_tcp_stream(sigmote_posix_tcp *tcp, const sigmote_url *url) {
    *tcp = (sigmote_posix_tcp){.fd = -1, .port = url->port};
    if (url->host != NULL) {
        memcpy(tcp->host, url->host, min_size(url->host_size, SIGMOTE_HOST_MAX));
    }
    return (sigmote_stream){tcp, tcp_connect, tcp_send, tcp_receive, tcp_close};
}

sigmote_status sigmote_posix_endpoint(sigmote_posix_tcp *tcp, sigmote_endpoint *endpoint,
                                      const char *url) {
    *endpoint = (sigmote_endpoint){0};
    sigmote_url parsed;
    TRY(sigmote_url_parse(&parsed, url));
    if (parsed.secure) {
        return SIGMOTE_ERR_UNSUPPORTED;
    }
    *endpoint = (sigmote_endpoint){.stream = sigmote_posix_tcp_stream(tcp, &parsed), .url = parsed};
    return SIGMOTE_OK;
}

const char *sigmote_posix_tcp_error(const sigmote_posix_tcp *tcp) {
    if (tcp->lookup_error != 0) {
        return gai_strerror(tcp->lookup_error);
    }
    return tcp->error != 0 ? strerror(tcp->error) : "";
}

sigmote_status sigmote_posix_wait(sigmote_posix_tcp *const *streams, size_t count,
                                  uint64_t deadline_ms) {
    if (count > SIGMOTE_POSIX_WAIT_MAX) {
        return SIGMOTE_ERR_LIMIT;
    }
    struct pollfd watched[SIGMOTE_POSIX_WAIT_MAX];
    for (size_t i = 0; i < count; i++) {
        short events = streams[i]->events;
        watched[i] = (struct pollfd){.fd = events != 0 ? streams[i]->fd : -1, .events = events};
    }
    uint64_t left;
    do {
        uint64_t now = sigmote_posix_clock().ticks_ms(NULL);
        left = deadline_ms > now ? deadline_ms - now : 0;
        if (poll(watched, count, left < INT_MAX ? (int)left : INT_MAX) != 0) {
            return SIGMOTE_OK;
        }
    } while (left > 0);
    return SIGMOTE_ERR_TIMEOUT;
}
