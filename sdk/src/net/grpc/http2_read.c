#include "base/bytes.h"
#include "net/grpc/hpack.h"
#include "net/grpc/http2.h"

enum { SETTING_INITIAL_WINDOW = 4, SETTING_SIZE = 6, PRIORITY_SIZE = 5, ERROR_REFUSED_STREAM = 7 };

static uint8_t type_of(const sigmote_http2_frame *frame) {
    return frame->head[3];
}

static bool has_flag(const sigmote_http2_frame *frame, uint8_t flag) {
    return (frame->head[4] & flag) != 0;
}

static bool holds_headers(const sigmote_http2_frame *frame) {
    return type_of(frame) == FRAME_HEADERS || type_of(frame) == FRAME_CONTINUATION;
}

/* Frames of earlier streams may still be under way. With no header table they can be passed over.
 */
static bool is_ours(const sigmote_grpc_call *call) {
    const sigmote_http2 *http2 = &call->connection->http2;
    return grpc_is_open(call) && http2->frame.stream == http2->stream;
}

static bool is_well_formed(const sigmote_http2_frame *frame) {
    bool on_stream = frame->stream != 0;
    switch (type_of(frame)) {
    case FRAME_DATA:
    case FRAME_HEADERS:
    case FRAME_CONTINUATION:
        return on_stream;
    case FRAME_RST_STREAM:
        return on_stream && frame->left == 4;
    case FRAME_SETTINGS:
        return !on_stream &&
               (has_flag(frame, FLAG_ACK) ? frame->left : frame->left % SETTING_SIZE) == 0;
    case FRAME_PING:
        return !on_stream && frame->left == 8;
    case FRAME_GOAWAY:
        return !on_stream && frame->left >= 8;
    case FRAME_WINDOW_UPDATE:
        return frame->left == 4;
    default:
        return type_of(frame) != FRAME_PUSH_PROMISE;
    }
}

static sigmote_status begin_frame(sigmote_grpc_call *call) {
    sigmote_http2 *http2 = &call->connection->http2;
    sigmote_http2_frame *frame = &http2->frame;
    uint8_t type = type_of(frame);
    frame->left = load_be32(frame->head) >> 8;
    frame->stream = load_be32(frame->head + 5) & INT32_MAX;
    if (!http2->settled && type != FRAME_SETTINGS) {
        return SIGMOTE_ERR_HTTP; /* The server speaks something else. */
    }
    http2->settled = true;
    bool in_turn =
        type == FRAME_CONTINUATION ? frame->stream == frame->continued : frame->continued == 0;
    if (frame->left > HTTP2_MAX_PAYLOAD || !in_turn || !is_well_formed(frame)) {
        return SIGMOTE_ERR_MALFORMED;
    }
    frame->small_size = frame->padding = 0;
    frame->awaits_padding = type <= FRAME_HEADERS && has_flag(frame, FLAG_PADDED);
    frame->skip = type == FRAME_HEADERS && has_flag(frame, FLAG_PRIORITY) ? PRIORITY_SIZE : 0;
    if (type == FRAME_DATA) {
        http2->unreturned += frame->left;
        call->unreturned += is_ours(call) ? frame->left : 0;
    }
    if (type <= FRAME_HEADERS && is_ours(call)) {
        call->may_reconnect = false;
        call->ending = has_flag(frame, FLAG_END_STREAM);
    }
    return frame->left < (uint32_t)frame->skip + frame->awaits_padding ? SIGMOTE_ERR_MALFORMED
                                                                       : SIGMOTE_OK;
}

static sigmote_status widen(int32_t *window, int64_t by) {
    if (*window + by > INT32_MAX || *window + by < INT32_MIN) {
        return SIGMOTE_ERR_MALFORMED;
    }
    *window = (int32_t)(*window + by);
    return SIGMOTE_OK;
}

/* The other settings only allow more than we use, or limit what we never do. */
static sigmote_status apply_setting(sigmote_grpc_call *call, const uint8_t setting[SETTING_SIZE]) {
    sigmote_http2 *http2 = &call->connection->http2;
    uint32_t value = load_be32(setting + 2);
    if (load_be32(setting) >> 16 != SETTING_INITIAL_WINDOW) {
        return SIGMOTE_OK;
    }
    if (value > INT32_MAX) {
        return SIGMOTE_ERR_MALFORMED;
    }
    TRY(widen(&call->window, (int64_t)value - http2->initial_window));
    http2->initial_window = value;
    return SIGMOTE_OK;
}

static sigmote_status end_stream_frame(sigmote_grpc_call *call) {
    sigmote_http2_frame *frame = &call->connection->http2.frame;
    if (holds_headers(frame)) {
        frame->continued = has_flag(frame, FLAG_END_HEADERS) ? 0 : frame->stream;
    }
    if (!is_ours(call) || frame->continued != 0) {
        return SIGMOTE_OK;
    }
    if (!sigmote_hpack_between_headers(&call->hpack)) {
        return SIGMOTE_ERR_MALFORMED;
    }
    if (call->ending) {
        call->result = sigmote_grpc_verdict(call);
        call->reset_owed = call->written < GRPC_PREFIX_SIZE + call->request.message.size;
    }
    return SIGMOTE_OK;
}

