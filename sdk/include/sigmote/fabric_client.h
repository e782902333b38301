/* Queries and transactions on a Fabric channel, for any chaincode. See docs/operate/fabric.md. */
#ifndef SIGMOTE_FABRIC_CLIENT_H
#define SIGMOTE_FABRIC_CLIENT_H

#include <sigmote/fabric.h>
#include <sigmote/grpc.h>

#ifdef __cplusplus
extern "C" {
#endif

/* How often one call proposes, when it meets read conflicts or endorsers that disagree. */
#define SIGMOTE_FABRIC_ATTEMPTS 5

/* How long an orderer that accepted a transaction has, before the next is given it as well. */
#define SIGMOTE_FABRIC_ORDERING_MS 8000

typedef struct sigmote_fabric_config {
    sigmote_fabric_identity identity;
    const char *channel;
    sigmote_grpc_connection *peers;
    unsigned peer_count;
    /* How many peers must endorse, counting on from the one that a call names; 0 is all. */
    unsigned endorsers;
    /* With no orderer, one peer's Gateway service gathers the endorsements and submits. */
    sigmote_grpc_connection *orderers;
    unsigned orderer_count;
    /* Closes one connection before it opens another, so that only one holds TLS buffers. */
    bool one_connection;
    const sigmote_clock *clock;
    const sigmote_entropy *entropy;
    uint8_t *buffer; /* For gRPC: SIGMOTE_GRPC_MIN_BUFFER at least. */
    size_t buffer_size;
    /* For a query's result; or for an outcome, and each endorser's certificate and signature. */
    uint8_t *workspace;
    size_t workspace_size;
} sigmote_fabric_config;

typedef struct sigmote_fabric_client {
    /* Of the latest operation */
    sigmote_pb_input result;             /* What the chaincode returned, in the workspace. */
    sigmote_fabric_proposal proposal;    /* With the transaction's id. */
    sigmote_fabric_reply reply;          /* With the block, validation code and node's words. */
    sigmote_grpc_connection *connection; /* The last one used, so the one that failed. */
    unsigned attempts;

    unsigned orderer; /* The one to ask next, modulo their count. Set it only between operations. */

    /* Private */
    const sigmote_fabric_config *config;
    sigmote_fabric_request request;
    sigmote_fabric_kept kept;
    sigmote_grpc_call call;
    sigmote_sink details;
    sigmote_status answer;
    uint64_t height;
    unsigned endorser, broadcasts;
    uint8_t step;
    bool calling, accepted, had_endorsers;
} sigmote_fabric_client;

/* `config` must outlive the client, and the client must stay where it is. */
sigmote_status sigmote_fabric_client_init(sigmote_fabric_client *client,
                                          const sigmote_fabric_config *config);

/* One operation runs at a time. After SIGMOTE_PENDING, repeat the call with the same arguments, or
 * cancel it: the caller keeps the time-out. `peer` is an index into the peers. */

/* Runs the chaincode on one peer, and commits nothing. */
sigmote_status sigmote_fabric_query(sigmote_fabric_client *client, unsigned peer,
                                    const sigmote_fabric_invocation *invocation);

/* Gathers endorsements, submits, and waits until that peer has committed the transaction as valid.
 * SIGMOTE_ERR_REFUSED for the chaincode's own errors; SIGMOTE_ERR_BUSY once the attempts are used
 * up. After a cancel or a failure of the network, the transaction may still be committed. */
sigmote_status sigmote_fabric_invoke(sigmote_fabric_client *client, unsigned peer,
                                     const sigmote_fabric_invocation *invocation);

/* Puts the number of the peer's newest block in `reply.block`. */
sigmote_status sigmote_fabric_newest(sigmote_fabric_client *client, unsigned peer);

/* Drops the running operation, if any, and closes every connection. */
void sigmote_fabric_cancel(sigmote_fabric_client *client);

#ifdef __cplusplus
}
#endif
#endif
