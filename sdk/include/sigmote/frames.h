/* Delivers an outbox's rows to `sigmote relay` in small frames, over a link that loses some and
 * seldom answers. It takes the place of the client. See docs/device/frames.md.
 *
 *     sigmote_frames_agree(config.secret, &key, relay_key);
 *     sigmote_frames_init(&frames, &config);
 *     sigmote_frames_poll(&frames, &wake_ms);
 */
#ifndef SIGMOTE_FRAMES_H
#define SIGMOTE_FRAMES_H

#include <sigmote/client.h>
#include <sigmote/datagram.h>
#include <sigmote/ecdsa.h>

#ifdef __cplusplus
extern "C" {
#endif

#define SIGMOTE_FRAMES_VERSION 1
#define SIGMOTE_FRAME_MIN 51   /* The datagram must carry this much, both ways. */
#define SIGMOTE_FRAME_MAX 1024 /* A larger one is not filled. */
#define SIGMOTE_FRAMES_BUFFER_MIN 128

/* A setting that is left 0 takes the default in brackets. */
typedef struct sigmote_frames_config {
    sigmote_outbox *outbox;
    const sigmote_datagram *datagram;
    const sigmote_clock *clock;
    sigmote_key *key;   /* On secp256k1. */
    uint8_t secret[32]; /* From `sigmote_frames_agree`, or the same ECDH in a secure element. */
    uint64_t chain_id;  /* With `contract`, the only place where its signatures count. */
    uint8_t contract[20];
    uint8_t *buffer; /* Holds one batch: 68 bytes, the channels' names and the rows. */
    size_t buffer_size;
    sigmote_value *values; /* Working space: two for each channel. */
    size_t value_count;

    uint32_t max_rows;    /* In one batch. [as many as fit] */
    uint32_t gather_rows; /* Send once this many rows wait, [1, or no limit with `gather_ms`] */
    uint32_t gather_ms;   /* or once the oldest is this old. [no limit] */
    sigmote_inbox *inbox; /* Each poll stores its rows. [none] */
    bool in_clear;        /* Take over an outbox whose client has encrypted rows. [refuse it] */
} sigmote_frames_config;

/* Private: the frames that are going out. */
typedef struct sigmote_burst {
    uint16_t first; /* The low bits of the batch's first sequence number. */
    uint16_t size;  /* Of the message in the buffer. */
    uint16_t tip;   /* The low bits of the sequence number that the ask reaches up to. */
    uint8_t left;   /* Pieces still to send, */
    uint8_t index;  /* of which this is the next. */
    bool to_sign;
    bool to_greet;
    bool to_ask;
} sigmote_burst;

typedef struct sigmote_frames {
    sigmote_status problem; /* What holds delivery up, as far as the device knows. */
    /* Private */
    sigmote_burst burst;
    bool window_full;
    bool ask_put_off;
    bool short_steps;
    uint8_t failures;
    uint8_t doublings;
    uint8_t lacks_size;
    uint32_t lacks_from;
    uint8_t lacks[12];
    const sigmote_datagram *datagram;
    sigmote_key *key;
    uint64_t ask_at;
    uint64_t hold_until;
    sigmote_gathering gathering;
    sigmote_cursor cursor;
    sigmote_client_config rows;
    uint8_t domain[32];
    uint8_t tag_key[32];
} sigmote_frames;

/* The secret that a device shares with the relay whose public key this is, as `sigmote relay`
 * prints it. It takes as long as three signatures, so a device may store it beside its key.
 * SIGMOTE_ERR_KEY if that is no key. */
SIGMOTE_MUST_USE
sigmote_status sigmote_frames_agree(uint8_t secret[32], const sigmote_software_key *key,
                                    const uint8_t relay_key[65]);

/* The outbox is open. `config` is not kept, so wipe its secret; what it points to is. It needs no
 * network. Where a part is missing, the status names it: SIGMOTE_ERR_KEY for the key or the secret,
 * _CHAIN_ID, _CLOCK, _ENDPOINT for the datagram, _SPACE for a buffer, or else _ARGUMENT. Frames
 * are not encrypted, so an outbox that has had sealed batches gives _UNSUPPORTED without
 * `in_clear`. */
SIGMOTE_MUST_USE
sigmote_status sigmote_frames_init(sigmote_frames *frames, const sigmote_frames_config *config);

/* Takes one short step, and sets `*wake_ms` to the ticks at which the next is due. Poll earlier
 * after appending a row, or when a frame has come. The answer is
 *   SIGMOTE_OK       every row is final, and freed;
 *   SIGMOTE_PENDING  some are not. The device may sleep until `*wake_ms`, and may lose its RAM;
 *   anything else    why delivery is held up. Nothing is lost, and it tries again.
 * Other tasks may use the outbox meanwhile. */
sigmote_status sigmote_frames_poll(sigmote_frames *frames, uint64_t *wake_ms);

/* Sends the rows stored so far without gathering more, and asks for an acknowledgement now. */
void sigmote_frames_flush(sigmote_frames *frames);

/* `sigmote_outbox_progress` has the rest. */
typedef struct sigmote_frames_facts {
    uint64_t sent;       /* The rows before this one have gone out, */
    uint64_t final;      /* and those before this one are acknowledged as final. */
    uint32_t unanswered; /* Asks since the last that the relay was heard to answer. */
    bool sending; /* Frames are ready to go, which a reset would put off until the next ask. */
} sigmote_frames_facts;

/* Only for the task that polls. */
sigmote_frames_facts sigmote_frames_progress(const sigmote_frames *frames);

#ifdef __cplusplus
}
#endif
#endif
