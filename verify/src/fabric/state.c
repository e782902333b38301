#include "fabric/state.h"
#include <stdlib.h>

enum { FILTER_WORDS = 1 << 20, ID_SIZE = 32 };

sigmote_block_state *sigmote_block_state_new(sigmote_block_store *store) {
    sigmote_block_state *state = calloc(1, sizeof *state);
    if (state != NULL) {
        state->store = store;
        sigmote_memory_init(&state->ids.table, sizeof(id_state), SIZE_MAX);
        sigmote_memory_init(&state->keys.table, sizeof(key_state), SIZE_MAX);
    }
    return state;
}

void sigmote_block_state_free(sigmote_block_state *state) {
    if (state != NULL) {
        sigmote_memory_clear(&state->ids.table);
        sigmote_memory_clear(&state->keys.table);
        free(state->filter);
        free(state);
    }
}

/* Four bits of one word, so that a look costs one miss of the CPU's cache. */
static uint64_t *filter_word(const sigmote_block_state *state, uint64_t *bits, const void *value) {
    uint64_t hash = sigmote_memory_hash(value);
    *bits = 0;
    for (int i = 0; i < 4; i++) {
        *bits |= (uint64_t)1 << (hash >> 6 * i & 63);
    }
    return &state->filter[(hash >> 32) % FILTER_WORDS];
}

static bool may_be_stored(const sigmote_block_state *state, const void *value) {
    if (state->store->is_resumed || state->filter == NULL) {
        return state->store->is_resumed;
    }
    uint64_t bits, word = *filter_word(state, &bits, value);
    return (word & bits) == bits;
}

/* Room for what is unsaved: `each` bytes an entry, and then the keys. NULL if there is none. */
static void *start_saving(sigmote_block_state *state, const tier *from, size_t *count,
                          size_t each) {
    if (from->unsaved == NULL) {
        return NULL;
    }
    if (state->filter == NULL) {
        state->filter = calloc(FILTER_WORDS, sizeof *state->filter);
    }
    size_t size = 0;
    for (const unsaved *at = from->unsaved; at != NULL && state->filter != NULL; at = at->next) {
        uint64_t bits, *word = filter_word(state, &bits, at);
        *word |= bits;
        size += each + sigmote_memory_key(&from->table, at).size;
        ++*count;
    }
    void *room = size > 0 ? malloc(size) : NULL;
    state->lacks_memory |= room == NULL;
    return room;
}

static int compare_ids(const void *a, const void *b) {
    return memcmp(a, b, ID_SIZE);
}

static void save_ids(sigmote_block_state *state) {
    size_t count = 0;
    uint8_t *ids = start_saving(state, &state->ids, &count, 0), *at = ids;
    if (ids != NULL) {
        for (const unsaved *each = state->ids.unsaved; each != NULL; each = each->next) {
            at = span_copy(at, sigmote_memory_key(&state->ids.table, each));
        }
        qsort(ids, count, ID_SIZE, compare_ids);
        state->store->add_ids(state->store->context, ids, count);
        free(ids);
    }
    state->ids.unsaved = NULL;
}

static void save_keys(sigmote_block_state *state) {
    size_t count = 0;
    sigmote_block_key *keys = start_saving(state, &state->keys, &count, sizeof *keys), *row = keys;
    if (keys != NULL) {
        uint8_t *names = (uint8_t *)(keys + count), *at = names;
        for (unsaved *each = state->keys.unsaved; each != NULL; each = each->next, row++) {
            span name = sigmote_memory_key(&state->keys.table, each);
            key_state *key = (key_state *)each;
            *row = key->kept, row->name_size = (uint32_t)name.size;
            at = span_copy(at, name);
            key->is_unsaved = false;
        }
        state->store->put_keys(state->store->context, keys, names, count);
        free(keys);
    }
    state->keys.unsaved = NULL;
}

sigmote_status sigmote_block_state_flush(sigmote_block_state *state) {
    save_ids(state);
    save_keys(state);
    return state->lacks_memory ? SIGMOTE_ERR_SPACE : SIGMOTE_OK;
}

void sigmote_state_open_block(sigmote_block_state *state, const sigmote_block *block) {
    sigmote_block_store *store = state->store;
    span last = {store->last_hash, store->height > 0 ? sizeof store->last_hash : 0};
    store->is_whole &= block->number == store->height && span_equals(block->previous_hash, last);
    state->block = block->number;
    state->now++;
}

void sigmote_state_close_block(sigmote_block_state *state, const sigmote_block *block) {
    sigmote_block_store *store = state->store;
    store->is_whole &= block->fault == NULL;
    store->height = block->number + 1;
    memcpy(store->last_hash, block->hash, sizeof store->last_hash);
    while (state->ids.table.bytes + state->keys.table.bytes > store->cache_bytes) {
        bool are_ids = state->ids.table.bytes > state->keys.table.bytes;
        (are_ids ? save_ids : save_keys)(state);
        sigmote_memory_clear(are_ids ? &state->ids.table : &state->keys.table);
    }
}

id_state *sigmote_state_id(sigmote_block_state *state, const uint8_t id[32]) {
    bool is_new;
    id_state *found =
        sigmote_memory_find(&state->ids.table, &is_new, (span){id, ID_SIZE}, (span){0});
    if (found == NULL) {
        state->lacks_memory = true;
        return &state->no_id;
    }
    if (is_new &&
        !(may_be_stored(state, found) && state->store->has_id(state->store->context, id))) {
        found->first_seen = state->now;
        found->link.next = state->ids.unsaved, state->ids.unsaved = &found->link;
    }
    return found;
}

void sigmote_state_changed(sigmote_block_state *state, key_state *key) {
    if (!key->is_unsaved && key != &state->no_key) {
        key->is_unsaved = true;
        key->link.next = state->keys.unsaved, state->keys.unsaved = &key->link;
    }
}

key_state *sigmote_state_key(sigmote_block_state *state, const key_space *space, span name) {
    bool is_new;
    span prefix = {space->prefix, sizeof space->prefix};
    key_state *key = sigmote_memory_find(&state->keys.table, &is_new, prefix, name);
    if (key == NULL) {
        state->lacks_memory = true;
        return &state->no_key;
    }
    if (is_new && may_be_stored(state, key)) {
        span whole = sigmote_memory_key(&state->keys.table, key);
        state->store->get_key(state->store->context, &key->kept, &whole);
    }
    /* A peer purges private data as it commits the block after its last, hashes included. */
    bool is_known =
        (key->kept.flags & ~SIGMOTE_BLOCK_KEY_POLICY_UNSURE) == SIGMOTE_BLOCK_KEY_EXISTS;
    uint64_t age = state->block - key->kept.block;
    if (space->lifetime > 0 && is_known && age > 1 && age - 1 > space->lifetime) {
        key->kept = (sigmote_block_key){0};
        sigmote_state_changed(state, key);
    }
    return key;
}

sigmote_block_verdict sigmote_state_range(sigmote_block_state *state, const key_space *space,
                                          span query) {
    save_keys(state);
    span prefix = {space->prefix, sizeof space->prefix};
    return state->store->range_holds(state->store->context, &prefix, &query);
}
