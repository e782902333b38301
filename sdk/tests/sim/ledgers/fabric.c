/* Fabric's services. A node's first is its peer, with a Gateway, and its second is its orderer.
 * Each run draws whether the device uses the Gateway, and how many peers must endorse. */
#include "base/bytes.h"
#include "fabric_channel.h"
#include "fabric_grpc.h"
#include <sigmote/fabric_link.h>
#include <sigmote/hex.h>
#include <sigmote/sha2.h>

enum { ROOM = 4096, DIGITS = 2 * 65, CHAINCODE_ERROR = 500 };

static struct {
    bool gateway, one_connection;
    unsigned endorsers;
} setup;

/* The last field of bytes at the end of a path of field numbers, such as "\1\2". */
static sigmote_pb_input at(sigmote_pb_input message, const char *path) {
    for (sigmote_pb_field field; *path != '\0'; path++) {
        CHECK_OK(
            sigmote_pb_find(&field, message.data, message.size, (uint8_t)*path, SIGMOTE_PB_BYTES));
        message = (sigmote_pb_input){field.data, field.size};
    }
    return message;
}

static void wrap(sigmote_sink *message, const char *path) {
    for (size_t i = strlen(path); i-- > 0;) {
        uint8_t inner[ROOM];
        size_t size = message->size;
        memcpy(inner, message->context, size);
        message->size = 0;
        sigmote_pb_write_bytes(message, (uint8_t)path[i], inner, size);
    }
}

/* A certificate here is the public key in hex. Checking every signature would take too long. */
static unsigned signer_of(sigmote_pb_input envelope, const char *path_to_certificate) {
    uint8_t public_key[65];
    uint8_t digest[32];
    sigmote_signature signature;
    sigmote_pb_input signed_part = at(envelope, "\1");
    sigmote_pb_input der = at(envelope, "\2");
    sigmote_pb_input digits = at(signed_part, path_to_certificate);
    CHECK_OK(sigmote_hex_decode(public_key, 65, (const char *)digits.data, digits.size));
    CHECK_OK(sigmote_der_decode_signature(&signature, der.data, der.size));
    if (one_in(64)) {
        sigmote_sha256(digest, signed_part.data, signed_part.size);
        CHECK_OK(sigmote_verify(sigmote_p256(), public_key, 65, digest, &signature));
    }
    return chain_key(public_key);
}

/* Of a proposal or an envelope. `batch` is the call's last argument. */
static channel_transaction read_call(sigmote_pb_input envelope, const char *path_to_invocation) {
    sigmote_pb_input last = at(at(envelope, path_to_invocation), "\1\1\3\1");
    channel_transaction transaction = {
        .key = signer_of(envelope, "\1\2\1\2"), .batch = last.data, .size = last.size};
    memcpy(transaction.outcome.id, at(envelope, "\1\1\1\5").data, sizeof transaction.outcome.id);
    return transaction;
}

static void write_standing(sigmote_sink *response, const channel_transaction *asked,
                           unsigned peer) {
    uint8_t stream[SIGMOTE_STREAM_ID_SIZE];
    uint8_t result[49] = {0};
    sigmote_head head;
    CHECK_OK(sigmote_hex_decode(stream, sizeof stream, (const char *)asked->batch, asked->size));
    sigmote_status standing =
        chain_standing(&head, peer, chain_height_at(peer), asked->key, stream);
    result[16] = standing == SIGMOTE_OK ? 1 : standing == SIGMOTE_ERR_REVOKED ? 2 : 0;
    store_be64(result + 17, head.next);
    memcpy(result + 25, head.hash, sizeof head.hash);
    sigmote_pb_write_uint(response, 1, 200);
    sigmote_pb_write_bytes(response, 3, result, sizeof result);
}

/* Our outcome is no ProposalResponsePayload, but it reads as one that has no result. */
static void write_outcome(sigmote_sink *message, uint32_t number, const channel_outcome *outcome) {
    sigmote_pb_write_head(message, number, sigmote_pb_bytes_size(1, sizeof *outcome));
    sigmote_pb_write_bytes(message, 1, outcome, sizeof *outcome);
}

/* An endorsement is the peer's number, and the outcome that it saw. */
static void write_endorsement(sigmote_sink *message, uint32_t number, unsigned peer,
                              const channel_outcome *outcome) {
    sigmote_pb_write_head(message, number, 1 + sizeof *outcome);
    sigmote_sink_byte(message, (uint8_t)peer);
    sigmote_sink_write(message, outcome, sizeof *outcome);
}

static void answer(grpc_call *call, const sigmote_sink *message) {
    grpc_reply(call, message);
    grpc_finish(call, GRPC_OK, "");
}

