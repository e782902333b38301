/* The ids and keys that the blocks so far have left behind: a cache in front of the store. */
#ifndef SIGMOTE_FABRIC_STATE_H
#define SIGMOTE_FABRIC_STATE_H

#include "fabric/memory.h"

/* A stamp stands for a block. Nothing leaves the cache within a block, so the stamps tell what the
 * block in hand has done. */
typedef uint32_t stamp;

typedef struct unsaved {
    struct unsaved *next;
} unsaved;

typedef struct id_state {
    unsaved link;
    stamp first_seen;
    sigmote_block_verdict endorsed; /* The best of its transactions in that block */
} id_state;

typedef struct key_state {
    unsaved link;
    sigmote_block_key kept;
    stamp written, policy_written;
    sigmote_block_verdict policy_writer; /* Whether that transaction was endorsed */
    bool is_unsaved;
    /* What the transaction in hand does to it */
    bool is_touched;
    uint8_t operations;
    uint32_t new_policy;
    struct key_state *next_touched;
} key_state;

typedef struct tier {
    memory table;
    unsaved *unsaved;
} tier;

struct sigmote_block_state {
    sigmote_block_store *store;
    stamp now;
    uint64_t block;
    bool lacks_memory;
    tier ids, keys;
    uint64_t *filter; /* Bloom's, of all that went to the store, so that few misses reach it */
    id_state no_id;   /* These two stand in when memory runs out. */
    key_state no_key;
};

void sigmote_state_open_block(sigmote_block_state *state, const sigmote_block *block);
void sigmote_state_close_block(sigmote_block_state *state, const sigmote_block *block);

/* Records the id if it is new. */
id_state *sigmote_state_id(sigmote_block_state *state, const uint8_t id[32]);

/* A scope, as the state knows it. */
typedef struct key_space {
    uint8_t prefix[16];
    uint64_t lifetime;
} key_space;

key_state *sigmote_state_key(sigmote_block_state *state, const key_space *space, span name);
void sigmote_state_changed(sigmote_block_state *state, key_state *key);
sigmote_block_verdict sigmote_state_range(sigmote_block_state *state, const key_space *space,
                                          span query);

#endif
