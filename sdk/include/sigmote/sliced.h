/* Short steps: on a slow core a signature is made in slices, so that no poll passes a bound.
 *
 *     sigmote_sliced_key_init(&sliced, &software, 480000);  // 10 ms at 48 MHz
 *     sigmote_sliced_stream_wrap(&layer, &node.stream, &sliced);
 *     config.key = &sliced.key;
 *     sigmote_sliced_poll(&sliced, &device.client, &wake_ms);  // in place of sigmote_client_poll
 *
 * docs/device/signing.md says what the bound covers. */
#ifndef SIGMOTE_SLICED_H
#define SIGMOTE_SLICED_H

#include <sigmote/client.h>
#include <sigmote/frames.h>
#include <sigmote/sliced_key.h>

#ifdef __cplusplus
extern "C" {
#endif

/* Private */
typedef struct sigmote_sliced_stream {
    sigmote_stream inner;
    sigmote_sliced_key *key;
} sigmote_sliced_stream;

/* Changes `stream` so that a long request or reply is spread over several polls. Call it for each
 * node, after TLS has wrapped its stream. `layer` must stay where it is. SIGMOTE_ERR_ENDPOINT if
 * the stream was never set up. */
sigmote_status sigmote_sliced_stream_wrap(sigmote_sliced_stream *layer, sigmote_stream *stream,
                                          sigmote_sliced_key *key);

/* As `sigmote_client_poll`, for a client whose link signs with `key`. While a signature is under
 * way it makes one slice, and asks to be called again at once. It also keeps each batch to as many
 * rows as can be encoded or hashed within the key's bound, but at least one. */
sigmote_status sigmote_sliced_poll(sigmote_sliced_key *key, sigmote_client *client,
                                   uint64_t *wake_ms);

/* The same in place of `sigmote_frames_poll`. */
sigmote_status sigmote_sliced_frames_poll(sigmote_sliced_key *key, sigmote_frames *frames,
                                          uint64_t *wake_ms);

#ifdef __cplusplus
}
#endif
#endif
