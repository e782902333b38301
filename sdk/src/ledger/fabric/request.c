/* Each function writes one message of fabric-protos, byte for byte as the official clients do. */
#include "base/bytes.h"
#include <sigmote/fabric.h>
#include <sigmote/hex.h>
#include <sigmote/sha2.h>
#include <sigmote/window.h>

enum { ENDORSER_TRANSACTION = 3, DELIVER_SEEK_INFO = 5, NS_PER_S = 1000000000 };

/* Writes field `number`, which holds what `writer` writes. A counter needs only the first pass. */
#define NEST(sink, number, writer, ...)                     \
    do {                                                    \
        sigmote_sink counter_ = {0};                        \
        writer(&counter_, __VA_ARGS__);                     \
        sigmote_pb_write_head(sink, number, counter_.size); \
        if ((sink)->write == NULL) {                        \
            (sink)->size += counter_.size;                  \
        } else {                                            \
            writer(sink, __VA_ARGS__);                      \
        }                                                   \
    } while (0)

typedef struct writing {
    const sigmote_fabric_request *request;
    sigmote_window *window; /* If the bytes go to one. */
} writing;

static void write_nonzero(sigmote_sink *sink, uint32_t number, uint64_t value) {
    if (value != 0) {
        sigmote_pb_write_uint(sink, number, value);
    }
}

static void write_identity(sigmote_sink *sink, const sigmote_fabric_identity *identity) {
    sigmote_pb_write_text(sink, 1, identity->msp_id);
    sigmote_pb_write_text(sink, 2, identity->certificate);
}

static void write_signature_header(sigmote_sink *sink, const sigmote_fabric_proposal *proposal) {
    NEST(sink, 1, write_identity, proposal->identity);
    sigmote_pb_write_bytes(sink, 2, proposal->nonce, sizeof proposal->nonce);
}

static void write_timestamp(sigmote_sink *sink, int64_t time_ns) {
    write_nonzero(sink, 1, (uint64_t)time_ns / NS_PER_S);
    write_nonzero(sink, 2, (uint64_t)time_ns % NS_PER_S);
}

static void write_chaincode_id(sigmote_sink *sink, const char *name) {
    sigmote_pb_write_head(sink, 2, sigmote_pb_bytes_size(2, strlen(name)));
    sigmote_pb_write_text(sink, 2, name);
}

static void write_channel_header(sigmote_sink *sink, const sigmote_fabric_proposal *proposal,
                                 unsigned type) {
    sigmote_pb_write_uint(sink, 1, type);
    NEST(sink, 3, write_timestamp, proposal->time_ns);
    sigmote_pb_write_text(sink, 4, proposal->channel);
    if (type == ENDORSER_TRANSACTION) {
        sigmote_pb_write_bytes(sink, 5, proposal->id, SIGMOTE_FABRIC_ID_LENGTH);
        NEST(sink, 7, write_chaincode_id, proposal->invocation.chaincode);
    } else if (proposal->identity->tls_certificate_hash != NULL) {
        sigmote_pb_write_bytes(sink, 8, proposal->identity->tls_certificate_hash, 32);
    }
}

static void write_header(sigmote_sink *sink, const sigmote_fabric_proposal *proposal,
                         unsigned type) {
    NEST(sink, 1, write_channel_header, proposal, type);
    NEST(sink, 2, write_signature_header, proposal);
}

