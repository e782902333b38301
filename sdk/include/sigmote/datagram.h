/* What a board supplies to carry small frames, and CoAP for UDP. See docs/device/frames.md. */
#ifndef SIGMOTE_DATAGRAM_H
#define SIGMOTE_DATAGRAM_H

#include <sigmote/status.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

/* Anything that carries a frame whole or not at all: UDP, MQTT, LoRaWAN or BLE. It may lose, repeat
 * and reorder them. No call blocks. A setting that is left 0 takes the default in brackets. */
typedef struct sigmote_datagram {
    void *context;
    /* SIGMOTE_OK once the frame is on its way. SIGMOTE_PENDING has it offered again later. */
    sigmote_status (*send)(void *context, const uint8_t *frame, size_t size);
    /* SIGMOTE_OK with a frame that has come, or SIGMOTE_PENDING. It drops one that is too large. */
    sigmote_status (*receive)(void *context, size_t *received, uint8_t *out, size_t capacity);
    uint8_t *buffer; /* Frames are built and received here. */
    size_t size;     /* Of the buffer, and so of the largest frame. */
    uint32_t ask_ms; /* How long an acknowledgement may take before it is asked for again. [1 h] */
    uint32_t retry_ms; /* From SIGMOTE_PENDING to the next `send`, which may set it. [100 ms] */
} sigmote_datagram;

#define SIGMOTE_COAP_PORT 5683
#define SIGMOTE_COAP_OVERHEAD 9

/* Each frame as a non-confirmable POST to /f (RFC 7252), and each acknowledgement as its response.
 */
typedef struct sigmote_coap {
    sigmote_datagram datagram; /* For the frames. Its `ask_ms` is 5 s, unless that of UDP is set. */
    /* Private */
    const sigmote_datagram *udp;
} sigmote_coap;

/* `udp` must outlive `coap`, which works in its buffer. SIGMOTE_ERR_ARGUMENT if a part is missing.
 */
sigmote_status sigmote_coap_init(sigmote_coap *coap, const sigmote_datagram *udp);

#ifdef __cplusplus
}
#endif
#endif
