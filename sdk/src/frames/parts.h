/* The parts of the sender of frames, for each other. docs/reference/formats/frames.md has the
 * bytes.
 *
 * It keeps no flights, of which a day without a downlink would need too many. A batch counts as
 * `confirmed` once it is formed, and only leaves a mark in the trail. To send more of it, the
 * sender steps back to the final head as after a reorganisation, and forms the same batches again.
 */
#ifndef SIGMOTE_FRAMES_PARTS_H
#define SIGMOTE_FRAMES_PARTS_H

#include <sigmote/frames.h>

/* A message is laid over its batch's header, so that the body stays where it was formed. */
enum { AT_FORM = 64, AT_BODY = 67, AT_BATCH = AT_BODY - SIGMOTE_BATCH_HEADER_SIZE };
enum { MAX_PIECES = 64, PIECE_OVERHEAD = 10, FIRST_CODED = 128, LACKS_ALL = 15 };
enum { MAX_BATCH_ROWS = 8192, MAX_MESSAGE = 16384 };

/* What outlasts a reset, in fields of the state that only a client would use otherwise. */
#define ASKED(state) ((state)->terms.attempt)   /* The number of the last ask, */
#define ANSWERED(state) ((state)->terms.nonce)  /* of the last that was answered, */
#define REPAIRED(state) ((state)->terms.fee)    /* and of the last before the latest repairs. */
#define LOSS(state) ((state)->terms.tip)        /* In sixteenths, as the relay last said. */
#define PROVEN(state) ((state)->terms.more_gas) /* Under this key the stream was seen to exist. */
#define KNOWN(state) ((state)->has_terms)       /* The relay needs no hello. */

typedef struct sigmote_ack {
    uint32_t number;
    sigmote_status status;
    bool moving; /* The stream's latest head is not its final one. */
    uint8_t loss;
    uint32_t next; /* The low bits of the final head's. */
    const uint8_t *hash;
    const uint8_t *lacks;
    size_t lacks_size;
} sigmote_ack;

static inline bool sigmote_burst_is_on(const sigmote_burst *burst) {
    return burst->left > 0 || burst->to_ask;
}

/* poll.c */

/* Goes on with the wait for an answer that a reset or deep sleep broke off. */
void sigmote_frames_resume_asking(sigmote_frames *frames, uint64_t now);

/* message.c: what is left of a signed batch once all is left out that the relay can work out. */

/* Forms the next batch in the buffer. */
sigmote_status sigmote_message_form(sigmote_frames *frames, sigmote_outcome *outcome, uint64_t now);

/* Makes that batch the burst's message, unless the relay has it. */
void sigmote_message_begin(sigmote_frames *frames, bool is_new);

sigmote_status sigmote_message_sign(sigmote_frames *frames);

/* frame.c */

/* How many pieces the burst's message is cut into. */
size_t sigmote_frame_pieces(const sigmote_frames *frames);

/* Builds the burst's next frame in the datagram's buffer. `*rest` is the burst once that is sent.
 */
size_t sigmote_frame_write(const sigmote_frames *frames, sigmote_burst *rest);

/* False unless the datagram's buffer holds the relay's answer to one of the last 256 asks. */
bool sigmote_frame_read_ack(const sigmote_frames *frames, sigmote_ack *ack, size_t size);

/* How many more pieces the relay needs of the batch that starts at `first`, or LACKS_ALL. */
unsigned sigmote_frame_lack(const sigmote_frames *frames, uint32_t first);

/* erasure.c */

/* Piece `index` of a message in pieces of `piece_size` bytes, which is padded with zeros. */
void sigmote_erasure_piece(uint8_t *out, size_t piece_size, uint8_t index, const uint8_t *message,
                           size_t size);

/* hear.c */

/* Frees what the relay calls final, and steps back to there if it lacks anything. */
sigmote_status sigmote_frames_hear(sigmote_frames *frames, const sigmote_ack *ack, uint64_t now);

#endif
