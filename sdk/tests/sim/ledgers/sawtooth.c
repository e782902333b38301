/* Sawtooth's REST API, as far as the client uses it, before validators that run each id only once
 * and forget their verdicts sooner than the ids. */
#include "base/bytes.h"
#include "sim/sim.h"
#include <sigmote/cbor.h>
#include <sigmote/hex.h>
#include <sigmote/protobuf.h>
#include <sigmote/sawtooth_link.h>
#include <sigmote/sha2.h>

enum { MAX_QUEUED = 16 * MAX_ROWS, ID_DIGITS = 128, KIND_AT = 22, NAME_AT = 24 };

typedef struct queued {
    char id[ID_DIGITS];
    unsigned key, node;
    const uint8_t *batch;
    size_t size;
    bool lost;
    sigmote_status outcome; /* SIGMOTE_PENDING until it has run. */
    uint64_t block, ran_at;
} queued;

static struct {
    queued queue[MAX_QUEUED];
    size_t count, ran;
    uint32_t verdicts_last_ms;
    char key_digits[MAX_KEYS][66];
    char key_names[MAX_KEYS][46];
    sigmote_software_key batcher;
    bool own_batcher;
    unsigned device_key;
} validators;

static unsigned refuse(sigmote_sink *reply, unsigned http_code, const char *code) {
    sigmote_sink_text(reply, "{\"error\": {\"code\": ");
    sigmote_sink_text(reply, code);
    sigmote_sink_text(reply, ", \"message\": \"no\", \"title\": \"No\"}}");
    return http_code;
}

static sigmote_pb_field field_of(const sigmote_pb_field *message, uint32_t number) {
    sigmote_pb_field field;
    CHECK_OK(sigmote_pb_find(&field, message->data, message->size, number, SIGMOTE_PB_BYTES));
    return field;
}

/* The client sends the same bytes again and again, and verifying is most of a run's time. */
static void check_signature(const sigmote_pb_field *message, const sigmote_key *key) {
    sigmote_pb_field header = field_of(message, 1);
    const char *id = (const char *)field_of(message, 2).data;
    sigmote_signature signature;
    uint8_t digest[32];
    if (!one_in(8)) {
        return;
    }
    CHECK_OK(sigmote_hex_decode(signature.r, 32, id, 64));
    CHECK_OK(sigmote_hex_decode(signature.s, 32, id + 64, 64));
    sigmote_sha256(digest, header.data, header.size);
    CHECK_OK(sigmote_verify(sigmote_secp256k1(), key->public_key, 65, digest, &signature));
}

static queued parse(const uint8_t *body, size_t size) {
    sigmote_pb_field batch = field_of(&(sigmote_pb_field){.data = body, .size = size}, 1);
    sigmote_pb_field transaction = field_of(&batch, 3);
    sigmote_pb_field header = field_of(&transaction, 1);
    sigmote_pb_field payload = field_of(&transaction, 3);
    queued found = {.outcome = SIGMOTE_PENDING};
    memcpy(found.id, field_of(&batch, 2).data, ID_DIGITS);
    while (memcmp(validators.key_digits[found.key], field_of(&header, 10).data, 66) != 0) {
        CHECK(++found.key < MAX_KEYS);
    }
    const sigmote_key *signer = &world.keys[found.key].key;
    check_signature(&transaction, signer);
    check_signature(&batch, validators.own_batcher ? &validators.batcher.key : signer);

    sigmote_cbor_input input = {payload.data, payload.size};
    sigmote_cbor_item item;
    for (int i = 0; i < 4; i++) {
        CHECK_OK(sigmote_cbor_next(&input, &item));
    }
    CHECK(item.type == SIGMOTE_CBOR_BYTES && input.size == 0);
    found.batch = item.data;
    found.size = item.size;
    return found;
}

static const queued *find(const char *id) {
    for (size_t i = validators.count; i-- > 0;) {
        if (!validators.queue[i].lost && memcmp(validators.queue[i].id, id, ID_DIGITS) == 0) {
            return &validators.queue[i];
        }
    }
    return NULL;
}

