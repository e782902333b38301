/* Moves a call's frames over its connection. */
#include "base/bytes.h"
#include "net/grpc/http2.h"
#include "net/stream.h"

/* A server that never stops talking must not keep the caller from its other work. */
enum { MAX_TURNS = 256 };

sigmote_status sigmote_grpc_check(const sigmote_grpc_connection *connection) {
    return stream_is_set_up(connection->stream) && connection->authority != NULL
               ? SIGMOTE_OK
               : SIGMOTE_ERR_ENDPOINT;
}

void sigmote_grpc_close(sigmote_grpc_connection *connection) {
    if (stream_is_set_up(connection->stream)) {
        connection->stream->close(connection->stream->context);
    }
    connection->http2 = (sigmote_http2){0};
}

sigmote_status sigmote_grpc_start(sigmote_grpc_call *call, sigmote_grpc_connection *connection,
                                  const sigmote_grpc_request *request) {
    const sigmote_http2 *http2 = &connection->http2;
    if (http2->going_away || http2->stream >= INT32_MAX) {
        sigmote_grpc_close(connection);
    }
    *call = (sigmote_grpc_call){
        .connection = connection, .request = *request, .may_reconnect = http2->connected};
    bool fits = request->buffer != NULL && request->buffer_size >= SIGMOTE_GRPC_MIN_BUFFER &&
                request->message.size < INT32_MAX;
    sigmote_status status = fits ? sigmote_grpc_check(connection) : SIGMOTE_ERR_ARGUMENT;
    call->result = status == SIGMOTE_OK ? SIGMOTE_PENDING : status;
    return status;
}

void sigmote_grpc_cancel(sigmote_grpc_call *call) {
    call->reset_owed |= grpc_is_open(call);
    call->result = SIGMOTE_END;
}

static sigmote_status connect_once(sigmote_grpc_connection *connection) {
    if (!connection->http2.connected) {
        TRY(connection->stream->connect(connection->stream->context));
        connection->http2 = (sigmote_http2){.connected = true,
                                            .window = HTTP2_DEFAULT_WINDOW,
                                            .initial_window = HTTP2_DEFAULT_WINDOW};
    }
    return SIGMOTE_OK;
}

/* SIGMOTE_OK when nothing is left to send. */
static sigmote_status flush(sigmote_grpc_call *call) {
    const sigmote_stream *stream = call->connection->stream;
    for (;;) {
        if (call->out_at == call->out_size) {
            TRY(sigmote_http2_write(call));
        }
        if (call->out_size == 0) {
            return SIGMOTE_OK;
        }
        size_t sent = 0;
        TRY(stream->send(stream->context, &sent, grpc_out(call) + call->out_at,
                         call->out_size - call->out_at));
        call->out_at += sent;
    }
}

static sigmote_status fill(sigmote_grpc_call *call) {
    const sigmote_stream *stream = call->connection->stream;
    size_t received = 0;
    TRY(stream->receive(stream->context, &received, call->request.buffer, grpc_in_capacity(call)));
    call->in_at = 0;
    call->in_size = received;
    return SIGMOTE_OK;
}

/* SIGMOTE_END once the stream is over and the buffer empty. An error is the connection's. */
static sigmote_status exchange(sigmote_grpc_call *call, sigmote_grpc_piece *piece) {
    TRY(connect_once(call->connection));
    for (int turn = 0; turn < MAX_TURNS; turn++) {
        sigmote_status status = sigmote_http2_read(call, piece);
        if (status != SIGMOTE_PENDING) {
            return status;
        }
        /* A server that has hung up may have answered first, so reading goes on. */
        sigmote_status sending = flush(call);
        if (sending == SIGMOTE_ERR_CLOSED) {
            call->connection->http2.ping_owed = false;
            call->connection->http2.settings_owed = 0;
        } else if (sending != SIGMOTE_OK && sending != SIGMOTE_PENDING) {
            return sending;
        }
        if (call->in_at < call->in_size) {
            TRY(sending == SIGMOTE_PENDING ? sending : SIGMOTE_OK);
        } else if (call->result != SIGMOTE_PENDING) {
            return sending == SIGMOTE_OK ? SIGMOTE_END : sending;
        } else {
            status = fill(call);
            TRY(status == SIGMOTE_PENDING && sending == SIGMOTE_ERR_CLOSED ? sending : status);
        }
    }
    return SIGMOTE_PENDING;
}

sigmote_status sigmote_grpc_read(sigmote_grpc_call *call, sigmote_grpc_piece *piece) {
    for (;;) {
        *piece = (sigmote_grpc_piece){0};
        if (call->result != SIGMOTE_PENDING && !call->connection->http2.connected) {
            return call->result;
        }
        sigmote_status status = exchange(call, piece);
        if (status == SIGMOTE_OK || status == SIGMOTE_PENDING) {
            return status;
        }
        if (status == SIGMOTE_END) {
            return call->result;
        }
        sigmote_grpc_close(call->connection);
        if (call->result == SIGMOTE_PENDING && status == SIGMOTE_ERR_CLOSED &&
            call->may_reconnect) {
            sigmote_grpc_request request = call->request;
            TRY(sigmote_grpc_start(call, call->connection, &request));
        } else if (call->result == SIGMOTE_PENDING) {
            call->result = status;
        }
    }
}
