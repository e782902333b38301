#include "base/bytes.h"
#include "net/grpc/hpack.h"
#include "net/grpc/http2.h"

enum { ERROR_CANCEL = 8, CONTROL_ROOM = HTTP2_HEAD_SIZE + 8 };

static size_t room(const sigmote_sink *out) {
    return out->capacity - out->size;
}

static void write_head(sigmote_sink *out, size_t size, uint8_t type, uint8_t flags,
                       uint32_t stream) {
    uint8_t head[HTTP2_HEAD_SIZE];
    store_be32(head, (uint32_t)size << 8 | type);
    head[4] = flags;
    store_be32(head + 5, stream);
    sigmote_sink_write(out, head, sizeof head);
}

static void write_number_frame(sigmote_sink *out, uint8_t type, uint32_t stream, uint32_t number) {
    uint8_t payload[4];
    store_be32(payload, number);
    write_head(out, sizeof payload, type, 0, stream);
    sigmote_sink_write(out, payload, sizeof payload);
}

static void write_preface(sigmote_sink *out) {
    /* No header table, no push, and our window. */
    uint8_t settings[18] = {0, 1, 0, 0, 0, 0, 0, 2, 0, 0, 0, 0, 0, 4};
    store_be32(settings + 14, HTTP2_OUR_WINDOW);
    sigmote_sink_text(out, "PRI * HTTP/2.0\r\n\r\nSM\r\n\r\n");
    write_head(out, sizeof settings, FRAME_SETTINGS, 0, 0);
    sigmote_sink_write(out, settings, sizeof settings);
    write_number_frame(out, FRAME_WINDOW_UPDATE, 0, HTTP2_OUR_WINDOW - HTTP2_DEFAULT_WINDOW);
}

static void open_stream(sigmote_grpc_call *call, sigmote_sink *out) {
    sigmote_http2 *http2 = &call->connection->http2;
    sigmote_sink block = {0};
    sigmote_hpack_write_request(&block, call->connection, call->request.method);
    if (!http2->greeted) {
        write_preface(out);
        http2->greeted = true;
        if (room(out) < HTTP2_HEAD_SIZE + block.size) {
            return; /* The headers get a buffer to themselves. */
        }
    }
    http2->stream += http2->stream == 0 ? 1 : 2;
    write_head(out, block.size, FRAME_HEADERS, FLAG_END_HEADERS, http2->stream);
    sigmote_hpack_write_request(out, call->connection, call->request.method);
    call->window = (int32_t)http2->initial_window;
    call->opened = true;
}

static void return_window(sigmote_sink *out, uint32_t *unreturned, uint32_t stream) {
    if (*unreturned >= HTTP2_OUR_WINDOW / 2 && room(out) >= CONTROL_ROOM) {
        write_number_frame(out, FRAME_WINDOW_UPDATE, stream, *unreturned);
        *unreturned = 0;
    }
}

static void write_control(sigmote_grpc_call *call, sigmote_sink *out) {
    sigmote_http2 *http2 = &call->connection->http2;
    for (; http2->settings_owed > 0 && room(out) >= CONTROL_ROOM; http2->settings_owed--) {
        write_head(out, 0, FRAME_SETTINGS, FLAG_ACK, 0);
    }
    if (http2->ping_owed && room(out) >= CONTROL_ROOM) {
        write_head(out, sizeof http2->ping, FRAME_PING, FLAG_ACK, 0);
        sigmote_sink_write(out, http2->ping, sizeof http2->ping);
        http2->ping_owed = false;
    }
    if (call->reset_owed && room(out) >= CONTROL_ROOM) {
        write_number_frame(out, FRAME_RST_STREAM, http2->stream, ERROR_CANCEL);
        call->reset_owed = false;
    }
    return_window(out, &http2->unreturned, 0);
    if (grpc_is_open(call)) {
        return_window(out, &call->unreturned, http2->stream);
    }
}

static void write_data(sigmote_grpc_call *call, sigmote_sink *out) {
    sigmote_http2 *http2 = &call->connection->http2;
    const sigmote_source *message = &call->request.message;
    size_t left = GRPC_PREFIX_SIZE + message->size - call->written;
    int32_t window = call->window < http2->window ? call->window : http2->window;
    if (left == 0 || window <= 0 || room(out) <= HTTP2_HEAD_SIZE) {
        return;
    }
    size_t size = min_size(min_size(left, (size_t)window),
                           min_size(room(out) - HTTP2_HEAD_SIZE, HTTP2_MAX_PAYLOAD));
    write_head(out, size, FRAME_DATA, size == left ? FLAG_END_STREAM : 0, http2->stream);
    call->window -= (int32_t)size;
    http2->window -= (int32_t)size;

    uint8_t prefix[GRPC_PREFIX_SIZE] = {0};
    store_be32(prefix + 1, (uint32_t)message->size);
    for (; size > 0 && call->written < sizeof prefix; size--) {
        sigmote_sink_byte(out, prefix[call->written++]);
    }
    if (size > 0) {
        sigmote_sink_fail(out, sigmote_source_read(message, grpc_out(call) + out->size,
                                                   call->written - sizeof prefix, size));
        out->size += size;
        call->written += size;
    }
}

sigmote_status sigmote_http2_write(sigmote_grpc_call *call) {
    sigmote_sink out =
        sigmote_sink_buffer(grpc_out(call), call->request.buffer_size - grpc_in_capacity(call));
    if (!call->opened && call->result == SIGMOTE_PENDING) {
        open_stream(call, &out);
    }
    write_control(call, &out);
    if (grpc_is_open(call) && out.status == SIGMOTE_OK) {
        write_data(call, &out);
    }
    call->out_at = 0;
    call->out_size = out.size;
    return out.status;
}
