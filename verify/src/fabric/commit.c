/* What a peer's ledger does with an endorsed transaction: checks that all it read still stands, and
 * then applies its writes. */
#include "fabric/judge.h"

enum { READS = 1, RANGES = 2, WRITES = 3, HASHED_WRITES = 2 };

/* Fabric adds these up, so a key that is written twice counts as something else. So it does here.
 */
enum { PUT = 1, SET_METADATA = 2, CLEAR_METADATA = 4, DELETE = 8 };

static const span validation_parameter = {(const uint8_t *)"VALIDATION_PARAMETER", 20};

bool sigmote_next_write(write_walk *walk) {
    uint32_t field = walk->scope->is_hashed ? HASHED_WRITES : WRITES;
    while (!sigmote_wire_next(&walk->rest, &walk->bytes, field + walk->in_metadata)) {
        if (walk->in_metadata || !walk->scope->sets_key_policy) {
            return false;
        }
        walk->in_metadata = true, walk->rest = walk->scope->set;
    }
    return sigmote_wire_read(&walk->fields, walk->bytes, SHAPE_FLAT);
}

static bool read_stands(const sigmote_block_state *state, const key_state *key, span read,
                        bool has_version) {
    if (key->written == state->now || has_version != (key->kept.flags & SIGMOTE_BLOCK_KEY_EXISTS)) {
        return false;
    }
    wire_message version;
    sigmote_wire_merge(&version, read, 2);
    return version.integer[1] == key->kept.block && version.integer[2] == key->kept.transaction;
}

/* False at the first conflict. */
static bool check_reads(const hearing *h, sigmote_block_transaction *tx,
                        const sigmote_block_scope *scope) {
    const char *unsure = "it read what an unchecked transaction may have written";
    const key_space *space = NULL;
    span each;
    for (span rest = scope->set; sigmote_wire_next(&rest, &each, READS);) {
        wire_message read;
        sigmote_wire_read(&read, each, SHAPE_FLAT);
        space = space ? space : &sigmote_judge_scope(h, scope)->space;
        const key_state *key = sigmote_state_key(h->state, space, read.bytes[1]);
        if (key->kept.flags & SIGMOTE_BLOCK_KEY_UNSURE) {
            doubt(tx, unsure);
        } else if (!read_stands(h->state, key, each, read.count[2] > 0)) {
            refuse(tx, SIGMOTE_TX_MVCC_READ_CONFLICT, "a key that it read has changed since");
            return false;
        }
    }
    for (span rest = scope->set; !scope->is_hashed && sigmote_wire_next(&rest, &each, RANGES);) {
        sigmote_block_verdict verdict =
            sigmote_state_range(h->state, &sigmote_judge_scope(h, scope)->space, each);
        if (verdict == SIGMOTE_BLOCK_UNMET) {
            refuse(tx, SIGMOTE_TX_PHANTOM_READ_CONFLICT, "a range that it read has changed since");
            return false;
        }
        if (verdict != SIGMOTE_BLOCK_MET) {
            doubt(tx, unsure);
        }
    }
    return true;
}

static bool check_all_reads(const hearing *h, sigmote_block_transaction *tx) {
    wire_message space, collection;
    for (span rest = tx->results, data, each; sigmote_wire_next(&rest, &data, 2);) {
        sigmote_wire_read(&space, data, SHAPE_FLAT);
        sigmote_block_scope scope = {.chaincode = space.bytes[1], .set = space.bytes[2]};
        if (!check_reads(h, tx, &scope)) {
            return false;
        }
        while (space.count[3] > 0 && sigmote_wire_next(&data, &each, 3)) {
            sigmote_wire_read(&collection, each, SHAPE_FLAT);
            scope.collection = collection.bytes[1], scope.set = collection.bytes[2];
            scope.is_hashed = true;
            if (!check_reads(h, tx, &scope)) {
                return false;
            }
        }
    }
    return true;
}

/* To write nothing is to delete. */
static bool deletes(const write_walk *walk) {
    static const uint8_t hash_of_nothing[32] = {
        0xe3, 0xb0, 0xc4, 0x42, 0x98, 0xfc, 0x1c, 0x14, 0x9a, 0xfb, 0xf4,
        0xc8, 0x99, 0x6f, 0xb9, 0x24, 0x27, 0xae, 0x41, 0xe4, 0x64, 0x9b,
        0x93, 0x4c, 0xa4, 0x95, 0x99, 0x1b, 0x78, 0x52, 0xb8, 0x55,
    };
    span value = walk->fields.bytes[3];
    return walk->fields.integer[2] != 0 || value.size == 0 ||
           (walk->scope->is_hashed && span_equals(value, (span){hash_of_nothing, 32}));
}

