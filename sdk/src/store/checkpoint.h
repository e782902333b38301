/* The stored form of an outbox's state. */
#ifndef SIGMOTE_STORE_CHECKPOINT_H
#define SIGMOTE_STORE_CHECKPOINT_H

#include <sigmote/outbox.h>

/* Upper bounds, with every varint at its longest. */
enum { CHECKPOINT_BASE_SIZE = 515, CHECKPOINT_FLIGHT_SIZE = 90 };

/* What a checkpoint says of the logs. */
typedef struct log_marks {
    uint32_t tails[2]; /* The serials of their oldest sectors. */
    uint64_t next;     /* Every pending row before this was reported stored. */
} log_marks;

/* Writing leaves both arguments unchanged. */
void sigmote_checkpoint_write(sigmote_sink *out, sigmote_state *state, log_marks *logs);

/* `state` starts zeroed. `version` is that of the checkpoint's sector. */
sigmote_status sigmote_checkpoint_read(sigmote_state *state, log_marks *logs,
                                       const sigmote_source *in, unsigned version);

#endif
