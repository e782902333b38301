/* The lwIP port against lwIP's own sockets, on an interface that never leaves this process. */
#include "support/check.h"
#include <lwip/sockets.h>
#include <lwip/tcpip.h>
#include <sigmote/lwip.h>

#define AWAIT(status, call)                          \
    while (((status) = (call)) == SIGMOTE_PENDING) { \
        sys_msleep(1);                               \
    }

static sigmote_lwip_tcp tcp;
static sigmote_endpoint node;
static sigmote_stream *const stream = &node.stream;
static int listener;

static err_t set_up(struct netif *netif) {
    netif->mtu = 1500;
    netif->flags = NETIF_FLAG_LINK_UP | NETIF_FLAG_UP;
    return ERR_OK;
}

static void start_network(void) {
    static struct netif interface;
    ip4_addr_t address, mask;
    IP4_ADDR(&address, 192, 0, 2, 1);
    IP4_ADDR(&mask, 255, 255, 255, 0);
    tcpip_init(NULL, NULL);
    LOCK_TCPIP_CORE();
    CHECK(netif_add(&interface, &address, &mask, NULL, NULL, set_up, tcpip_input) != NULL);
    UNLOCK_TCPIP_CORE();

    struct sockaddr_in any = {.sin_family = AF_INET, .sin_port = lwip_htons(80)};
    listener = lwip_socket(AF_INET, SOCK_STREAM, 0);
    CHECK(lwip_bind(listener, (struct sockaddr *)&any, sizeof any) == 0);
    CHECK(lwip_listen(listener, 1) == 0);
}

static int open_connection(void) {
    sigmote_status status;
    AWAIT(status, stream->connect(&tcp));
    CHECK_OK(status);
    return lwip_accept(listener, NULL, NULL);
}

static void bytes_go_both_ways_and_outlast_the_peer(void) {
    uint8_t data[1500], seen[sizeof data];
    uint64_t seed = 1;
    random_fill(&seed, data, sizeof data);
    sigmote_status status;
    size_t moved;
    int peer = open_connection();
    CHECK_STATUS(stream->receive(&tcp, &moved, seen, sizeof seen), SIGMOTE_PENDING);
    for (size_t at = 0; at < sizeof data; at += moved) {
        AWAIT(status, stream->send(&tcp, &moved, data + at, sizeof data - at));
        CHECK_OK(status);
    }
    for (size_t at = 0; at < sizeof seen; at += moved) {
        ssize_t echoed = lwip_recv(peer, seen, sizeof seen, 0);
        CHECK(echoed > 0 && lwip_send(peer, seen, (size_t)echoed, 0) == echoed);
        moved = (size_t)echoed;
    }
    lwip_close(peer);
    for (size_t at = 0; at < sizeof seen; at += moved) {
        AWAIT(status, stream->receive(&tcp, &moved, seen, 7));
        CHECK_OK(status);
        CHECK_BYTES(seen, data + at, moved);
    }
    AWAIT(status, stream->receive(&tcp, &moved, seen, 1));
    CHECK_STATUS(status, SIGMOTE_ERR_CLOSED);
    stream->close(&tcp);
}

static void signal_ready(void *semaphore) {
    sys_sem_signal((sys_sem_t *)semaphore);
}

/* It sleeps whenever the stream is pending, so an event that is not told stops the test. */
static void a_sleeper_is_woken_whenever_it_can_go_on(void) {
    static uint8_t data[4096];
    static sys_sem_t ready;
    sigmote_status status;
    size_t moved, total = 0;
    CHECK(sys_sem_new(&ready, 0) == ERR_OK);
    tcp.on_ready = signal_ready;
    tcp.context = (void *)&ready;
#define ASLEEP(call)                                                 \
    while ((status = (call)) == SIGMOTE_PENDING) {                   \
        CHECK(sys_arch_sem_wait(&ready, 60000) != SYS_ARCH_TIMEOUT); \
    }
    ASLEEP(stream->connect(&tcp));
    int peer = lwip_accept(listener, NULL, NULL);
    while ((status = stream->send(&tcp, &moved, data, sizeof data)) == SIGMOTE_OK) {
        total += moved;
    }
    CHECK_STATUS(status, SIGMOTE_PENDING);
    while (total > 0) {
        ssize_t taken = lwip_recv(peer, data, sizeof data, 0);
        CHECK(taken > 0);
        total -= (size_t)taken;
    }
    ASLEEP(stream->send(&tcp, &moved, data, 1));
    CHECK(lwip_recv(peer, data, 1, 0) == 1 && lwip_send(peer, data, 1, 0) == 1);
    ASLEEP(stream->receive(&tcp, &moved, data, 1));
    CHECK_OK(status);
    lwip_close(peer);
    ASLEEP(stream->receive(&tcp, &moved, data, 1));
    CHECK_STATUS(status, SIGMOTE_ERR_CLOSED);
    stream->close(&tcp);
    tcp.on_ready = NULL;
}

/* A peer that closes with bytes unread sends a reset. */
static void a_reset_ends_the_stream(void) {
    sigmote_status status;
    size_t moved;
    uint8_t byte = 0;
    int peer = open_connection();
    CHECK_OK(stream->send(&tcp, &moved, &byte, 1));
    CHECK(lwip_recv(peer, &byte, 1, MSG_PEEK) == 1);
    lwip_close(peer);
    AWAIT(status, stream->receive(&tcp, &moved, &byte, 1));
    CHECK_STATUS(status, SIGMOTE_ERR_CLOSED);
    CHECK_STATUS(stream->send(&tcp, &moved, &byte, 1), SIGMOTE_ERR_CLOSED);
    stream->close(&tcp);
    stream->close(&tcp);
}

static void cannot_connect(const char *url) {
    sigmote_status status;
    CHECK_OK(sigmote_lwip_endpoint(&tcp, &node, url));
    AWAIT(status, stream->connect(&tcp));
    CHECK_STATUS(status, SIGMOTE_ERR_CONNECT);
    stream->close(&tcp);
}

int main(void) {
    start_network();
    CHECK_STATUS(sigmote_lwip_endpoint(&tcp, &node, "https://192.0.2.1"), SIGMOTE_ERR_UNSUPPORTED);
    cannot_connect("http://192.0.2.1:81");
    cannot_connect("http://node.invalid");
    CHECK_OK(sigmote_lwip_endpoint(&tcp, &node, "http://192.0.2.1"));
    bytes_go_both_ways_and_outlast_the_peer();
    a_sleeper_is_woken_whenever_it_can_go_on();
    a_reset_ends_the_stream();
    bytes_go_both_ways_and_outlast_the_peer();
}
