/* A relay's pieces of messages, as docs/reference/formats/frames.md has them. */
#ifndef SIGMOTE_TESTS_SIM_FRAMES_PIECES_H
#define SIGMOTE_TESTS_SIM_FRAMES_PIECES_H

#include "sim/sim.h"

enum { MOST_PIECES = 64, PIECE_ROOM = AIR_FRAME_SIZE, MOST_MESSAGES = 320, LACKS_EVERYTHING = 15 };

typedef struct gathered {
    unsigned session;
    uint64_t first;
    uint8_t variant, count, size;
    uint8_t have;
    uint64_t plain; /* A bit for each uncoded piece that has come. */
    bool spent, counted;
    uint8_t indexes[MOST_PIECES];
    uint8_t pieces[MOST_PIECES][PIECE_ROOM];
} gathered;

void pieces_forget(void);

/* `name` has the fields before `have`. Returns whether the piece makes its message whole. */
bool pieces_add(const gathered *name, uint8_t index, const uint8_t *piece);

/* The messages that it holds, until NULL. One that was dropped has a `count` of 0. */
gathered *pieces_at(size_t index);
void pieces_drop(gathered *message);

/* Writes a whole message without its padding. Returns its size, or 0 if it is malformed. */
size_t pieces_decode(uint8_t out[MOST_PIECES * PIECE_ROOM], const gathered *message);

/* Writes the runs of an acknowledgement: nothing is needed up to `held`. Returns their size. */
size_t pieces_lacks(uint8_t out[12], unsigned session, uint64_t final, uint64_t held, uint64_t tip);

unsigned pieces_loss(void);

#endif
