/* HTTP/2 (RFC 9113), as far as one gRPC call needs it. No I/O: frames come from the receiving half
 * of the call's buffer and go to the sending half. */
#ifndef SIGMOTE_NET_GRPC_HTTP2_H
#define SIGMOTE_NET_GRPC_HTTP2_H

#include <sigmote/grpc.h>

enum {
    FRAME_DATA = 0,
    FRAME_HEADERS = 1,
    FRAME_RST_STREAM = 3,
    FRAME_SETTINGS = 4,
    FRAME_PUSH_PROMISE = 5,
    FRAME_PING = 6,
    FRAME_GOAWAY = 7,
    FRAME_WINDOW_UPDATE = 8,
    FRAME_CONTINUATION = 9
};

enum {
    FLAG_ACK = 0x01,
    FLAG_END_STREAM = 0x01,
    FLAG_END_HEADERS = 0x04,
    FLAG_PADDED = 0x08,
    FLAG_PRIORITY = 0x20
};

enum {
    HTTP2_HEAD_SIZE = 9,
    HTTP2_MAX_PAYLOAD = 16384,
    HTTP2_DEFAULT_WINDOW = 65535,
    /* Replies are used as they come, so a wide window costs no memory. */
    HTTP2_OUR_WINDOW = 1 << 20,
    GRPC_PREFIX_SIZE = 5
};

static inline size_t grpc_in_capacity(const sigmote_grpc_call *call) {
    return call->request.buffer_size / 4;
}

static inline uint8_t *grpc_out(const sigmote_grpc_call *call) {
    return call->request.buffer + grpc_in_capacity(call);
}

static inline bool grpc_is_open(const sigmote_grpc_call *call) {
    return call->opened && call->result == SIGMOTE_PENDING;
}

/* Fills the empty sending half with the frames that are due, if any. */
sigmote_status sigmote_http2_write(sigmote_grpc_call *call);

/* SIGMOTE_OK with a piece. SIGMOTE_PENDING when the input is used up, or must wait until an
 * acknowledgement has been written. An error is the end of the connection. */
sigmote_status sigmote_http2_read(sigmote_grpc_call *call, sigmote_grpc_piece *piece);

/* One byte of a header block, for `call->outcome`. */
sigmote_status sigmote_grpc_read_header(sigmote_grpc_call *call, uint8_t byte);

/* What the headers and trailers of a stream that has ended amount to; SIGMOTE_END is success. */
sigmote_status sigmote_grpc_verdict(const sigmote_grpc_call *call);

#endif
