#include "base/bytes.h"
#include "crypto/equal.h"
#include "frames/parts.h"
#include <sigmote/hmac.h>

enum { HELLO = 0x00, ACK = 0x08, PIECE = 0x10, ASK = 0x20, VERSION = SIGMOTE_FRAMES_VERSION << 6 };
enum { HANDLE_SIZE = 2, ASK_SIZE = 6, TAG_SIZE = 3, HELLO_TAG_SIZE = 2, ACK_TAG_SIZE = 8 };
enum { AT_STATUS = 1, AT_NUMBER = 2, AT_NEXT = 3, AT_HASH = 7, AT_LACKS = 31, MOVING = 0x80 };
enum { AT_X = 1, AT_LAST_OF_Y = 64 };

/* `number` is that of the ask which an acknowledgement answers, and else 0. */
static void tag(const sigmote_frames *frames, uint8_t out[32], size_t size, uint32_t number) {
    sigmote_hmac_sha256_context hmac;
    store_be32(out, number);
    sigmote_hmac_sha256_init(&hmac, frames->tag_key, sizeof frames->tag_key);
    sigmote_hmac_sha256_update(&hmac, sigmote_outbox_stream(frames->rows.outbox),
                               SIGMOTE_STREAM_ID_SIZE);
    sigmote_hmac_sha256_update(&hmac, out, 4);
    sigmote_hmac_sha256_update(&hmac, frames->datagram->buffer, size);
    sigmote_hmac_sha256_final(&hmac, out);
}

/* Puts the tag of the frame's first `size` bytes at `end`, and returns what follows it. */
static uint8_t *put_tag(const sigmote_frames *frames, uint8_t *end, size_t size, size_t tag_size) {
    uint8_t full[32];
    tag(frames, full, size, 0);
    memcpy(end, full, tag_size);
    return end + tag_size;
}

static uint8_t *put_be16(uint8_t *out, uint32_t value) {
    *out++ = (uint8_t)(value >> 8);
    *out++ = (uint8_t)value;
    return out;
}

static size_t largest(const sigmote_frames *frames) {
    return min_size(frames->datagram->size, SIGMOTE_FRAME_MAX);
}

size_t sigmote_frame_pieces(const sigmote_frames *frames) {
    return (frames->burst.size - 1U) / (largest(frames) - PIECE_OVERHEAD) + 1;
}

static uint8_t *write_hello(const sigmote_frames *frames, uint8_t *frame) {
    const uint8_t *key = frames->key->public_key;
    frame[0] = VERSION | HELLO | (key[AT_LAST_OF_Y] & 1);
    memcpy(frame + 1, key + AT_X, 32);
    memcpy(frame + 33, sigmote_outbox_stream(frames->rows.outbox), SIGMOTE_STREAM_ID_SIZE);
    return frame + 33 + SIGMOTE_STREAM_ID_SIZE;
}

static uint8_t *write_rest(const sigmote_frames *frames, sigmote_burst *rest, uint8_t *frame) {
    const uint8_t *message = frames->rows.buffer;
    size_t count = rest->left > 0 ? sigmote_frame_pieces(frames) : 0;
    size_t piece_size = count > 0 ? (rest->size - 1U) / count + 1 : 0;
    uint8_t *end = put_tag(frames, frame + 1, 0, HANDLE_SIZE);
    frame[0] = VERSION;
    if (rest->to_ask && rest->left <= 1 &&
        piece_size + PIECE_OVERHEAD + ASK_SIZE <= largest(frames)) {
        frame[0] |= ASK;
        store_be32(end, ASKED(&frames->rows.outbox->state));
        end = put_be16(end + 4, rest->tip);
        rest->to_ask = false;
    }
    if (count > 0) {
        frame[0] |= PIECE | (message[31] & 15); /* The end of `r` tells two messages apart. */
        end = put_be16(end, rest->first);
        *end++ = (uint8_t)count;
        *end++ = rest->index;
        sigmote_erasure_piece(end, piece_size, rest->index, message, rest->size);
        end += piece_size;
        rest->left--;
        bool plain = rest->index + 1U < count;
        rest->index = (uint8_t)((rest->index + 1U) | (plain ? 0 : FIRST_CODED));
    }
    return end;
}

size_t sigmote_frame_write(const sigmote_frames *frames, sigmote_burst *rest) {
    uint8_t *frame = frames->datagram->buffer;
    bool greets = frames->burst.to_greet;
    *rest = frames->burst;
    rest->to_greet = false;
    uint8_t *end = greets ? write_hello(frames, frame) : write_rest(frames, rest, frame);
    end = put_tag(frames, end, (size_t)(end - frame), greets ? HELLO_TAG_SIZE : TAG_SIZE);
    return (size_t)(end - frame);
}

bool sigmote_frame_read_ack(const sigmote_frames *frames, sigmote_ack *ack, size_t size) {
    const uint8_t *frame = frames->datagram->buffer;
    if (size < AT_LACKS + ACK_TAG_SIZE || size > SIGMOTE_FRAME_MIN ||
        (frame[0] & ~7) != (VERSION | ACK)) {
        return false;
    }
    uint32_t asked = ASKED(&frames->rows.outbox->state);
    uint8_t full[32];
    size -= ACK_TAG_SIZE;
    *ack = (sigmote_ack){.number = asked - (uint8_t)(asked - frame[AT_NUMBER]),
                         .status = (sigmote_status)(frame[AT_STATUS] & ~MOVING),
                         .moving = frame[AT_STATUS] & MOVING,
                         .loss = frame[0] & 7,
                         .next = load_be32(frame + AT_NEXT),
                         .hash = frame + AT_HASH,
                         .lacks = frame + AT_LACKS,
                         .lacks_size = size - AT_LACKS};
    tag(frames, full, size, ack->number);
    return ack->number <= asked && secrets_equal(full, frame + size, ACK_TAG_SIZE);
}

unsigned sigmote_frame_lack(const sigmote_frames *frames, uint32_t first) {
    uint32_t offset = first - frames->lacks_from;
    uint32_t run = 0;
    for (size_t i = 0; i < frames->lacks_size; i++) {
        run = run << 7 | (frames->lacks[i] & 0x7fU);
        if (frames->lacks[i] < 0x80) {
            if (offset < run >> 4) {
                return run & 15;
            }
            offset -= run >> 4;
            run = 0;
        }
    }
    return 0;
}
