/* What the client needs from a ledger. Each ledger implements it once; see docs/device/delivery.md.
 */
#ifndef SIGMOTE_LINK_H
#define SIGMOTE_LINK_H

#include <sigmote/batch.h>
#include <sigmote/key.h>

#ifdef __cplusplus
extern "C" {
#endif

#define SIGMOTE_MAX_MORE_GAS 20

/* The terms on which a batch is signed. The client chooses and stores them. */
typedef struct sigmote_terms {
    uint64_t nonce;   /* The account's nonce, on ledgers that have one. */
    uint64_t fee;     /* The most to pay for a unit of gas; 0 where there are no fees. */
    uint64_t tip;     /* The part of `fee` that is offered to the block's producer. */
    uint32_t attempt; /* Differs each time that one batch is signed. */
    uint8_t more_gas; /* How often the gas limit is doubled, up to SIGMOTE_MAX_MORE_GAS. */
} sigmote_terms;

/* What one node says of a stream, and of the key that sends it. */
typedef struct sigmote_view {
    sigmote_status standing; /* SIGMOTE_OK, SIGMOTE_ERR_NOT_REGISTERED or SIGMOTE_ERR_REVOKED */
    sigmote_head latest;     /* In the newest block. */
    sigmote_head settled;    /* What counts as delivered: `latest`, or that at an explicit depth. */
    uint64_t height;         /* Of the newest block; 0 if the ledger does not say. */
    uint64_t nonce;          /* The account's next nonce, in the same block as `latest`. */
    uint64_t price;          /* The least `fee` that would be committed now. */
    uint64_t fee;            /* What a new transaction should offer. */
    uint64_t tip;
    bool undoable;          /* The ledger may yet undo `settled`. Rows then stay stored, but for */
    sigmote_head finalized; /* those up to this head, which is no later and cannot be undone. */
    uint32_t
        owner; /* A digest of the registry and the key's device; 0 if the ledger does not say. */
} sigmote_view;

/* A head as of one block, kept until that very block is final. It needs no old state. */
typedef struct sigmote_anchor {
    sigmote_head head;
    uint64_t height;  /* 0 while there is no anchor. */
    uint8_t block[8]; /* The start of the block's hash. */
} sigmote_anchor;

typedef struct sigmote_link sigmote_link;

/* One operation runs at a time. Any may answer SIGMOTE_PENDING: the client then repeats the call
 * with the same arguments, or gives up with `cancel`. Sources stay readable until then. The client
 * keeps the time-outs, and maps each failure to an action with `sigmote_client_action`. */
typedef struct sigmote_link_ops {
    /* Writes the signed transaction that carries `batch`, without I/O. `out` is empty at each
     * call. The client stores the bytes, and they come back as `transaction`. */
    sigmote_status (*sign)(sigmote_link *link, sigmote_sink *out, const sigmote_terms *terms,
                           const sigmote_source *batch);

    /* SIGMOTE_OK when the node has taken the transaction, or has it already. SIGMOTE_ERR_STALE has
     * the batch signed again. SIGMOTE_ERR_OVERSIZED and SIGMOTE_ERR_REVERTED say that it can never
     * be committed. A batch that merely does not extend the head is SIGMOTE_ERR_STALE. */
    sigmote_status (*submit)(sigmote_link *link, unsigned node, const sigmote_source *transaction);

    /* Fills `view`, which starts zeroed. `confirmed` is the head up to which rows were freed. It
     * stands in for `settled` and `finalized` wherever no later one is known. */
    sigmote_status (*observe)(sigmote_link *link, sigmote_view *view, unsigned node,
                              const uint8_t stream[SIGMOTE_STREAM_ID_SIZE],
                              const sigmote_head *confirmed);

    /* Optional. Why a submitted transaction has not moved the head: a status as from `submit`, or
     * SIGMOTE_OK if the node knows of no reason. */
    sigmote_status (*explain)(sigmote_link *link, unsigned node, const sigmote_terms *terms,
                              const sigmote_source *transaction, const sigmote_source *batch);

    /* Drops the running operation, if any, and closes every connection. */
    void (*cancel)(sigmote_link *link);

    bool has_nonces;

    /* Optional. After SIGMOTE_ERR_GAS: raises `terms->more_gas` to what the node estimates. */
    sigmote_status (*estimate)(sigmote_link *link, sigmote_terms *terms, unsigned node,
                               const sigmote_source *batch);
} sigmote_link_ops;

/* The first member of each ledger's own structure, filled by that ledger's init function. */
struct sigmote_link {
    const sigmote_link_ops *ops;
    unsigned nodes;      /* How many there are to fail over between. */
    size_t overhead;     /* The most that a transaction adds to the size of its batch. */
    uint8_t identity[8]; /* A digest of key and destination: a change has batches signed again. */
    const char *message; /* The node's own words for the last refusal, or NULL. */
    uint32_t retry_ms; /* How long the last refusal asked to be left alone. The client clears it. */
    sigmote_anchor anchor; /* The link's, but the client keeps it across resets, or clears it. */
    bool signing; /* The last SIGMOTE_PENDING came from the key, so no stream will wake the device.
                   */
    uint16_t pause_ms; /* With SIGMOTE_PENDING: how long to wait before calling again, or 0. */
    sigmote_key *key;  /* For a wrapper, on a link that carries root batches. Else NULL. */
};

#ifdef __cplusplus
}
#endif
#endif