/* A ChaincodeProposalPayload, around a ChaincodeInvocationSpec, a ChaincodeSpec and its input. */
static void write_invocation(sigmote_sink *sink, const writing *job) {
    const sigmote_fabric_invocation *invocation = &job->request->proposal->invocation;
    size_t input = 0;
    for (size_t i = 0; i < invocation->arg_count; i++) {
        input += sigmote_pb_bytes_size(1, invocation->args[i].size);
    }
    size_t spec =
        sigmote_pb_bytes_size(2, sigmote_pb_bytes_size(2, strlen(invocation->chaincode))) +
        sigmote_pb_bytes_size(3, input);
    sigmote_pb_write_head(sink, 1, sigmote_pb_bytes_size(1, spec));
    sigmote_pb_write_head(sink, 1, spec);
    write_chaincode_id(sink, invocation->chaincode);
    sigmote_pb_write_head(sink, 3, input);
    if (sink->write == NULL) {
        sink->size += input;
        return;
    }
    for (size_t i = 0; i < invocation->arg_count; i++) {
        sigmote_pb_write_head(sink, 1, invocation->args[i].size);
        if (job->window != NULL) {
            sigmote_window_copy(job->window, &invocation->args[i]);
        } else {
            sigmote_sink_copy(sink, &invocation->args[i]);
        }
    }
}

static void write_action_payload(sigmote_sink *sink, const writing *job) {
    const sigmote_sink *endorsed = &job->request->endorsed->bytes;
    NEST(sink, 1, write_invocation, job);
    sigmote_pb_write_bytes(sink, 2, endorsed->context, endorsed->size);
}

static void write_action(sigmote_sink *sink, const writing *job) {
    NEST(sink, 1, write_signature_header, job->request->proposal);
    NEST(sink, 2, write_action_payload, job);
}

static void write_transaction(sigmote_sink *sink, const writing *job) {
    NEST(sink, 1, write_action, job);
}

static void write_seek_position(sigmote_sink *sink, uint64_t block) {
    if (block == SIGMOTE_FABRIC_NEWEST) {
        sigmote_pb_write_head(sink, 1, 0);
    } else {
        NEST(sink, 3, write_nonzero, 1, block);
    }
}

static void write_seek_info(sigmote_sink *sink, const sigmote_fabric_request *request) {
    NEST(sink, 1, write_seek_position, request->first_block);
    NEST(sink, 2, write_seek_position, request->last_block);
}

static void write_ids(sigmote_sink *sink, const sigmote_fabric_proposal *proposal) {
    sigmote_pb_write_bytes(sink, 1, proposal->id, SIGMOTE_FABRIC_ID_LENGTH);
    sigmote_pb_write_text(sink, 2, proposal->channel);
}

/* What the signature covers: a Proposal, a Payload or a CommitStatusRequest. */
static void write_signed_part(sigmote_sink *sink, const writing *job) {
    const sigmote_fabric_proposal *proposal = job->request->proposal;
    sigmote_fabric_call call = job->request->call;
    bool seeks = call == SIGMOTE_FABRIC_DELIVER || call == SIGMOTE_FABRIC_DELIVER_FILTERED;
    if (call == SIGMOTE_FABRIC_COMMIT_STATUS) {
        write_ids(sink, proposal);
        NEST(sink, 3, write_identity, proposal->identity);
        return;
    }
    NEST(sink, 1, write_header, proposal, seeks ? DELIVER_SEEK_INFO : ENDORSER_TRANSACTION);
    if (seeks) {
        NEST(sink, 2, write_seek_info, job->request);
    } else if (call == SIGMOTE_FABRIC_BROADCAST || call == SIGMOTE_FABRIC_SUBMIT) {
        NEST(sink, 2, write_transaction, job);
    } else {
        NEST(sink, 2, write_invocation, job);
    }
}

/* A SignedProposal, an Envelope and a SignedCommitStatusRequest have the same two fields. */
static void write_signed(sigmote_sink *sink, const writing *job) {
    NEST(sink, 1, write_signed_part, job);
    sigmote_pb_write_bytes(sink, 2, job->request->signature, job->request->signature_size);
}

static void write_request(sigmote_sink *sink, const writing *job) {
    sigmote_fabric_call call = job->request->call;
    if (call >= SIGMOTE_FABRIC_EVALUATE && call <= SIGMOTE_FABRIC_SUBMIT) {
        write_ids(sink, job->request->proposal);
        NEST(sink, 3, write_signed, job);
    } else {
        write_signed(sink, job);
    }
}