static void process_proposal(grpc_call *call, sigmote_sink *out, unsigned peer) {
    channel_transaction asked = read_call(call->request, "\1\2");
    bool submits = asked.size >= SIGMOTE_BATCH_HEADER_SIZE;
    const char *refusal = submits ? channel_endorse(&asked, peer) : NULL;
    if (!submits) {
        write_standing(out, &asked, peer);
    } else {
        sigmote_pb_write_uint(out, 1, refusal != NULL ? CHAINCODE_ERROR : 200);
        sigmote_pb_write_text(out, 2, refusal != NULL ? refusal : "");
    }
    wrap(out, "\4");
    if (refusal == NULL) {
        write_outcome(out, 5, &asked.outcome);
        write_endorsement(out, 6, peer, &asked.outcome);
    }
    answer(call, out);
}

/* The device must never send what the policy or a comparison of outcomes would fail. */
static unsigned order(sigmote_pb_input envelope, unsigned orderer) {
    channel_transaction transaction = read_call(envelope, "\1\2\1\2\1");
    sigmote_pb_input action = at(envelope, "\1\2\1\2\2");
    sigmote_pb_input outcome = at(action, "\1\1");
    CHECK_BYTES(outcome.data, transaction.outcome.id, sizeof transaction.outcome.id);
    memcpy(&transaction.outcome, outcome.data, sizeof transaction.outcome);
    unsigned peers = 0;
    for (sigmote_pb_field field; sigmote_pb_next(&action, &field) == SIGMOTE_OK;) {
        if (field.number == 2) {
            CHECK_BYTES(field.data + 1, outcome.data, outcome.size);
            peers |= 1U << field.data[0];
        }
    }
    CHECK((unsigned)__builtin_popcount(peers) == setup.endorsers);
    return channel_order(&transaction, orderer);
}

static void broadcast(grpc_call *call, sigmote_sink *out, unsigned orderer) {
    sigmote_pb_write_uint(out, 1, order(call->request, orderer));
    answer(call, out);
}

static uint64_t sought(const grpc_call *call, const char *path, unsigned peer) {
    sigmote_pb_input position = at(call->request, path);
    sigmote_pb_field number;
    if (position.data[0] >> 3 == 1) {
        return chain_height_at(peer);
    }
    position = at(position, "\3");
    (void)sigmote_pb_find(&number, position.data, position.size, 1, SIGMOTE_PB_VARINT);
    return number.value;
}

static void write_block(sigmote_sink *out, uint64_t block, unsigned peer) {
    const channel_transaction *found;
    sigmote_pb_write_uint(out, 2, block);
    for (size_t index = 0; (found = channel_next(&index, peer)) != NULL;) {
        if (found->block == block) {
            sigmote_pb_write_head(out, 4, 4 + sizeof found->outcome.id);
            sigmote_pb_write_bytes(out, 1, found->outcome.id, sizeof found->outcome.id);
            sigmote_pb_write_uint(out, 3, found->validation);
        }
    }
    wrap(out, "\3");
}

static void deliver(grpc_call *call, sigmote_sink *out, unsigned peer) {
    uint64_t block = sought(call, "\1\2\1", peer) + call->progress;
    if (block > chain_height_at(peer)) {
        return;
    }
    call->progress++;
    write_block(out, block, peer);
    grpc_reply(call, out);
    if (block == sought(call, "\1\2\2", peer)) {
        out->size = 0;
        sigmote_pb_write_uint(out, 1, 200);
        answer(call, out);
    }
}

static void evaluate(grpc_call *call, sigmote_sink *out, unsigned peer) {
    channel_transaction asked = read_call(at(call->request, "\3"), "\1\2");
    write_standing(out, &asked, peer);
    wrap(out, "\1");
    answer(call, out);
}

static void endorse(grpc_call *call, sigmote_sink *out, unsigned peer) {
    channel_transaction asked = read_call(at(call->request, "\3"), "\1\2");
    const char *refusal = channel_endorse(&asked, peer);
    if (refusal != NULL) {
        grpc_finish(call, GRPC_ABORTED, refusal);
        return;
    }
    write_outcome(out, 1, &asked.outcome);
    for (unsigned i = 0; i < setup.endorsers; i++) {
        write_endorsement(out, 2, i, &asked.outcome);
    }
    wrap(out, "\1\1\2\1\2\2");
    answer(call, out);
}

static void submit(grpc_call *call, sigmote_sink *out, unsigned peer) {
    unsigned status = order(at(call->request, "\3"), peer);
    if (status == 200) {
        answer(call, out);
    } else if (status == 503) {
        grpc_finish(call, GRPC_UNAVAILABLE, "no orderers could successfully process transaction");
    } else {
        grpc_finish(call, GRPC_ABORTED, "message payload exceeds maximum allowed");
    }
}