static unsigned take_batch(sigmote_sink *reply, unsigned node, const uint8_t *body, size_t size) {
    queued found = parse(body, size);
    TRACE("node %u: key %u, id %.8s, rows from %llu", node, found.key, found.id,
          (unsigned long long)load_be64(found.batch + 18));
    if (found.size > world.size_limit) {
        sigmote_sink_text(reply, "Maximum request body size exceeded");
        return 413;
    }
    if (fault_lasts_at(FAULT_pool_full, node)) {
        return refuse(reply, 429, "31");
    }
    if (fault_lasts(FAULT_not_permitted)) {
        return refuse(reply, 400, "30");
    }
    if (find(found.id) == NULL && chain_node_keeps(node, found.batch, found.size)) {
        CHECK(validators.count < MAX_QUEUED);
        found.batch = chain_keep(found.batch, found.size);
        found.node = node;
        validators.queue[validators.count++] = found;
    }
    sigmote_sink_text(reply, "{\"link\": \"http://node.test/batch_statuses\"}");
    return 202;
}

static unsigned give_verdict(sigmote_sink *reply, unsigned node, const char *id) {
    const queued *found = find(id);
    const char *verdict = "UNKNOWN\"";
    if (found != NULL &&
        (found->outcome == SIGMOTE_PENDING || found->block > chain_height_at(node))) {
        verdict = "PENDING\"";
    } else if (found != NULL && found->outcome == SIGMOTE_OK) {
        verdict = "COMMITTED\"";
    } else if (found != NULL && world.now < found->ran_at + validators.verdicts_last_ms) {
        verdict = found->outcome == SIGMOTE_ERR_REVERTED
                      ? "INVALID\", \"invalid_transactions\": [{\"message\": \"BadBatch()\"}]"
                      : "INVALID\", \"invalid_transactions\": [{\"message\": \"Other()\"}]";
    }
    TRACE("node %u: id %.8s is %s", node, id, verdict);
    sigmote_sink_text(reply, "{\"data\": [{\"status\": \"");
    sigmote_sink_text(reply, verdict);
    sigmote_sink_text(reply, "}]}");
    return 200;
}

static unsigned give_record(sigmote_sink *reply, const uint8_t *record, size_t size) {
    static const char digits[] = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
    sigmote_sink_text(reply, "{\"data\": \"");
    for (size_t at = 0; at < size; at += 3) {
        uint8_t group[4] = {0};
        size_t count = min_size(3, size - at);
        memcpy(group, record + at, count);
        for (size_t i = 0; i < 4; i++) {
            sigmote_sink_byte(reply,
                              i <= count ? digits[load_be32(group) >> (26 - 6 * i) & 63] : '=');
        }
    }
    sigmote_sink_text(reply, "\", \"head\": \"00\"}");
    return 200;
}

static unsigned give_key(sigmote_sink *reply, unsigned node, const char *name) {
    unsigned key = 0;
    while (memcmp(validators.key_names[key], name, sizeof validators.key_names[key]) != 0) {
        CHECK(++key < MAX_KEYS);
    }
    sigmote_status standing = chain_block(chain_height_at(node))->standing[key];
    uint8_t record[58] = {1, standing == SIGMOTE_OK ? 1 : 2};
    return standing == SIGMOTE_ERR_NOT_REGISTERED ? refuse(reply, 404, "75")
                                                  : give_record(reply, record, sizeof record);
}

static unsigned give_head(sigmote_sink *reply, unsigned node, const char *name) {
    uint8_t stream[SIGMOTE_STREAM_ID_SIZE];
    uint8_t record[49] = {1};
    sigmote_head head;
    CHECK_OK(sigmote_hex_decode(stream, sizeof stream, name, 2 * sizeof stream));
    (void)chain_standing(&head, node, chain_height_at(node), validators.device_key, stream);
    store_be64(record + 17, head.next);
    memcpy(record + 25, head.hash, sizeof head.hash);
    return head.next == 0 ? refuse(reply, 404, "75") : give_record(reply, record, sizeof record);
}

