/* One envelope, checked in the peer's order so that the first fault gets the peer's code. Each step
 * returns whether to go on. */
#include "fabric/run.h"
#include <sigmote/hex.h>

enum { CONFIG = 1, CONFIG_UPDATE = 2, ENDORSER_TRANSACTION = 3 };

static const span lifecycle = {(const uint8_t *)"_lifecycle", 10};

static bool read_signature_header(wire_message *out, span data) {
    return sigmote_wire_read(out, data, SHAPE_FLAT) && out->bytes[1].size > 0 &&
           out->bytes[2].size > 0;
}

static bool read_envelope(block_reader *reader, sigmote_block_transaction *tx, span *channel_header,
                          span *extension) {
    wire_message envelope, payload, header, channel, sender;
    if (!sigmote_wire_read(&envelope, tx->envelope, SHAPE_FLAT)) {
        return settle(tx, SIGMOTE_TX_INVALID_OTHER_REASON, "its envelope cannot be read");
    }
    if (!sigmote_wire_read(&payload, envelope.bytes[1], SHAPE_FIRST_NESTED)) {
        return settle(tx, SIGMOTE_TX_BAD_PAYLOAD, "its payload cannot be read");
    }
    sigmote_wire_merge(&header, envelope.bytes[1], 1);
    if (!sigmote_wire_read(&channel, header.bytes[1], SHAPE_CHANNEL_HEADER)) {
        return settle(tx, SIGMOTE_TX_BAD_COMMON_HEADER, "its channel header cannot be read");
    }
    uint32_t type = (uint32_t)channel.integer[1];
    tx->is_config = type == CONFIG;
    tx->channel = channel.bytes[4], tx->id = channel.bytes[5], tx->data = payload.bytes[2];
    if (type < CONFIG || type > ENDORSER_TRANSACTION || channel.integer[6] != 0) {
        return settle(tx, SIGMOTE_TX_BAD_COMMON_HEADER, "its type or epoch is not allowed");
    }
    if (!read_signature_header(&sender, header.bytes[2])) {
        return settle(tx, SIGMOTE_TX_BAD_COMMON_HEADER, "it lacks a creator or a nonce");
    }
    if (!sigmote_run_add_signature(reader, sender.bytes[1], envelope.bytes[2], envelope.bytes[1],
                                   (span){0})) {
        return false;
    }
    if (type == CONFIG_UPDATE) {
        return settle(tx, SIGMOTE_TX_UNSUPPORTED_TX_PAYLOAD, "it only proposes a configuration");
    }
    tx->nonce = sender.bytes[2];
    *channel_header = header.bytes[1], *extension = channel.bytes[7];
    tx->is_call = type == ENDORSER_TRANSACTION;
    return tx->is_call;
}

static bool read_action(sigmote_block_transaction *tx, span *action_payload, span *outcome,
                        span channel_header) {
    const sigmote_tx_code code = SIGMOTE_TX_INVALID_ENDORSER_TRANSACTION;
    wire_message actions, action, payload, inner;
    if (!sigmote_wire_read(&actions, tx->data, SHAPE_FIRST_NESTED) || actions.count[1] != 1) {
        return settle(tx, code, "it does not hold exactly one action");
    }
    sigmote_wire_read(&action, actions.bytes[1], SHAPE_FLAT);
    if (!read_signature_header(&inner, action.bytes[1]) ||
        !sigmote_wire_read(&payload, action.bytes[2], SHAPE_ACTION_PAYLOAD) ||
        payload.bytes[1].size == 0) {
        return settle(tx, code, "its action cannot be read");
    }
    sigmote_wire_merge(&inner, action.bytes[2], 2);
    span response = inner.bytes[1];
    if (!sigmote_wire_read(&inner, response, SHAPE_FLAT)) {
        return settle(tx, code, "the endorsers' response cannot be read");
    }
    tx->proposal[0] = channel_header, tx->proposal[1] = action.bytes[1];
    tx->proposal[2] = payload.bytes[1], tx->proposal_hash = inner.bytes[1];
    *action_payload = action.bytes[2], *outcome = inner.bytes[2];
    return true;
}

