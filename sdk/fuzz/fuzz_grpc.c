/* The input is all that a server sends during two calls. How it is cut must change nothing. */
#include "base/bytes.h"
#include "support/check.h"
#include <sigmote/grpc.h>

typedef struct server {
    const uint8_t *data;
    size_t size, step;
} server;

static sigmote_status connect_at_once(void *context) {
    (void)context;
    return SIGMOTE_OK;
}

static sigmote_status swallow(void *context, size_t *sent, const uint8_t *data, size_t size) {
    (void)data;
    *sent = min_size(size, ((server *)context)->step);
    return SIGMOTE_OK;
}

static sigmote_status play(void *context, size_t *received, uint8_t *out, size_t capacity) {
    server *self = context;
    *received = min_size(min_size(capacity, self->step), self->size);
    memcpy(out, self->data, *received);
    self->data += *received;
    self->size -= *received;
    return *received > 0 ? SIGMOTE_OK : SIGMOTE_ERR_CLOSED;
}

static void hang_up(void *context) {
    (void)context;
}

/* A digest of the replies and the ending. */
static uint64_t run_call(sigmote_grpc_connection *connection) {
    static const uint8_t message[300];
    uint8_t buffer[SIGMOTE_GRPC_MIN_BUFFER];
    sigmote_sink details = {0};
    sigmote_grpc_request request = {"/a.B/C", sigmote_source_buffer(message, sizeof message),
                                    &details, buffer, sizeof buffer};
    sigmote_grpc_call call;
    sigmote_grpc_piece piece;
    sigmote_status status;
    uint64_t sum = 0;
    CHECK_OK(sigmote_grpc_start(&call, connection, &request));
    while ((status = sigmote_grpc_read(&call, &piece)) <= SIGMOTE_PENDING) {
        for (size_t i = 0; i < piece.size; i++) {
            sum = sum * 31 + piece.data[i];
        }
        sum += piece.last;
    }
    CHECK(strlen(call.outcome.message) < sizeof call.outcome.message);
    return sum * 131 + status + strlen(call.outcome.message) * 1000 + details.size * 1000000;
}

static uint64_t run(const uint8_t *data, size_t size, size_t step) {
    server peer = {data, size, step};
    sigmote_stream stream = {&peer, connect_at_once, swallow, play, hang_up};
    sigmote_grpc_connection connection = {.stream = &stream, .authority = "host:1"};
    uint64_t first = run_call(&connection);
    (void)run_call(&connection);
    return first;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    CHECK(run(data, size, 1) == run(data, size, SIZE_MAX));
    return 0;
}