static const char *after(const char *text, const char *prefix) {
    return strncmp(text, prefix, strlen(prefix)) == 0 ? text + strlen(prefix) : NULL;
}

static unsigned handle(sigmote_sink *reply, unsigned node, const char *head, const uint8_t *body,
                       size_t size) {
    const char *id = after(head, "GET /batch_statuses?id=");
    const char *address = after(head, "GET /state/");
    /* Blocks do not wait for a client's run of requests. */
    if (one_in(60) && !fault_lasts(FAULT_no_blocks)) {
        chain_make_block();
    }
    if (id != NULL) {
        return give_verdict(reply, node, id);
    }
    if (address == NULL) {
        CHECK(after(head, "POST /batches ") != NULL);
        return take_batch(reply, node, body, size);
    }
    if (after(address + KIND_AT, "01") != NULL) {
        return give_key(reply, node, address + NAME_AT);
    }
    return after(address + KIND_AT, "03") != NULL ? give_head(reply, node, address + NAME_AT)
                                                  : give_record(reply, (uint8_t[41]){1}, 41);
}

static void serve(sim_connection *connection) {
    network_serve_http(connection, handle);
}

static void fill_block(void) {
    /* Gossip between validators does not keep the order of batches. */
    if (validators.count - validators.ran > 1 && one_in(10)) {
        queued first = validators.queue[validators.ran];
        validators.queue[validators.ran] = validators.queue[validators.count - 1];
        validators.queue[validators.count - 1] = first;
    }
    for (; validators.ran < validators.count; validators.ran++) {
        queued *next = &validators.queue[validators.ran];
        if (!next->lost) {
            next->outcome = chain_commit(next->key, next->batch, next->size);
            next->block = world.height;
            next->ran_at = world.now;
        }
    }
}

static void suffer(fault kind) {
    for (size_t i = validators.ran; i < validators.count && kind == FAULT_node_forgets; i++) {
        validators.queue[i].lost = true;
    }
}

static void reset(void) {
    validators.count = validators.ran = 0;
    validators.verdicts_last_ms = one_in(2) ? 600000 : 90000;
    validators.own_batcher = one_in(3);
    CHECK_OK(sigmote_software_key_init(&validators.batcher, sigmote_secp256k1(), (uint8_t[32]){2}));
    for (unsigned key = 0; key < MAX_KEYS; key++) {
        uint8_t compressed[33];
        uint8_t digest[32];
        sigmote_public_key_compress(compressed, world.keys[key].key.public_key);
        sigmote_sha256(digest, compressed, sizeof compressed);
        sigmote_hex_encode(validators.key_digits[key], compressed, sizeof compressed);
        sigmote_hex_encode(validators.key_names[key], digest, 23);
    }
}

static sigmote_link *make_link(sigmote_key *key, const sigmote_endpoint *endpoints) {
    static sigmote_sawtooth_link link;
    static uint8_t buffer[512];
    sigmote_sawtooth_link_config config = {
        .key = key,
        .batcher = validators.own_batcher ? &validators.batcher.key : NULL,
        .registry = {0xc0},
        .endpoints = endpoints,
        .endpoint_count = world.nodes,
        .buffer = buffer,
        .buffer_size = sizeof buffer};
    validators.device_key = chain_key(key->public_key);
    CHECK_OK(sigmote_sawtooth_link_init(&link, &config));
    return &link.link;
}

const sim_ledger sim_sawtooth = {
    .name = "sawtooth",
    .curve = sigmote_secp256k1,
    .faults = FAULT_BIT(not_permitted),
    .sector_size = SIGMOTE_MIN_SECTOR_SIZE,
    .reset = reset,
    .link = make_link,
    .serve = serve,
    .fill_block = fill_block,
    .suffer = suffer,
};