static void add_scope(block_reader *reader, sigmote_block_scope written) {
    sigmote_block_scope *scope = sigmote_run_add_scope(reader);
    if (scope != NULL) {
        *scope = written;
        reader->run->sets_key_policy |= written.sets_key_policy;
    }
}

static void count_keys(block_reader *reader, const wire_message *set) {
    reader->keys += (size_t)set->count[1] + set->count[2] + set->count[3] + set->count[4];
    if (reader->keys > SIGMOTE_BLOCK_MAX_KEYS && reader->status == SIGMOTE_OK) {
        reader->status = SIGMOTE_ERR_LIMIT;
    }
}

/* Adds a scope for each part of the namespace that is written to. */
static bool read_namespace(block_reader *reader, sigmote_block_transaction *tx, span *name,
                           span data) {
    wire_message space, collection, set;
    sigmote_wire_read(&space, data, SHAPE_FLAT);
    *name = space.bytes[1];
    if (!sigmote_wire_read(&set, space.bytes[2], SHAPE_PUBLIC_SET)) {
        return false;
    }
    count_keys(reader, &set);
    if (set.count[3] > 0 || set.count[4] > 0) {
        add_scope(reader,
                  (sigmote_block_scope){*name, {0}, space.bytes[2], false, set.count[4] > 0});
        tx->writes_lifecycle |= span_equals(*name, lifecycle);
    }
    for (span each; space.count[3] > 0 && sigmote_wire_next(&data, &each, 3);) {
        sigmote_wire_read(&collection, each, SHAPE_FLAT);
        if (!sigmote_wire_read(&set, collection.bytes[2], SHAPE_HASHED_SET)) {
            return false;
        }
        count_keys(reader, &set);
        if (set.count[2] > 0 || set.count[3] > 0) {
            add_scope(reader, (sigmote_block_scope){*name, collection.bytes[1], collection.bytes[2],
                                                    true, set.count[3] > 0});
        }
    }
    return true;
}

typedef struct results_summary {
    size_t namespaces;
    bool repeats_namespace;
} results_summary;

static bool read_results(block_reader *reader, sigmote_block_transaction *tx,
                         results_summary *summary) {
    wire_message results;
    span names[SIGMOTE_BLOCK_MAX_SCOPES], name, each;
    if (!sigmote_wire_read(&results, tx->results, SHAPE_RESULTS)) {
        return false;
    }
    for (span rest = tx->results; sigmote_wire_next(&rest, &each, 2); summary->namespaces++) {
        if (!read_namespace(reader, tx, &name, each)) {
            return false;
        }
        if (summary->namespaces < SIGMOTE_BLOCK_MAX_SCOPES) {
            for (size_t i = 0; i < summary->namespaces; i++) {
                summary->repeats_namespace |= span_equals(names[i], name);
            }
            names[summary->namespaces] = name;
        }
    }
    return true;
}

/* The chaincode that was called must endorse, even if nothing of its own is written. */
static void cover_chaincode(block_reader *reader, const sigmote_block_transaction *tx, span name) {
    for (size_t i = tx->first_scope; i < reader->run->scope_count; i++) {
        if (span_equals(reader->run->scopes[i].chaincode, name)) {
            return;
        }
    }
    add_scope(reader, (sigmote_block_scope){.chaincode = name});
}