void sigmote_fabric_set_id(sigmote_fabric_proposal *proposal) {
    uint8_t digest[32];
    sigmote_sha256_context hash;
    sigmote_sha256_init(&hash);
    sigmote_sink sink = sigmote_sha256_sink(&hash);
    sigmote_sink_write(&sink, proposal->nonce, sizeof proposal->nonce);
    write_identity(&sink, proposal->identity);
    sigmote_sha256_final(&hash, digest);
    sigmote_hex_encode(proposal->id, digest, sizeof digest);
    proposal->id[SIGMOTE_FABRIC_ID_LENGTH] = '\0';
}

static sigmote_status read_signed_part(const sigmote_source *source, uint8_t *out, size_t offset,
                                       size_t size) {
    sigmote_window window;
    sigmote_window_init(&window, out, size, offset);
    write_signed_part(&window.sink, &(writing){source->context, &window});
    return window.sink.status;
}

/* For a provider that hashes by itself. */
static sigmote_status sign_message(sigmote_signature *out, sigmote_fabric_request *request) {
    sigmote_sink counter = {0};
    write_signed_part(&counter, &(writing){request, NULL});
    request->signed_part =
        (sigmote_source){.read = read_signed_part, .context = request, .size = counter.size};
    return sigmote_sign_sha256(request->proposal->identity->key, out, &request->signed_part);
}

static sigmote_status sign_digest(sigmote_signature *out, const sigmote_fabric_request *request) {
    uint8_t digest[32];
    sigmote_sha256_context hash;
    sigmote_sha256_init(&hash);
    sigmote_sink sink = sigmote_sha256_sink(&hash);
    write_signed_part(&sink, &(writing){request, NULL});
    sigmote_sha256_final(&hash, digest);
    TRY(sink.status);
    return sigmote_sign_digest(request->proposal->identity->key, out, digest);
}

sigmote_status sigmote_fabric_sign(sigmote_fabric_request *request) {
    sigmote_signature signature;
    request->signature_size = 0;
    TRY(request->proposal->identity->key->sign_message ? sign_message(&signature, request)
                                                       : sign_digest(&signature, request));
    request->signature_size = sigmote_der_encode_signature(request->signature, &signature);
    return SIGMOTE_OK;
}

void sigmote_fabric_write(sigmote_sink *sink, const sigmote_fabric_request *request) {
    write_request(sink, &(writing){request, NULL});
}

static sigmote_status read_request(const sigmote_source *source, uint8_t *out, size_t offset,
                                   size_t size) {
    sigmote_window window;
    sigmote_window_init(&window, out, size, offset);
    write_request(&window.sink, &(writing){source->context, &window});
    return window.sink.status;
}

sigmote_source sigmote_fabric_source(const sigmote_fabric_request *request) {
    sigmote_sink counter = {0};
    sigmote_fabric_write(&counter, request);
    return (sigmote_source){.read = read_request, .context = request, .size = counter.size};
}

const char *sigmote_fabric_method(sigmote_fabric_call call) {
    static const char *const methods[] = {
        [SIGMOTE_FABRIC_QUERY] = "/protos.Endorser/ProcessProposal",
        [SIGMOTE_FABRIC_PROPOSE] = "/protos.Endorser/ProcessProposal",
        [SIGMOTE_FABRIC_BROADCAST] = "/orderer.AtomicBroadcast/Broadcast",
        [SIGMOTE_FABRIC_DELIVER_FILTERED] = "/protos.Deliver/DeliverFiltered",
        [SIGMOTE_FABRIC_DELIVER] = "/protos.Deliver/Deliver",
        [SIGMOTE_FABRIC_EVALUATE] = "/gateway.Gateway/Evaluate",
        [SIGMOTE_FABRIC_ENDORSE] = "/gateway.Gateway/Endorse",
        [SIGMOTE_FABRIC_SUBMIT] = "/gateway.Gateway/Submit",
        [SIGMOTE_FABRIC_COMMIT_STATUS] = "/gateway.Gateway/CommitStatus"};
    return methods[call];
}
