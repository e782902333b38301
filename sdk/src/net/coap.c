#include "base/bytes.h"
#include "base/tiny.h"
#include <sigmote/datagram.h>

enum { VERSION = 1, CONFIRMABLE = 0, NON_CONFIRMABLE = 1, ACKNOWLEDGEMENT = 2, HEADER_SIZE = 4 };
enum { POST = 0x02, SUCCESS_CLASS = 2, URI_PATH = 11, PAYLOAD_MARKER = 0xff, MAX_TOKEN = 8 };
enum { ID_SIZE = 2, ASK_MS = 5000 };

/* A frame ends in its tag, which serves as the message's id and as its token. So neither repeats
 * after a reset, when a server would take the message for a copy. */
static sigmote_status send(void *context, const uint8_t *frame, size_t size) {
    sigmote_coap *coap = context;
    const sigmote_datagram *udp = coap->udp;
    if (size < ID_SIZE || size > coap->datagram.size) {
        return SIGMOTE_ERR_ARGUMENT;
    }
    const uint8_t *id = frame + size - ID_SIZE;
    const uint8_t opening[SIGMOTE_COAP_OVERHEAD] = {VERSION << 6 | NON_CONFIRMABLE << 4 | ID_SIZE,
                                                    POST,
                                                    id[0],
                                                    id[1],
                                                    id[0],
                                                    id[1],
                                                    URI_PATH << 4 | 1,
                                                    'f',
                                                    PAYLOAD_MARKER};
    move_bytes(udp->buffer + sizeof opening, frame, size);
    memcpy(udp->buffer, opening, sizeof opening);
    sigmote_status status = udp->send(udp->context, udp->buffer, sizeof opening + size);
    coap->datagram.retry_ms = udp->retry_ms;
    return status;
}

/* An option's delta or length, whose nibble may call for more bytes. SIZE_MAX if they are wrong. */
static size_t extended(unsigned nibble, const uint8_t *message, size_t size, size_t *at) {
    size_t more = nibble < 13 ? 0 : nibble - 12;
    if (more > 2 || more > size - *at) {
        return SIZE_MAX;
    }
    const uint8_t *bytes = message + *at;
    *at += more;
    return more == 0 ? nibble : more == 1 ? 13U + bytes[0] : 269U + bytes[0] * 256U + bytes[1];
}

/* Where the payload of a successful response starts, or 0. Its token proves nothing, and is passed
 * over: the payload has a tag. */
static size_t payload_at(const uint8_t *message, size_t size) {
    if (size < HEADER_SIZE || message[0] >> 6 != VERSION || message[1] >> 5 != SUCCESS_CLASS ||
        (message[0] & 15) > MAX_TOKEN) {
        return 0;
    }
    for (size_t at = HEADER_SIZE + (message[0] & 15U); at < size;) {
        uint8_t option = message[at++];
        if (option == PAYLOAD_MARKER) {
            return at < size ? at : 0;
        }
        size_t delta = extended(option >> 4, message, size, &at);
        size_t length = extended(option & 15, message, size, &at);
        if (delta == SIZE_MAX || length > size - at) {
            return 0;
        }
        at += length;
    }
    return 0;
}

static sigmote_status receive(void *context, size_t *received, uint8_t *out, size_t capacity) {
    const sigmote_datagram *udp = ((const sigmote_coap *)context)->udp;
    const uint8_t *message = udp->buffer;
    size_t size = 0;
    *received = 0;
    TRY(udp->receive(udp->context, &size, udp->buffer, udp->size));
    size_t at = payload_at(message, size);
    if (at == 0 || size - at > capacity) {
        return SIGMOTE_OK; /* As an empty frame, so that what waits behind it is read at once. */
    }
    if ((message[0] >> 4 & 3) == CONFIRMABLE) { /* A proxy may answer so. */
        const uint8_t empty[] = {VERSION << 6 | ACKNOWLEDGEMENT << 4, 0, message[2], message[3]};
        (void)udp->send(udp->context, empty, sizeof empty);
    }
    *received = size - at;
    move_bytes(out, message + at, *received);
    return SIGMOTE_OK;
}

sigmote_status sigmote_coap_init(sigmote_coap *coap, const sigmote_datagram *udp) {
    *coap = (sigmote_coap){0};
    if (udp == NULL || udp->send == NULL || udp->receive == NULL || udp->buffer == NULL ||
        udp->size <= SIGMOTE_COAP_OVERHEAD) {
        return SIGMOTE_ERR_ARGUMENT;
    }
    coap->udp = udp;
    coap->datagram = (sigmote_datagram){.context = coap,
                                        .send = send,
                                        .receive = receive,
                                        .buffer = udp->buffer + SIGMOTE_COAP_OVERHEAD,
                                        .size = udp->size - SIGMOTE_COAP_OVERHEAD,
                                        .ask_ms = udp->ask_ms != 0 ? udp->ask_ms : ASK_MS};
    return SIGMOTE_OK;
}
