/* The links go on for as long as a stream has bytes or room. This one makes them take turns. */
#include "base/bytes.h"
#include <sigmote/sliced.h>

enum { MOST_BYTES = 512 };

/* Whether this poll may move more. Outside `sigmote_sliced_poll` nothing is held back. */
static bool has_turn(sigmote_sliced_key *key) {
    key->held_back |= key->polling && key->transfers == 0;
    return !key->polling || key->transfers > 0;
}

static sigmote_status spend(sigmote_sliced_key *key, sigmote_status status) {
    key->transfers -= key->polling && status == SIGMOTE_OK;
    return status;
}

static sigmote_status send_some(void *context, size_t *sent, const uint8_t *data, size_t size) {
    const sigmote_sliced_stream *self = context;
    *sent = 0;
    return has_turn(self->key)
               ? spend(self->key, self->inner.send(self->inner.context, sent, data, size))
               : SIGMOTE_PENDING;
}

static sigmote_status receive_some(void *context, size_t *received, uint8_t *out, size_t capacity) {
    const sigmote_sliced_stream *self = context;
    *received = 0;
    capacity = min_size(capacity, MOST_BYTES);
    return has_turn(self->key)
               ? spend(self->key, self->inner.receive(self->inner.context, received, out, capacity))
               : SIGMOTE_PENDING;
}

static sigmote_status connect_inner(void *context) {
    const sigmote_stream *inner = &((const sigmote_sliced_stream *)context)->inner;
    return inner->connect(inner->context);
}

static void close_inner(void *context) {
    const sigmote_stream *inner = &((const sigmote_sliced_stream *)context)->inner;
    inner->close(inner->context);
}

sigmote_status sigmote_sliced_stream_wrap(sigmote_sliced_stream *layer, sigmote_stream *stream,
                                          sigmote_sliced_key *key) {
    if (stream->connect == NULL || stream->send == NULL || stream->receive == NULL ||
        stream->close == NULL) {
        return SIGMOTE_ERR_ENDPOINT;
    }
    if (stream->context != layer) { /* Or it is wrapped already. */
        layer->inner = *stream;
    }
    layer->key = key;
    *stream = (sigmote_stream){layer, connect_inner, send_some, receive_some, close_inner};
    return SIGMOTE_OK;
}
