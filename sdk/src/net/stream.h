#ifndef SIGMOTE_NET_STREAM_H
#define SIGMOTE_NET_STREAM_H

#include <sigmote/port.h>

static inline bool stream_is_set_up(const sigmote_stream *stream) {
    return stream != NULL && stream->connect != NULL && stream->send != NULL &&
           stream->receive != NULL && stream->close != NULL;
}

#endif
