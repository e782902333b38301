/* Hyperledger Fabric's requests and replies, without I/O. sigmote/fabric_client.h sends them. */
#ifndef SIGMOTE_FABRIC_H
#define SIGMOTE_FABRIC_H

#include <sigmote/der.h>
#include <sigmote/protobuf.h>

#ifdef __cplusplus
extern "C" {
#endif

#define SIGMOTE_FABRIC_NONCE_SIZE 24
#define SIGMOTE_FABRIC_ID_LENGTH 64
#define SIGMOTE_FABRIC_MESSAGE_SIZE 192

/* In place of a block's number: the newest that the peer has, and none at all. */
#define SIGMOTE_FABRIC_NEWEST 0xffffffffffffffffU
#define SIGMOTE_FABRIC_FOR_EVER 0x7fffffffffffffff

typedef struct sigmote_fabric_identity {
    sigmote_key *key;        /* P-256 */
    const char *msp_id;      /* "Org1MSP" */
    const char *certificate; /* PEM, for `key` */
    /* With mutual TLS, the SHA-256 of the TLS certificate in DER; else NULL. */
    const uint8_t *tls_certificate_hash;
} sigmote_fabric_identity;

typedef struct sigmote_fabric_invocation {
    const char *chaincode;
    const sigmote_source *args; /* The first names the function. */
    size_t arg_count;
} sigmote_fabric_invocation;

typedef struct sigmote_fabric_proposal {
    const sigmote_fabric_identity *identity;
    const char *channel;
    sigmote_fabric_invocation invocation;
    int64_t time_ns;
    uint8_t nonce[SIGMOTE_FABRIC_NONCE_SIZE]; /* Random, and never used twice. */
    char id[SIGMOTE_FABRIC_ID_LENGTH + 1];
} sigmote_fabric_proposal;

/* Works out the transaction's id, from the nonce and the identity. */
void sigmote_fabric_set_id(sigmote_fabric_proposal *proposal);

typedef enum sigmote_fabric_call {
    /* Every Fabric serves these. */
    SIGMOTE_FABRIC_QUERY, /* A proposal, for its result alone. */
    SIGMOTE_FABRIC_PROPOSE,
    SIGMOTE_FABRIC_BROADCAST,
    SIGMOTE_FABRIC_DELIVER_FILTERED,
    SIGMOTE_FABRIC_DELIVER, /* Whole blocks, which `sigmote_fabric_reply` passes over. */
    /* The Gateway service, from Fabric 2.4. */
    SIGMOTE_FABRIC_EVALUATE,
    SIGMOTE_FABRIC_ENDORSE,
    SIGMOTE_FABRIC_SUBMIT,
    SIGMOTE_FABRIC_COMMIT_STATUS
} sigmote_fabric_call;

/* Its gRPC name. */
const char *sigmote_fabric_method(sigmote_fabric_call call);

/* What replies leave behind, in a buffer sink: a query's result, or the fields of a
 * ChaincodeEndorsedAction, which are the endorsers' common outcome and each one's signature. */
typedef struct sigmote_fabric_kept {
    sigmote_sink bytes;
    size_t outcome_at, outcome_size;
    unsigned endorsements;
} sigmote_fabric_kept;

typedef struct sigmote_fabric_request {
    sigmote_fabric_call call;
    const sigmote_fabric_proposal *proposal;
    const sigmote_fabric_kept *endorsed; /* BROADCAST and SUBMIT */
    uint64_t first_block, last_block;    /* DELIVER and DELIVER_FILTERED */
    uint8_t signature[SIGMOTE_DER_SIGNATURE_MAX];
    size_t signature_size;
    sigmote_source signed_part; /* Private */
} sigmote_fabric_request;

/* May answer SIGMOTE_PENDING, as the key does. */
SIGMOTE_MUST_USE
sigmote_status sigmote_fabric_sign(sigmote_fabric_request *request);

/* The gRPC message of a signed request. The source makes its bytes anew at each read. */
void sigmote_fabric_write(sigmote_sink *sink, const sigmote_fabric_request *request);
sigmote_source sigmote_fabric_source(const sigmote_fabric_request *request);

/* Reads the replies to one request, in pieces of any size. */
typedef struct sigmote_fabric_reply {
    uint64_t block;      /* The latest one heard of */
    uint32_t validation; /* The transaction's TxValidationCode, if `found`; 0 is valid. */
    bool found;
    char message[SIGMOTE_FABRIC_MESSAGE_SIZE]; /* The node's words, cut to fit. */

    /* Private */
    const sigmote_fabric_request *request;
    sigmote_fabric_kept *kept;
    sigmote_pb_stream stream;
    uint64_t status;
    size_t at; /* Within the field being read */
    bool same, has_outcome, has_endorsement, has_block, disagrees, is_ours;
} sigmote_fabric_reply;

void sigmote_fabric_reply_start(sigmote_fabric_reply *reply, sigmote_fabric_kept *kept,
                                const sigmote_fabric_request *request);
sigmote_status sigmote_fabric_reply_read(sigmote_fabric_reply *reply, const uint8_t *data,
                                         size_t size);

/* At the end of each message. SIGMOTE_OK when the request has its answer, SIGMOTE_PENDING when
 * more blocks must follow. SIGMOTE_ERR_STALE when an endorser's outcome differs from the first's.
 */
sigmote_status sigmote_fabric_reply_end(sigmote_fabric_reply *reply);

/* Takes a failed call's google.rpc.Status, in which a Gateway passes on an endorser's words. */
sigmote_sink sigmote_fabric_details_sink(sigmote_fabric_reply *reply);

/* What a node's words mean, or `otherwise` if they are not known. */
sigmote_status sigmote_fabric_classify(const char *message, sigmote_status otherwise);

/* Whether a node's message holds `part`. */
bool sigmote_fabric_says(const char *message, const char *part);

/* What the chaincode returned, from an endorsed outcome. It points into `kept`. */
sigmote_status sigmote_fabric_result(sigmote_pb_input *result, const sigmote_fabric_kept *kept);

#ifdef __cplusplus
}
#endif
#endif