static void commit_status(grpc_call *call, sigmote_sink *out, unsigned peer) {
    const uint8_t *id = at(call->request, "\1\1").data;
    const channel_transaction *found;
    (void)signer_of(call->request, "\3\2");
    for (size_t index = 0; (found = channel_next(&index, peer)) != NULL;) {
        if (memcmp(found->outcome.id, id, sizeof found->outcome.id) == 0) {
            sigmote_pb_write_uint(out, 1, found->validation);
            sigmote_pb_write_uint(out, 2, found->block);
            answer(call, out);
            return;
        }
    }
}

static void handle(grpc_call *call) {
    static const struct {
        const char *method;
        void (*serve)(grpc_call *call, sigmote_sink *out, unsigned node);
    } methods[] = {{"/protos.Endorser/ProcessProposal", process_proposal},
                   {"/orderer.AtomicBroadcast/Broadcast", broadcast},
                   {"/protos.Deliver/DeliverFiltered", deliver},
                   {"/gateway.Gateway/Evaluate", evaluate},
                   {"/gateway.Gateway/Endorse", endorse},
                   {"/gateway.Gateway/Submit", submit},
                   {"/gateway.Gateway/CommitStatus", commit_status}};
    uint8_t bytes[ROOM];
    sigmote_sink out = sigmote_sink_buffer(bytes, sizeof bytes);
    size_t i = 0;
    while (strcmp(methods[i].method, call->method) != 0) {
        CHECK(++i < sizeof methods / sizeof *methods);
    }
    CHECK((methods[i].serve == broadcast) == (call->connection->index >= MAX_NODES));
    if (fault_lasts(FAULT_not_permitted)) {
        grpc_finish(call, GRPC_UNKNOWN, "access denied: channel [readings] creator org [Org1MSP]");
    } else {
        methods[i].serve(call, &out, call->connection->node);
    }
}

static void serve(sim_connection *connection) {
    grpc_serve(connection, handle);
}

static void reset(void) {
    setup.gateway = one_in(4);
    setup.one_connection = one_in(4);
    setup.endorsers = 1 + draw(world.nodes);
    channel_reset();
}

static sigmote_status read_entropy(void *context, uint8_t *out, size_t size) {
    (void)context;
    random_fill(&world.random, out, size);
    return SIGMOTE_OK;
}

static bool unix_ns(void *context, int64_t *out) {
    return world.client.config.clock->unix_ns(context, out);
}

static sigmote_link *make_link(sigmote_key *key, const sigmote_endpoint *endpoints) {
    static const sigmote_entropy entropy = {NULL, read_entropy};
    static const sigmote_clock clock = {.unix_ns = unix_ns};
    static sigmote_fabric_link link;
    static sigmote_fabric_config config;
    static sigmote_grpc_connection connections[2 * MAX_NODES];
    static char certificate[DIGITS + 1];
    static uint8_t buffer[512];
    static uint8_t workspace[400];
    sigmote_hex_encode(certificate, key->public_key, DIGITS / 2);
    for (unsigned i = 0; i < 2 * MAX_NODES; i++) {
        connections[i] =
            (sigmote_grpc_connection){.stream = &endpoints[i].stream, .authority = "node"};
    }
    config = (sigmote_fabric_config){.identity = {key, "Org1MSP", certificate, NULL},
                                     .channel = "readings",
                                     .peers = connections,
                                     .peer_count = world.nodes,
                                     .endorsers = setup.endorsers,
                                     .orderers = connections + MAX_NODES,
                                     .orderer_count = setup.gateway ? 0 : world.nodes,
                                     .one_connection = setup.one_connection,
                                     .clock = &clock,
                                     .entropy = &entropy,
                                     .buffer = buffer,
                                     .buffer_size = sizeof buffer,
                                     .workspace = workspace,
                                     .workspace_size = sizeof workspace};
    CHECK_OK(sigmote_fabric_link_init(&link, &config, "sigmote", (uint8_t[20]){0xc0}));
    return &link.link;
}

const sim_ledger sim_fabric = {
    .name = "fabric",
    .curve = sigmote_p256,
    .faults = FAULT_BIT(foreign_transaction) | FAULT_BIT(not_permitted),
    .sector_size = SIGMOTE_MIN_SECTOR_SIZE,
    .reset = reset,
    .link = make_link,
    .serve = serve,
    .fill_block = channel_fill_block,
    .suffer = channel_suffer,
};