static bool read_outcome(block_reader *reader, sigmote_block_transaction *tx, span extension,
                         span outcome) {
    wire_message header, action, called, answered, event;
    results_summary summary = {0};
    if (!sigmote_wire_read(&header, extension, SHAPE_HEADER_EXTENSION)) {
        return settle(tx, SIGMOTE_TX_BAD_HEADER_EXTENSION, "its header extension cannot be read");
    }
    if (outcome.size == 0 || !sigmote_wire_read(&action, outcome, SHAPE_CHAINCODE_ACTION)) {
        return settle(tx, SIGMOTE_TX_BAD_RESPONSE_PAYLOAD, "the chaincode's answer cannot be read");
    }
    tx->results = action.bytes[1];
    if (!read_results(reader, tx, &summary)) {
        return settle(tx, SIGMOTE_TX_BAD_RWSET, "its reads and writes cannot be read");
    }
    if (header.count[2] == 0 || action.count[4] == 0) {
        return settle(tx, SIGMOTE_TX_INVALID_OTHER_REASON, "it names no chaincode");
    }
    sigmote_wire_merge(&called, extension, 2);
    sigmote_wire_merge(&answered, outcome, 4);
    span name = called.bytes[2];
    if (name.size == 0 || !span_equals(name, answered.bytes[2]) || answered.bytes[3].size == 0) {
        return settle(tx, SIGMOTE_TX_INVALID_CHAINCODE,
                      "the answer lacks the name or the version of the chaincode that was called");
    }
    if (action.bytes[2].size > 0 &&
        (!sigmote_wire_read(&event, action.bytes[2], SHAPE_THREE_NAMES) ||
         !span_equals(event.bytes[1], name))) {
        return settle(tx, SIGMOTE_TX_INVALID_OTHER_REASON, "its event is not its chaincode's");
    }
    if (summary.repeats_namespace) {
        return settle(tx, SIGMOTE_TX_ILLEGAL_WRITESET, "its results list a chaincode twice");
    }
    cover_chaincode(reader, tx, name);
    if (summary.namespaces > SIGMOTE_BLOCK_MAX_SCOPES ||
        reader->run->scope_count - tx->first_scope > SIGMOTE_BLOCK_MAX_SCOPES) {
        return settle(tx, SIGMOTE_TX_UNCHECKED, "it touches too many chaincodes or collections");
    }
    return true;
}

static void read_endorsements(block_reader *reader, sigmote_block_transaction *tx, span payload) {
    wire_message action, endorsement;
    sigmote_wire_merge(&action, payload, 2);
    if (action.count[2] > SIGMOTE_BLOCK_MAX_SIGNERS) {
        settle(tx, SIGMOTE_TX_UNCHECKED, "it has too many endorsements");
        return;
    }
    for (span part, each; sigmote_wire_next(&payload, &part, 2);) {
        while (sigmote_wire_next(&part, &each, 2)) {
            sigmote_wire_read(&endorsement, each, SHAPE_FLAT);
            span endorser = endorsement.bytes[1];
            sigmote_run_add_signature(reader, endorser, endorsement.bytes[2], action.bytes[1],
                                      endorser);
        }
    }
}

void sigmote_transaction_read(block_reader *reader, sigmote_block_transaction *tx) {
    span channel_header = {0}, extension = {0}, payload = {0}, outcome = {0};
    tx->first_signature = reader->run->signature_count;
    tx->first_scope = reader->run->scope_count;
    if (read_envelope(reader, tx, &channel_header, &extension) &&
        read_action(tx, &payload, &outcome, channel_header) &&
        read_outcome(reader, tx, extension, outcome)) {
        read_endorsements(reader, tx, payload);
    }
    tx->signature_count = reader->run->signature_count - tx->first_signature;
    tx->scope_count = reader->run->scope_count - tx->first_scope;
}

/* The peer computes an id where there is none, as there is none in a configuration. */
static bool compute_id(uint8_t out[32], span data) {
    wire_message envelope, header, channel, sender;
    if (!sigmote_wire_read(&envelope, data, SHAPE_FLAT) ||
        !sigmote_wire_read(&header, envelope.bytes[1], SHAPE_FIRST_NESTED)) {
        return false;
    }
    sigmote_wire_merge(&header, envelope.bytes[1], 1);
    if (!sigmote_wire_read(&channel, header.bytes[1], SHAPE_CHANNEL_HEADER) ||
        !read_signature_header(&sender, header.bytes[2])) {
        return false;
    }
    sigmote_digest_of(out, (span[]){sender.bytes[2], sender.bytes[1]}, 2);
    return true;
}

bool sigmote_transaction_id(uint8_t out[32], const sigmote_block_transaction *tx) {
    if (tx->is_call && tx->code != SIGMOTE_TX_BAD_PROPOSAL_TXID) {
        memcpy(out, tx->id_digest, 32);
        return true;
    }
    if (tx->id.size == 0) {
        return compute_id(out, tx->envelope);
    }
    char lower[64];
    if (tx->id.size != sizeof lower ||
        sigmote_hex_decode(out, 32, (const char *)tx->id.data, sizeof lower) != SIGMOTE_OK) {
        return false;
    }
    sigmote_hex_encode(lower, out, 32);
    return memcmp(lower, tx->id.data, sizeof lower) == 0;
}
