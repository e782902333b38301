/* The streams between the device and the nodes, and an HTTP server on the nodes' side. */
#include "sim.h"

static sim_connection connections[MAX_CONNECTIONS];
static sigmote_endpoint endpoints[MAX_CONNECTIONS];

static bool unreachable(const sim_connection *connection) {
    return fault_lasts(FAULT_offline) || fault_lasts_at(FAULT_node_down, connection->node);
}

static sigmote_status stream_connect(void *context) {
    sim_connection *connection = context;
    if (unreachable(connection)) {
        return connection->node % 2 == 0 ? SIGMOTE_ERR_CONNECT : SIGMOTE_PENDING;
    }
    if (!connection->open) {
        connection->open = connection->fresh = true;
        connection->closing = connection->stalled = false;
        connection->in_size = connection->out_size = connection->out_read = 0;
        connection->ready_at = 0;
    }
    return SIGMOTE_OK;
}

static size_t piece_of(size_t size) {
    return one_in(8) ? 1 + draw((uint32_t)size) : size;
}

static sigmote_status stream_send(void *context, size_t *sent, const uint8_t *data, size_t size) {
    sim_connection *connection = context;
    *sent = 0;
    if (!connection->open || connection->closing || unreachable(connection)) {
        return SIGMOTE_ERR_CLOSED;
    }
    *sent = piece_of(size);
    CHECK(connection->in_size + *sent <= WIRE_SIZE);
    memcpy(connection->in + connection->in_size, data, *sent);
    connection->in_size += *sent;
    connection->in[connection->in_size] = 0;
    if (!connection->stalled) {
        world.ledger->serve(connection);
    }
    return SIGMOTE_OK;
}

static sigmote_status stream_receive(void *context, size_t *received, uint8_t *out,
                                     size_t capacity) {
    sim_connection *connection = context;
    *received = 0;
    if (!connection->open || unreachable(connection)) {
        return SIGMOTE_ERR_CLOSED;
    }
    if (connection->stalled || world.now < connection->ready_at) {
        return SIGMOTE_PENDING;
    }
    if (connection->out_read == connection->out_size && !connection->closing) {
        connection->out_read = connection->out_size = 0;
        world.ledger->serve(connection);
    }
    size_t left = connection->out_size - connection->out_read;
    if (left == 0 || connection->stalled) {
        return connection->closing ? SIGMOTE_ERR_CLOSED : SIGMOTE_PENDING;
    }
    *received = piece_of(left < capacity ? left : capacity);
    memcpy(out, connection->out + connection->out_read, *received);
    connection->out_read += *received;
    return SIGMOTE_OK;
}

static void stream_close(void *context) {
    ((sim_connection *)context)->open = false;
}

const sigmote_endpoint *network_reset(void) {
    for (unsigned i = 0; i < MAX_CONNECTIONS; i++) {
        connections[i].index = i;
        connections[i].node = i % MAX_NODES;
        connections[i].open = false;
        endpoints[i] = (sigmote_endpoint){
            .stream = {&connections[i], stream_connect, stream_send, stream_receive, stream_close}};
        CHECK_OK(sigmote_url_parse(&endpoints[i].url, "http://node.test"));
    }
    return endpoints;
}

void network_write(sim_connection *connection, const void *data, size_t size) {
    CHECK(connection->out_size + size <= WIRE_SIZE);
    memcpy(connection->out + connection->out_size, data, size);
    connection->out_size += size;
}

void network_consume(sim_connection *connection, size_t size) {
    connection->in_size -= size;
    memmove(connection->in, connection->in + size, connection->in_size + 1);
}

bool network_request_arrives(sim_connection *connection) {
    static const char page[] =
        "HTTP/1.1 502 Bad Gateway\r\nContent-Length: 24\r\n\r\n<html>Bad Gateway</html>";
    if (fault_strikes(FAULT_error_page)) {
        network_write(connection, page, sizeof page - 1);
    } else if (!fault_strikes(FAULT_lost_request)) {
        return true;
    }
    connection->closing = true;
    return false;
}

void network_reply_written(sim_connection *connection, size_t start) {
    connection->ready_at = one_in(4) ? world.now + draw(400) : 0;
    connection->stalled |= fault_strikes(FAULT_stalled_reply);
    if (fault_strikes(FAULT_lost_reply)) {
        connection->out_size = start;
        connection->closing = true;
    } else if (fault_strikes(FAULT_cut_reply)) {
        connection->out_size = start + draw((uint32_t)(connection->out_size - start));
        connection->closing = true;
    }
}

static void write_reply(sim_connection *connection, unsigned code, const uint8_t *body,
                        size_t size) {
    char head[128];
    bool chunked = size > 0 && one_in(4);
    connection->closing = one_in(16);
    int length = snprintf(head, sizeof head,
                          chunked ? "HTTP/1.1 %u X\r\n%sTransfer-Encoding: chunked\r\n\r\n%zx\r\n"
                                  : "HTTP/1.1 %u X\r\n%sContent-Length: %zu\r\n\r\n",
                          code, connection->closing ? "Connection: close\r\n" : "", size);
    network_write(connection, head, (size_t)length);
    network_write(connection, body, size);
    network_write(connection, "\r\n0\r\n\r\n", chunked ? 7 : 0);
}

void network_serve_http(sim_connection *connection, http_handler *handle) {
    static uint8_t reply[WIRE_SIZE / 2];
    char *head = (char *)connection->in;
    char *end = connection->in_size > 0 ? strstr(head, "\r\n\r\n") : NULL;
    if (end == NULL) {
        return;
    }
    const char *length = strstr(head, "Content-Length:");
    size_t size = length != NULL && length < end ? strtoul(length + 15, NULL, 10) : 0;
    size_t total = (size_t)(end - head) + 4 + size;
    if (connection->in_size < total) {
        return;
    }
    *end = 0;
    if (network_request_arrives(connection)) {
        sigmote_sink body = sigmote_sink_buffer(reply, sizeof reply);
        unsigned code = handle(&body, connection->node, head, (uint8_t *)end + 4, size);
        CHECK_OK(body.status);
        size_t start = connection->out_size;
        write_reply(connection, code, reply, body.size);
        network_reply_written(connection, start);
    }
    network_consume(connection, total);
}
