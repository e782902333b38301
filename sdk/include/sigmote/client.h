/* The state machine that moves an outbox's rows to a ledger. See docs/device/delivery.md. */
#ifndef SIGMOTE_CLIENT_H
#define SIGMOTE_CLIENT_H

#include <sigmote/inbox.h>
#include <sigmote/outbox.h>

#ifdef __cplusplus
extern "C" {
#endif

/* Turns a batch of rows into another kind of batch, in place: to encrypt it, for one. */
typedef struct sigmote_wrapper {
    void *context;
    size_t overhead; /* The most that `wrap` adds to the size. */
    /* Updates `*size`. `*committed` is how many of those bytes the ledger will hash; any others
     * only travel with them. After SIGMOTE_PENDING it is given the batch again. */
    sigmote_status (*wrap)(void *context, uint8_t *batch, size_t *size, size_t *committed);
    bool repeat_names; /* Every batch names its channels, for readers who cannot open all. */
    /* Optional. `sigmote_client_init` gives it the link's `key`. */
    void (*use_key)(void *context, sigmote_key *key);
} sigmote_wrapper;

/* A setting that is left 0 takes the default in brackets. */
typedef struct sigmote_client_config {
    sigmote_outbox *outbox;
    sigmote_link *link;
    const sigmote_clock *clock;
    uint8_t *buffer; /* Holds one batch, then its transaction; it bounds their size. */
    size_t buffer_size;
    sigmote_value *values; /* Working space: two for each channel. */
    size_t value_count;
    const sigmote_wrapper *wrapper; /* [none] */

    uint32_t max_rows;    /* In one batch. [as many as fit] */
    uint32_t window;      /* Batches in flight, up to SIGMOTE_MAX_FLIGHTS. [4] */
    uint32_t gather_rows; /* Send once this many rows wait, [1, or no limit with `gather_ms`] */
    uint32_t gather_ms;   /* or once the oldest is this old. [no limit] */
    /* How long after start-up rows wait for the clock to be set. [15 min after a node answers] */
    uint32_t clock_wait_ms;
    bool second_opinion;     /* A second node must agree before rows are freed. */
    bool repeat_names;       /* Every batch names its channels, so that a proof of it alone does. */
    uint64_t fee_cap;        /* The most to offer for a unit of gas. [200 gwei] */
    uint32_t poll_ms;        /* From sending to the first check; later checks thin out. [1 s] */
    uint32_t patience_ms;    /* Without progress for this long, send again, then pay more. [60 s] */
    uint32_t timeout_ms;     /* For one exchange with a node. [30 s] */
    uint32_t backoff_ms;     /* After a first failure; it doubles with each further one, [500 ms] */
    uint32_t backoff_max_ms; /* up to this. [5 min] */
    sigmote_inbox *inbox;    /* Each poll stores its rows. [none] */
} sigmote_client_config;

typedef enum sigmote_phase {
    SIGMOTE_PHASE_IDLE,
    SIGMOTE_PHASE_SIGN,
    SIGMOTE_PHASE_SUBMIT,
    SIGMOTE_PHASE_OBSERVE,
    SIGMOTE_PHASE_WITNESS,
    SIGMOTE_PHASE_EXPLAIN,
    SIGMOTE_PHASE_ESTIMATE
} sigmote_phase;

/* Private */
typedef struct sigmote_gathering {
    uint64_t due_at;
    uint64_t started_at;
    uint64_t flush_until;
    bool active;
    bool patient; /* Room is on its way, so a nearly full outbox is no reason to hurry. */
} sigmote_gathering;

/* Only the first group of fields is for the application, to read. */
typedef struct sigmote_client {
    sigmote_phase phase; /* From SIGMOTE_PHASE_SUBMIT on, the client is waiting for the network. */
    sigmote_status problem; /* The last failure since the last progress. */
    unsigned node;
    uint32_t failures; /* Since the last progress. */
    uint32_t confirmed_batches;
    uint8_t doubts; /* Views in a row that lacked confirmed rows, from nodes that may be behind. */

    sigmote_client_config config;
    sigmote_view view;
    sigmote_view witness_view;
    sigmote_source batch;
    sigmote_source transaction;
    sigmote_cursor cursor;
    uint64_t deadline;
    uint64_t hold_until;
    uint64_t observe_at;
    uint64_t stuck_at;
    uint64_t final_at;
    uint64_t doubt_until;
    uint64_t doubt_height;
    sigmote_gathering gathering;
    uint32_t interval_ms;
    uint32_t random;
    uint8_t witness;
    uint8_t final_looks;
    uint8_t pauses;
    /* Each counts flights from the first. */
    uint8_t landed; /* In the newest block. */
    uint8_t sent;   /* Landed, or taken by the current node. */
    bool offered; /* A node has seen the first flight that has not landed, since `stuck_at` was set.
                   */
    bool need_view;
    bool check_wanted;
    bool probing;
    bool needs_gas;
    bool locked;
} sigmote_client;

/* Call it again, with the link made anew, after a change of key: pending batches are signed again.
 */
sigmote_status sigmote_client_init(sigmote_client *client, const sigmote_client_config *config);

/* Takes one short step, and sets `*wake_ms` to the ticks at which the next is due. Poll earlier
 * after appending a row, or when a stream is ready. The answer is
 *   SIGMOTE_OK       every row is committed. `*wake_ms` is when to see whether they are final,
 *                    or UINT64_MAX once they are;
 *   SIGMOTE_PENDING  delivery is under way;
 *   anything else    why delivery is held up. Nothing is lost, and the client tries again.
 * SIGMOTE_ERR_NOT_STARTED unless `sigmote_client_init` has succeeded. Other tasks may use the
 * outbox meanwhile, but only one may use the client. */
sigmote_status sigmote_client_poll(sigmote_client *client, uint64_t *wake_ms);

/* What delivery is waiting for. */
typedef struct sigmote_client_facts {
    uint64_t height; /* Of the ledger, at the last look, */
    uint64_t latest; /* and the next sequence number that it had for the stream. */
    uint8_t sent;    /* Batches in flight that have landed, or that the current node has taken. */
    uint8_t landed;  /* Those in the newest block. */
    bool looking;    /* Nothing is sent before another look at the ledger. */
    bool checking;   /* No node has answered since `sigmote_client_check`. */
} sigmote_client_facts;

sigmote_client_facts sigmote_client_progress(const sigmote_client *client);

/* Sends the rows stored so far without gathering more. */
void sigmote_client_flush(sigmote_client *client);

/* Compares the outbox with the ledger at the next poll, even if there is nothing to send. */
void sigmote_client_check(sigmote_client *client);

/* Closes the connections, as before sleep. Polling may go on later. */
void sigmote_client_disconnect(sigmote_client *client);

/* Every action starts with a back-off and a fresh look at the ledger. */
typedef enum sigmote_action {
    SIGMOTE_ACTION_RETRY,      /* The same bytes, to the next node. */
    SIGMOTE_ACTION_WAIT,       /* The same, but only an operator can help. */
    SIGMOTE_ACTION_RENUMBER,   /* Take the account's nonce from the ledger. */
    SIGMOTE_ACTION_BUMP,       /* Offer more, under the cap, if the refusal lasts. */
    SIGMOTE_ACTION_REPRICE,    /* Offer what the network asks, even if that is less. */
    SIGMOTE_ACTION_MORE_GAS,   /* Raise the gas limit to the node's estimate. */
    SIGMOTE_ACTION_SIGN_AGAIN, /* The same batch in a new transaction. */
    SIGMOTE_ACTION_SPLIT       /* Halve the batch; set a single row aside. */
} sigmote_action;

sigmote_action sigmote_client_action(sigmote_status status);

#ifdef __cplusplus
}
#endif
#endif
