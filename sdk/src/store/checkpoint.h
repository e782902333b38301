/* The stored form of an outbox's state. */
#ifndef SIGMOTE_STORE_CHECKPOINT_H
#define SIGMOTE_STORE_CHECKPOINT_H

#include <sigmote/outbox.h>

/* Upper bounds, with every varint at its longest. */
enum { CHECKPOINT_BASE_SIZE = 632, CHECKPOINT_FLIGHT_SIZE = 90 };

/* `tails` are the serials of the logs' oldest sectors. Writing leaves both arguments unchanged. */
void sigmote_checkpoint_write(sigmote_sink *out, sigmote_state *state, uint32_t tails[2]);
sigmote_status sigmote_checkpoint_read(sigmote_state *state, uint32_t tails[2],
                                       const sigmote_source *in);

#endif
