/* Sends a long message through a short buffer. The message's writer runs once for each bufferful,
 * from its start, and the window keeps only the part that is due. So a writer is straight-line code
 * with no state of its own, and the bytes of a source are read only when their turn has come. */
#ifndef SIGMOTE_WINDOW_H
#define SIGMOTE_WINDOW_H

#include <sigmote/io.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef struct sigmote_window {
    sigmote_sink sink; /* Takes small parts. Its `size` counts the whole message. */
    size_t start;
} sigmote_window;

/* Keeps `capacity` bytes from offset `start`. With a capacity of 0 it only measures. */
void sigmote_window_init(sigmote_window *window, uint8_t *buffer, size_t capacity, size_t start);

/* How many bytes are in the buffer. */
size_t sigmote_window_filled(const sigmote_window *window);

/* Writes `source` as it is, or as lower-case hex digits without a prefix. */
void sigmote_window_copy(sigmote_window *window, const sigmote_source *source);
void sigmote_window_hex(sigmote_window *window, const sigmote_source *source);

#ifdef __cplusplus
}
#endif
#endif
