/* The trail: a short mark of each batch that the outbox has formed, newest first. By it the client
 * knows a head as its own long after the batch has left the flights, as when a reorganisation steps
 * back to it or a withdrawn batch lands. It is a chain of records in the journal. */
#ifndef SIGMOTE_STORE_TRAIL_H
#define SIGMOTE_STORE_TRAIL_H

#include <sigmote/outbox.h>

enum { TRAIL_LINK_SIZE = 8, TRAIL_MARK_SIZE = 16, TRAIL_HASH_SIZE = 7 };

/* A record of one mark, to go in front of the state's trail. `passed` is as of that batch. */
void sigmote_trail_record(uint8_t out[TRAIL_LINK_SIZE + TRAIL_MARK_SIZE],
                          const sigmote_state *state, const sigmote_outcome *outcome,
                          uint32_t passed);

/* Sets `outcome->gap` and `*passed` from the mark of `outcome->head`; else SIGMOTE_END. */
sigmote_status sigmote_trail_find(const sigmote_outbox *outbox, sigmote_outcome *outcome,
                                  uint32_t *passed);

/* Counts the marks that are newer than that of `head`: all of them, with SIGMOTE_END, if it has
 * none.
 */
sigmote_status sigmote_trail_age(const sigmote_outbox *outbox, uint32_t *age,
                                 const sigmote_head *head);

/* How many marks fit beside the notes. */
static inline uint32_t sigmote_trail_room(const sigmote_outbox *outbox) {
    enum { FRAMES_OF_NOTES = 96, MOST = 256 };
    uint32_t budget = outbox->flash->sector_size / 4;
    uint32_t notes = FRAMES_OF_NOTES + outbox->state.notes[0].size + outbox->state.notes[1].size;
    uint32_t marks = budget > notes ? (budget - notes) / TRAIL_MARK_SIZE : 0;
    return marks < MOST ? marks : MOST;
}

/* Lowers `*end` to the first place after row `first` at which a marked batch ends. */
sigmote_status sigmote_trail_cut(const sigmote_outbox *outbox, uint64_t *end, uint64_t first);

/* How many marks outlast a move of the journal, at most. */
static inline uint32_t sigmote_trail_limit(const sigmote_flash *flash) {
    return flash->sector_size / 12 / TRAIL_MARK_SIZE;
}

/* Writes the newest `count` marks as one record's payload. */
void sigmote_trail_write(sigmote_sink *out, const sigmote_outbox *outbox, uint32_t count);

#endif