static sigmote_status end_frame(sigmote_grpc_call *call) {
    sigmote_http2 *http2 = &call->connection->http2;
    sigmote_http2_frame *frame = &http2->frame;
    uint32_t number = load_be32(frame->small) & INT32_MAX;
    frame->head_size = 0;
    switch (type_of(frame)) {
    case FRAME_DATA:
    case FRAME_HEADERS:
    case FRAME_CONTINUATION:
        return end_stream_frame(call);
    case FRAME_RST_STREAM:
        if (is_ours(call)) {
            call->result = number == ERROR_REFUSED_STREAM ? SIGMOTE_ERR_BUSY : SIGMOTE_ERR_CLOSED;
        }
        return SIGMOTE_OK;
    case FRAME_SETTINGS:
        http2->settings_owed += !has_flag(frame, FLAG_ACK);
        return SIGMOTE_OK;
    case FRAME_PING:
        if (!has_flag(frame, FLAG_ACK)) {
            memcpy(http2->ping, frame->small, sizeof http2->ping);
            http2->ping_owed = true;
        }
        return SIGMOTE_OK;
    case FRAME_GOAWAY:
        http2->going_away = true;
        return grpc_is_open(call) && number < http2->stream ? SIGMOTE_ERR_CLOSED : SIGMOTE_OK;
    case FRAME_WINDOW_UPDATE:
        if (number == 0) {
            return SIGMOTE_ERR_MALFORMED;
        }
        if (frame->stream == 0) {
            return widen(&http2->window, number);
        }
        return is_ours(call) ? widen(&call->window, number) : SIGMOTE_OK;
    default:
        return SIGMOTE_OK;
    }
}

/* A reply starts with a flag for compression, which we never offer, and its length. */
static sigmote_status read_prefix(sigmote_grpc_call *call, sigmote_grpc_piece *piece,
                                  uint8_t byte) {
    if (call->prefix_size++ == 0 && byte != 0) {
        return SIGMOTE_ERR_MALFORMED;
    }
    call->reply_left = call->reply_left << 8 | byte;
    piece->last = call->prefix_size == GRPC_PREFIX_SIZE && call->reply_left == 0;
    return SIGMOTE_OK;
}

static bool holds_reply(const sigmote_grpc_call *call) {
    return type_of(&call->connection->http2.frame) == FRAME_DATA && is_ours(call) &&
           call->outcome.http_status == 200;
}

static sigmote_status read_payload_byte(sigmote_grpc_call *call, sigmote_grpc_piece *piece,
                                        uint8_t byte) {
    sigmote_http2_frame *frame = &call->connection->http2.frame;
    frame->left--;
    if (frame->awaits_padding) {
        frame->awaits_padding = false;
        frame->padding = byte;
        return frame->left < (uint32_t)byte + frame->skip ? SIGMOTE_ERR_MALFORMED : SIGMOTE_OK;
    }
    if (frame->left < frame->padding) {
        return SIGMOTE_OK;
    }
    if (frame->skip > 0) {
        frame->skip--;
        return SIGMOTE_OK;
    }
    if (holds_reply(call)) {
        return read_prefix(call, piece, byte);
    }
    if (holds_headers(frame) && is_ours(call)) {
        return sigmote_grpc_read_header(call, byte);
    }
    if (frame->small_size < sizeof frame->small) {
        frame->small[frame->small_size++] = byte;
    }
    if (type_of(frame) == FRAME_SETTINGS && frame->small_size == SETTING_SIZE) {
        frame->small_size = 0;
        return apply_setting(call, frame->small);
    }
    return SIGMOTE_OK;
}

/* Takes a run of a reply, or one byte of anything else. */
static sigmote_status read_some(sigmote_grpc_call *call, sigmote_grpc_piece *piece) {
    sigmote_http2_frame *frame = &call->connection->http2.frame;
    const uint8_t *next = call->request.buffer + call->in_at;
    if (frame->head_size < HTTP2_HEAD_SIZE) {
        call->in_at++;
        frame->head[frame->head_size++] = *next;
        return frame->head_size == HTTP2_HEAD_SIZE ? begin_frame(call) : SIGMOTE_OK;
    }
    piece->data = next;
    if (!holds_reply(call) || call->prefix_size < GRPC_PREFIX_SIZE || frame->awaits_padding ||
        frame->left <= frame->padding) {
        call->in_at++;
        return read_payload_byte(call, piece, *next);
    }
    piece->size = min_size(call->in_size - call->in_at,
                           min_size(frame->left - frame->padding, call->reply_left));
    call->in_at += piece->size;
    frame->left -= (uint32_t)piece->size;
    call->reply_left -= (uint32_t)piece->size;
    piece->last = call->reply_left == 0;
    return SIGMOTE_OK;
}

sigmote_status sigmote_http2_read(sigmote_grpc_call *call, sigmote_grpc_piece *piece) {
    const sigmote_http2 *http2 = &call->connection->http2;
    while (call->in_at < call->in_size && !http2->ping_owed && http2->settings_owed < UINT8_MAX) {
        TRY(read_some(call, piece));
        if (piece->last) {
            call->prefix_size = 0;
        }
        if (http2->frame.head_size == HTTP2_HEAD_SIZE && http2->frame.left == 0) {
            TRY(end_frame(call));
        }
        if (piece->size > 0 || piece->last) {
            return SIGMOTE_OK;
        }
    }
    return SIGMOTE_PENDING;
}
