/* A gRPC client over HTTP/2: one call at a time on a connection, with one request and any number
 * of replies. Both stream through small buffers, so neither has to fit in memory. */
#ifndef SIGMOTE_GRPC_H
#define SIGMOTE_GRPC_H

#include <sigmote/io.h>
#include <sigmote/port.h>

#ifdef __cplusplus
extern "C" {
#endif

#define SIGMOTE_GRPC_MIN_BUFFER 256
#define SIGMOTE_GRPC_MESSAGE_SIZE 192

/* Private: the frame being read. */
typedef struct sigmote_http2_frame {
    uint32_t left; /* Of its payload */
    uint32_t stream;
    uint32_t continued; /* The stream whose header block is unfinished */
    uint8_t head[9];
    uint8_t head_size;
    uint8_t small[8];
    uint8_t small_size;
    uint8_t padding;
    uint8_t skip;
    bool awaits_padding;
} sigmote_http2_frame;

/* Private: what lasts from one call to the next. */
typedef struct sigmote_http2 {
    sigmote_http2_frame frame;
    uint32_t stream; /* The latest one opened */
    uint32_t unreturned;
    uint32_t initial_window;
    int32_t window;
    uint8_t ping[8];
    uint8_t settings_owed;
    bool ping_owed;
    bool connected;
    bool greeted;
    bool settled; /* The server's first SETTINGS has come. */
    bool going_away;
} sigmote_http2;

/* One server. Fill the first three and zero the rest. It connects when a call needs it, and stays
 * open for the next. */
typedef struct sigmote_grpc_connection {
    const sigmote_stream *stream; /* With TLS, it must offer "h2" by ALPN. */
    const char *authority;        /* "host:port" */
    bool secure;
    sigmote_http2 http2;
} sigmote_grpc_connection;

/* SIGMOTE_ERR_ENDPOINT if the connection lacks its stream or its authority. */
sigmote_status sigmote_grpc_check(const sigmote_grpc_connection *connection);

/* Private: the header being read. */
typedef struct sigmote_hpack {
    uint32_t number;
    uint32_t code;
    uint32_t first_code;
    uint16_t first_symbol;
    uint8_t code_bits;
    uint8_t shift;
    uint8_t state;
    bool huffman;
    uint8_t name_size;
    char name[24];
} sigmote_hpack;

/* How a call ended. */
typedef struct sigmote_grpc_outcome {
    uint32_t http_status;
    uint32_t code; /* gRPC's own, if `has_code` */
    bool has_code;
    /* The server's words, cut to fit. */
    char message[SIGMOTE_GRPC_MESSAGE_SIZE];
} sigmote_grpc_outcome;

typedef struct sigmote_grpc_request {
    const char *method; /* "/package.Service/Method" */
    sigmote_source message;
    /* Optional: takes the google.rpc.Status that may come with a failure. */
    sigmote_sink *details;
    /* Shared between sending and receiving. Calls that do not overlap may use the same one.
     * Three quarters of it must hold the method's name, the authority and 50 bytes. */
    uint8_t *buffer;
    size_t buffer_size;
} sigmote_grpc_request;

typedef struct sigmote_grpc_call {
    sigmote_grpc_outcome outcome;

    /* Private */
    sigmote_grpc_connection *connection;
    sigmote_grpc_request request;
    sigmote_hpack hpack;
    sigmote_status result; /* SIGMOTE_PENDING while the stream is open */
    size_t in_at, in_size, out_at, out_size;
    size_t written; /* Of the request, with its prefix */
    int32_t window;
    uint32_t unreturned;
    uint32_t reply_left;
    uint16_t text_bits;
    uint8_t text_count;
    uint8_t prefix_size;
    bool opened, ending, reset_owed, may_reconnect;
} sigmote_grpc_call;

/* Part of a reply. It points into the buffer, and lasts until the next read. */
typedef struct sigmote_grpc_piece {
    const uint8_t *data;
    size_t size;
    bool last; /* It ends a message. */
} sigmote_grpc_piece;

/* A server may have closed a connection since its last call. The request is then sent once more on
 * a new one, so it must be safe to repeat. */
sigmote_status sigmote_grpc_start(sigmote_grpc_call *call, sigmote_grpc_connection *connection,
                                  const sigmote_grpc_request *request);

/* Moves the call on: SIGMOTE_OK with a piece, SIGMOTE_PENDING, SIGMOTE_END once it has succeeded,
 * or why it has not. To give a call up at any other time, close its connection. */
sigmote_status sigmote_grpc_read(sigmote_grpc_call *call, sigmote_grpc_piece *piece);

/* Asks for no more replies and keeps the connection. Go on reading until SIGMOTE_END. */
void sigmote_grpc_cancel(sigmote_grpc_call *call);

void sigmote_grpc_close(sigmote_grpc_connection *connection);

#ifdef __cplusplus
}
#endif
#endif