static void note_operation(const sigmote_block_store *store, key_state *key,
                           const write_walk *walk) {
    if (!walk->in_metadata) {
        key->operations += deletes(walk) ? DELETE : PUT;
    } else if (walk->fields.count[2] == 0) {
        key->operations += CLEAR_METADATA;
    } else {
        span policy = {0}, each;
        for (span rest = walk->bytes; sigmote_wire_next(&rest, &each, 2);) {
            wire_message entry;
            sigmote_wire_read(&entry, each, SHAPE_FLAT);
            policy = span_equals(entry.bytes[1], validation_parameter) ? entry.bytes[2] : policy;
        }
        key->operations += SET_METADATA;
        key->new_policy = policy.size > 0 ? store->number_policy(store->context, &policy) : 0;
    }
}

static void apply(sigmote_block_state *state, key_state *key, uint32_t place, bool is_sure) {
    sigmote_block_key *kept = &key->kept;
    bool only_puts = key->operations <= PUT, puts = only_puts || key->operations & PUT;
    bool is_deleted = key->operations & DELETE;
    if (!is_sure || (!puts && !is_deleted && kept->flags & SIGMOTE_BLOCK_KEY_UNSURE)) {
        bool keeps_policy = only_puts || kept->policy + key->new_policy == 0;
        kept->flags |=
            SIGMOTE_BLOCK_KEY_UNSURE | (keeps_policy ? 0 : SIGMOTE_BLOCK_KEY_POLICY_UNSURE);
    } else if (is_deleted) {
        *kept = (sigmote_block_key){0};
    } else if (puts || kept->flags & SIGMOTE_BLOCK_KEY_EXISTS) {
        uint32_t unsure = only_puts ? kept->flags & SIGMOTE_BLOCK_KEY_POLICY_UNSURE : 0;
        *kept = (sigmote_block_key){state->block, place, only_puts ? kept->policy : key->new_policy,
                                    SIGMOTE_BLOCK_KEY_EXISTS | unsure, 0};
    } else {
        return; /* Metadata for a key that does not exist */
    }
    key->written = state->now;
    sigmote_state_changed(state, key);
}

static void apply_writes(const hearing *h, const sigmote_block_transaction *tx, uint32_t place) {
    key_state *touched = NULL;
    for (size_t i = 0; i < tx->scope_count; i++) {
        const sigmote_block_scope *scope = &h->run->scopes[tx->first_scope + i];
        const key_space *space = &sigmote_judge_scope(h, scope)->space;
        for (write_walk walk = walk_writes(scope); sigmote_next_write(&walk);) {
            key_state *key = sigmote_state_key(h->state, space, walk.fields.bytes[1]);
            if (!key->is_touched) {
                key->is_touched = true, key->operations = 0, key->new_policy = 0;
                key->next_touched = touched, touched = key;
            }
            note_operation(h->state->store, key, &walk);
        }
    }
    for (; touched != NULL; touched = touched->next_touched) {
        apply(h->state, touched, place, tx->code == SIGMOTE_TX_VALID);
        touched->is_touched = false;
    }
}

/* CouchDB reserves keys and JSON fields that start with "_", and the field "~version". */
static bool couchdb_may_refuse(const hearing *h, const sigmote_block_transaction *tx) {
    for (size_t i = 0; i < tx->scope_count; i++) {
        write_walk walk = walk_writes(&h->run->scopes[tx->first_scope + i]);
        while (!walk.scope->is_hashed && sigmote_next_write(&walk) && !walk.in_metadata) {
            span key = walk.fields.bytes[1], value = walk.fields.bytes[3];
            bool is_reserved = key.size == 0 || key.data[0] == '_';
            for (size_t at = 1; at < value.size; at++) {
                uint8_t next = value.data[at];
                is_reserved |=
                    value.data[at - 1] == '"' && (next == '_' || next == '~' || next == '\\');
            }
            if (is_reserved) {
                return true;
            }
        }
    }
    return false;
}

void sigmote_commit(const hearing *h, sigmote_block_transaction *tx, uint32_t place) {
    if (tx->peer_flag == SIGMOTE_TX_INVALID_WRITESET && couchdb_may_refuse(h, tx)) {
        doubt(tx, "only CouchDB would refuse its writes, and no block names the peer's database");
    }
    if (!h->state->store->is_whole) {
        doubt(tx, "its id and its reads depend on blocks that are missing; start from block 0");
    } else if (!check_all_reads(h, tx)) {
        return;
    }
    apply_writes(h, tx, place);
}
