/* A block's header, envelopes and metadata, from either of its two encodings. */
#include "fabric/run.h"

enum { SIGNATURES = 0, FLAGS = 2, METADATA_KEPT = 3, HASH_SIZE = 32 };
enum { INTEGER = 0x02, OCTETS = 0x04, SEQUENCE = 0x30 };

static void add_envelope(block_reader *reader, span envelope) {
    sigmote_block_transaction *tx = sigmote_run_add_transaction(reader);
    if (tx != NULL) {
        tx->envelope = envelope;
        sigmote_transaction_read(reader, tx);
    }
}

static bool split_stored(sigmote_block *block, span *envelopes, span metadata[METADATA_KEPT],
                         span rest) {
    uint64_t count = 0;
    span item;
    if (!sigmote_wire_varint(&rest, &block->number) ||
        !sigmote_wire_bytes(&rest, &block->data_hash) ||
        !sigmote_wire_bytes(&rest, &block->previous_hash) || !sigmote_wire_varint(&rest, &count)) {
        return false;
    }
    *envelopes = rest;
    for (; count > 0; count--) {
        if (!sigmote_wire_bytes(&rest, &item)) {
            return false;
        }
    }
    envelopes->size -= rest.size;
    if (!sigmote_wire_varint(&rest, &count)) {
        return false;
    }
    for (uint64_t i = 0; i < count; i++) {
        if (!sigmote_wire_bytes(&rest, i < METADATA_KEPT ? &metadata[i] : &item)) {
            return false;
        }
    }
    return rest.size == 0;
}

static bool split_message(sigmote_block *block, span *envelopes, span metadata[METADATA_KEPT],
                          span data) {
    wire_message parts, header;
    if (!sigmote_wire_read(&parts, data, SHAPE_BLOCK) || parts.count[1] != 1 ||
        parts.count[2] != 1 || parts.count[3] > 1) {
        return false;
    }
    sigmote_wire_merge(&header, data, 1);
    block->number = header.integer[1];
    block->previous_hash = header.bytes[2];
    block->data_hash = header.bytes[3];
    *envelopes = parts.bytes[2];
    for (size_t i = 0; i < METADATA_KEPT; i++) {
        sigmote_wire_next(&parts.bytes[3], &metadata[i], 1);
    }
    return true;
}

static uint8_t *put(uint8_t *at, uint8_t tag, span value) {
    *at++ = tag;
    *at++ = (uint8_t)value.size;
    return span_copy(at, value);
}

static void encode_header(sigmote_block *block) {
    uint8_t number[9] = {0};
    size_t skipped = 0;
    for (size_t i = 0; i < 8; i++) {
        number[8 - i] = (uint8_t)(block->number >> 8 * i);
    }
    while (skipped < 8 && number[skipped] == 0 && number[skipped + 1] < 0x80) {
        skipped++;
    }
    uint8_t *at = put(block->header + 2, INTEGER, (span){number + skipped, 9 - skipped});
    at = put(put(at, OCTETS, block->previous_hash), OCTETS, block->data_hash);
    block->header_size = (size_t)(at - block->header);
    block->header[0] = SEQUENCE;
    block->header[1] = (uint8_t)(block->header_size - 2);
}

static bool read_orderers(block_reader *reader, span data) {
    wire_message metadata, entry, header;
    if (!sigmote_wire_read(&metadata, data, SHAPE_SECOND_NESTED)) {
        return false;
    }
    if (metadata.count[2] > SIGMOTE_BLOCK_MAX_SIGNERS) {
        reader->status = SIGMOTE_ERR_LIMIT;
    }
    for (span each; reader->status == SIGMOTE_OK && sigmote_wire_next(&data, &each, 2);) {
        sigmote_wire_read(&entry, each, SHAPE_FLAT);
        bool by_consenter = entry.bytes[1].size == 0 && entry.bytes[3].size > 0;
        span signed_header = entry.bytes[by_consenter ? 3 : 1];
        if (!sigmote_wire_read(&header, signed_header, SHAPE_FLAT)) {
            return false;
        }
        sigmote_block_signature *added =
            sigmote_run_add_signature(reader, by_consenter ? (span){0} : header.bytes[1],
                                      entry.bytes[2], metadata.bytes[1], signed_header);
        if (added != NULL) {
            added->by_consenter = by_consenter;
            added->consenter = (uint32_t)header.integer[1];
        }
    }
    return true;
}

