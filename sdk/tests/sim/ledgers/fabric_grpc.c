#include "fabric_grpc.h"
#include "base/bytes.h"

enum { DATA, HEADERS, RST_STREAM = 3, SETTINGS, PING = 6, GOAWAY, WINDOW_UPDATE };
enum { ACK = 1, END_STREAM = 1, END_HEADERS = 4, PREFACE_SIZE = 24, HEAD_SIZE = 9, PREFIX = 5 };

static grpc_call calls[MAX_CONNECTIONS];

static void write_frame(grpc_call *call, uint8_t type, uint8_t flags, uint32_t stream,
                        const void *payload, size_t size) {
    uint8_t head[HEAD_SIZE] = {[4] = flags};
    store_be32(head, (uint32_t)size << 8 | type);
    store_be32(head + 5, stream);
    network_write(call->connection, head, sizeof head);
    network_write(call->connection, payload, size);
}

static void start_reply(grpc_call *call) {
    if (!call->started) {
        write_frame(call, HEADERS, END_HEADERS, call->stream, "\x88", 1);
    }
    call->started = true;
}

void grpc_reply(grpc_call *call, const sigmote_sink *message) {
    uint8_t prefix[PREFIX] = {0};
    CHECK_OK(message->status);
    store_be32(prefix + 1, (uint32_t)message->size);
    start_reply(call);
    write_frame(call, DATA, 0, call->stream, prefix, sizeof prefix);
    if (one_in(8)) {
        write_frame(call, PING, 0, 0, "anything", 8);
    }
    write_frame(call, DATA, 0, call->stream, message->context, message->size);
}

static void write_header(sigmote_sink *block, const char *name, const char *value) {
    CHECK(strlen(value) < 127);
    sigmote_sink_byte(block, 0);
    sigmote_sink_byte(block, (uint8_t)strlen(name));
    sigmote_sink_text(block, name);
    sigmote_sink_byte(block, (uint8_t)strlen(value));
    sigmote_sink_text(block, value);
}

void grpc_finish(grpc_call *call, unsigned code, const char *words) {
    uint8_t bytes[200];
    sigmote_sink block = sigmote_sink_buffer(bytes, sizeof bytes);
    write_header(&block, "grpc-status",
                 (char[]){(char)('0' + code / 10), (char)('0' + code % 10), 0});
    write_header(&block, "grpc-message", words);
    start_reply(call);
    write_frame(call, HEADERS, END_HEADERS | END_STREAM, call->stream, bytes, block.size);
    if (one_in(32)) {
        uint8_t farewell[8] = {0};
        store_be32(farewell, call->stream);
        write_frame(call, GOAWAY, 0, 0, farewell, sizeof farewell);
        call->connection->closing = true;
    }
    call->whole = false;
}

/* The client writes the method as the first literal of its headers. */
static void open_call(grpc_call *call, uint32_t stream, const uint8_t *block) {
    CHECK(stream > call->stream && !call->whole && block[4] < sizeof call->method);
    memcpy(call->method, block + 5, block[4]);
    call->method[block[4]] = '\0';
    call->stream = stream;
    call->size = call->progress = 0;
    call->started = false;
}

static void take_data(grpc_call *call, const uint8_t *data, size_t size, bool last) {
    uint8_t increment[4];
    CHECK(call->size + size <= sizeof call->body);
    memcpy(call->body + call->size, data, size);
    call->size += size;
    if (last) {
        CHECK(load_be32(call->body + 1) == call->size - PREFIX);
        store_be32(increment, (uint32_t)call->size);
        write_frame(call, WINDOW_UPDATE, 0, 0, increment, sizeof increment);
        call->request = (sigmote_pb_input){call->body + PREFIX, call->size - PREFIX};
        call->whole = network_request_arrives(call->connection);
    }
}

static bool take_frame(grpc_call *call) {
    sim_connection *connection = call->connection;
    const uint8_t *frame = connection->in;
    size_t size = load_be32(frame) >> 8;
    if (connection->in_size < HEAD_SIZE || connection->in_size < HEAD_SIZE + size) {
        return false;
    }
    if (frame[3] == SETTINGS && frame[4] != ACK) {
        write_frame(call, SETTINGS, ACK, 0, "", 0);
    } else if (frame[3] == HEADERS) {
        open_call(call, load_be32(frame + 5), frame + HEAD_SIZE);
    } else if (frame[3] == DATA) {
        take_data(call, frame + HEAD_SIZE, size, frame[4] == END_STREAM);
    } else if (frame[3] == RST_STREAM) {
        call->whole = false;
    }
    network_consume(connection, HEAD_SIZE + size);
    return true;
}

void grpc_serve(sim_connection *connection, void (*handle)(grpc_call *call)) {
    grpc_call *call = &calls[connection->index];
    if (connection->fresh) {
        connection->fresh = call->greeted = call->whole = false;
        call->connection = connection;
        call->stream = 0;
    }
    if (connection->out_read == connection->out_size) { /* Else a long-lived one fills up. */
        connection->out_read = connection->out_size = 0;
    }
    if (!call->greeted && connection->in_size >= PREFACE_SIZE) {
        CHECK_BYTES(connection->in, "PRI * HTTP/2.0\r\n\r\nSM\r\n\r\n", PREFACE_SIZE);
        network_consume(connection, PREFACE_SIZE);
        write_frame(call, SETTINGS, 0, 0, "", 0);
        call->greeted = true;
    }
    while (call->greeted && take_frame(call)) {
    }
    size_t start = connection->out_size;
    if (call->whole) {
        handle(call);
    }
    if (connection->out_size > start) {
        network_reply_written(connection, start);
    }
}