static bool takes_shortest_field(span *rest, uint8_t tag) {
    span value;
    if (rest->size == 0 || rest->data[0] != tag) {
        return false;
    }
    *rest = (span){rest->data + 1, rest->size - 1};
    /* A length ends in a zero byte only if it is padded, or is 0. */
    return sigmote_wire_bytes(rest, &value) && value.data[-1] != 0;
}

/* The data hash does not cover where one envelope ends and the next begins. So Fabric wants each
 * just as Go would write it: a payload, a signature, and then only unknown fields. */
static bool is_canonical(span envelope) {
    wire_message rest;
    return takes_shortest_field(&envelope, 0x0a) && takes_shortest_field(&envelope, 0x12) &&
           (envelope.size == 0 || (sigmote_wire_read(&rest, envelope, SHAPE_FLAT) &&
                                   rest.count[1] == 0 && rest.count[2] == 0));
}

static void sum_up(sigmote_block *block, sigmote_block_transaction *txs, span flags) {
    size_t count = block->transaction_count;
    block->changes_rules = block->is_config = count == 1 && txs[0].is_config;
    if (flags.size > 0 && flags.size != count) {
        block->fault = "the peer's flags are not one for each transaction";
    }
    for (size_t i = 0; i < count; i++) {
        txs[i].peer_flag = flags.size == count ? flags.data[i] : SIGMOTE_TX_NO_FLAG;
        block->changes_rules |= txs[i].writes_lifecycle;
        if (txs[i].is_config && count > 1) {
            settle(&txs[i], SIGMOTE_TX_INVALID_CONFIG_TRANSACTION,
                   "a configuration must be alone in its block");
        }
        if (!block->is_config && !is_canonical(txs[i].envelope)) {
            block->fault = "an envelope is not a payload and a signature, as orderers write them";
        }
    }
}

static sigmote_status read_block(block_reader *reader, span data, sigmote_block_format format) {
    sigmote_block_run *run = reader->run;
    sigmote_block *block = sigmote_run_add_block(reader);
    if (block == NULL) {
        return reader->status;
    }
    span envelopes = {0}, metadata[METADATA_KEPT] = {0}, each;
    bool stored = format == SIGMOTE_BLOCK_STORED;
    if (!(stored ? split_stored : split_message)(block, &envelopes, metadata, data) ||
        block->previous_hash.size > HASH_SIZE || block->data_hash.size != HASH_SIZE) {
        return SIGMOTE_ERR_MALFORMED;
    }
    encode_header(block);

    block->first_signature = run->signature_count;
    if (!read_orderers(reader, metadata[SIGNATURES])) {
        block->fault = "the orderers' signatures cannot be read";
    }
    block->signature_count = run->signature_count - block->first_signature;

    block->first_transaction = run->transaction_count;
    while (reader->status == SIGMOTE_OK && (stored ? sigmote_wire_bytes(&envelopes, &each)
                                                   : sigmote_wire_next(&envelopes, &each, 1))) {
        add_envelope(reader, each);
    }
    block->transaction_count = run->transaction_count - block->first_transaction;
    block->end_signature = run->signature_count;
    if (block->transaction_count == 0) {
        block->fault = "it has no transactions";
    } else {
        sum_up(block, run->transactions + block->first_transaction, metadata[FLAGS]);
    }
    return reader->status;
}

sigmote_status sigmote_block_run_add(sigmote_block_run *run, const uint8_t *data, size_t size,
                                     sigmote_block_format format) {
    if (size > SIGMOTE_BLOCK_MAX_BYTES) {
        return SIGMOTE_ERR_LIMIT;
    }
    sigmote_block_run before = *run;
    block_reader reader = {.run = run};
    sigmote_status status = read_block(&reader, (span){data, size}, format);
    if (status != SIGMOTE_OK) {
        run->block_count = before.block_count;
        run->transaction_count = before.transaction_count;
        run->signature_count = before.signature_count;
        run->scope_count = before.scope_count;
    }
    return status;
}
