/* A seeded world around the real client: flash, clock, network, nodes and a ledger, all faulty.
 *
 * To add a ledger, write a `sim_ledger` in ledgers/ that speaks its wire protocol over chain.c, and
 * name it in run.c. docs/results/tests.md says what a run checks. */
#ifndef SIGMOTE_TESTS_SIM_H
#define SIGMOTE_TESTS_SIM_H

#include "support/text_batch.h"
#include <setjmp.h>
#include <sigmote/client.h>
#include <sigmote/datagram.h>
#include <sigmote/ecdsa.h>
#include <sigmote/http.h>

enum {
    MAX_KEYS = 6,
    MAX_OUTBOXES = 6,
    MAX_STREAMS = 40,
    MAX_NUMBERS = 6,
    MAX_NODES = 3,
    MAX_ROWS = 512,
    MAX_CONNECTIONS = 12,
    WIRE_SIZE = 1 << 15,
    BLOCK_MS = 1000,
    KEPT_BLOCKS = 32
};

/* ONCE strikes at the next chance, WHILE lasts for a time, and NOW happens on the spot. From
 * `foreign_transaction` on, a fault needs a ledger that names it in `faults`. */
#define FAULTS(X)                 \
    X(power_cut_in_program, ONCE) \
    X(power_cut_in_erase, ONCE)   \
    X(power_cut_elsewhere, NOW)   \
    X(failed_program, ONCE)       \
    X(failed_erase, ONCE)         \
    X(failed_read, ONCE)          \
    X(flash_outage, WHILE)        \
    X(worn_sector, NOW)           \
    X(flipped_bit, NOW)           \
    X(destroyed_record, NOW)      \
    X(lost_checkpoint, NOW)       \
    X(restored_copy, NOW)         \
    X(resized, NOW)               \
    X(clock_unset, WHILE)         \
    X(clock_jump, NOW)            \
    X(offline, WHILE)             \
    X(lost_request, ONCE)         \
    X(lost_reply, ONCE)           \
    X(cut_reply, ONCE)            \
    X(stalled_reply, ONCE)        \
    X(error_page, ONCE)           \
    X(node_down, WHILE)           \
    X(node_behind, WHILE)         \
    X(node_lies, WHILE)           \
    X(node_forgets, NOW)          \
    X(node_swallows, WHILE)       \
    X(pool_full, WHILE)           \
    X(no_blocks, WHILE)           \
    X(not_registered, WHILE)      \
    X(key_rotated, NOW)           \
    X(reflashed, NOW)             \
    X(bad_row, NOW)               \
    X(size_limit, NOW)            \
    X(slow_signer, WHILE)         \
    X(foreign_transaction, NOW)   \
    X(reorganisation, NOW)        \
    X(deep_reorganisation, NOW)   \
    X(fee_spike, WHILE)           \
    X(tip_too_low, NOW)           \
    X(dearer_gas, NOW)            \
    X(no_funds, WHILE)            \
    X(not_permitted, WHILE)       \
    X(wrong_chain, WHILE)

#define FAULT_ENUM(name, kind) FAULT_##name,
typedef enum fault { FAULTS(FAULT_ENUM) FAULT_COUNT } fault;
#define FAULT_BIT(name) (UINT64_C(1) << FAULT_##name)

typedef struct sim_connection {
    unsigned index; /* Of its endpoint: the node is `index % MAX_NODES`. */
    unsigned node;
    bool open;
    bool fresh;   /* Set at each connect, for a ledger with state of its own to clear. */
    bool closing; /* The server hangs up once `out` has been read. */
    bool stalled;
    uint64_t ready_at;
    size_t in_size, out_size, out_read;
    uint8_t in[WIRE_SIZE + 1];
    uint8_t out[WIRE_SIZE];
} sim_connection;

typedef struct sim_ledger {
    const char *name;
    const sigmote_curve *(*curve)(void);
    uint64_t faults;      /* FAULT_BIT of each optional fault that applies. */
    uint32_t sector_size; /* The least that holds its transactions. */
    void (*reset)(void);  /* At the start of a run. */
    /* At each boot. `endpoints[node + MAX_NODES * i]` is a node's i-th service. */
    sigmote_link *(*link)(sigmote_key *key, const sigmote_endpoint *endpoints);
    /* Consumes `in` and adds to `out`, whenever the client sends or receives. */
    void (*serve)(sim_connection *connection);
    /* Calls `chain_commit` for what the nodes have queued. */
    void (*fill_block)(void);
    /* `node_forgets`, and the optional NOW faults; a reorganisation has cut the chain already. */
    void (*suffer)(fault kind);
    /* Optional. The wrapper that its link needs, and the batch of rows behind a committed batch. */
    const sigmote_wrapper *(*wrapper)(void);
    const uint8_t *(*unwrap)(size_t *size, const uint8_t *batch);
    /* Optional: a sender that takes the place of the client, and of `link` and `serve`. */
    void (*start)(sigmote_key *key, const sigmote_client_config *config);
    sigmote_status (*poll)(uint64_t *wake_ms);
} sim_ledger;

typedef struct sim_block {
    uint64_t id; /* Stands for its hash. */
    sigmote_status standing[MAX_KEYS];
    uint64_t nonces[MAX_KEYS];
    sigmote_head heads[MAX_STREAMS];
    size_t batches; /* How many were committed up to here. */
} sim_block;

typedef struct sim_reading {
    uint64_t earliest_ms, latest_ms; /* It was stored at one of the attempts between these. */
    bool clock_unset;
    bool bad;
    bool owed; /* It was reported stored, in flash that nobody has wiped or overwritten since. */
    unsigned outbox;
    unsigned number_count;
    uint16_t numbers[MAX_NUMBERS]; /* It has another each time that it is queued again. */
} sim_reading;

/* What the application was told is stored, by sequence number. */
typedef struct sim_outbox {
    uint8_t id[SIGMOTE_STREAM_ID_SIZE];
    size_t stored;
    uint16_t readings[2 * MAX_ROWS];
} sim_outbox;

typedef struct sim_totals {
    uint64_t runs, failed, rows, lost, duplicates, out_of_order, altered, given_up, set_aside;
    uint64_t sequels, repeats, interleaved, sleeps;
    uint64_t air_bytes, lossless_air_bytes, worst_air_percent, frames, frames_lost, downlinks;
    /* Rows without a time that a sequel set aside and the application queued again, though an
     * earlier stream had them. No reader can match those. */
    uint64_t requeued_twice;
    uint64_t faults[FAULT_COUNT];
} sim_totals;

/* Days on a radio, with no faults but its own. */
typedef struct sim_radio {
    unsigned downlinks_a_day; /* 0 in an ordinary run. */
    unsigned loss_percent;
} sim_radio;

typedef struct sim_world {
    const sim_ledger *ledger;
    sim_totals *totals;
    uint64_t random;
    uint64_t now;
    bool trace;
    const char *failure;
    jmp_buf power;
    sim_radio radio;

    /* Drawn for the run */
    unsigned nodes, rows, reading_ms;
    unsigned depth;     /* The link's setting; 0 is the default. */
    unsigned final_lag; /* With that default: blocks above the final one. 0 where all are final. */
    bool second_opinion, drop_oldest, renames, has_text;
    bool old_relay;    /* Some relay is of version 0.1.0, and does not say whose a key is. */
    bool two_tasks;    /* The sensor's task cuts in wherever the client lets go of the lock. */
    bool sleeps;       /* The device never stays awake for as long as its patience. */
    bool counts_on;    /* Its clock counts on through that sleep. */
    size_t size_limit; /* Of a batch; the ledger refuses a larger one as oversized. */

    /* Faults */
    unsigned armed[FAULT_COUNT];
    uint64_t until[FAULT_COUNT];
    unsigned target[FAULT_COUNT];
    bool happened[FAULT_COUNT];
    bool calm;
    bool may_go_undated; /* Something has happened that the docs say costs rows their time. */
    bool flash_is_ours;  /* The lock is held, or there is none. */

    sigmote_flash flash;
    uint64_t flash_operations, cut_at;
    sigmote_software_key keys[MAX_KEYS];
    unsigned newest_key;
    uint64_t key_arrives_at;

    uint64_t height, next_block_at, blocks_made;
    uint64_t undone_at;    /* The time of the last deep reorganisation. */
    uint64_t final_height; /* Only a deep reorganisation undoes this block. */
    sim_block blocks[KEPT_BLOCKS];

    sim_reading readings[MAX_ROWS];
    sim_outbox outboxes[MAX_OUTBOXES];
    unsigned outbox_count;
    sigmote_outbox outbox;
    sigmote_client client;
} sim_world;

extern sim_world world;

static inline uint32_t draw(uint32_t bound) {
    return random_below(&world.random, bound);
}

static inline bool one_in(uint32_t count) {
    return draw(count) == 0;
}

#define TRACE(...)                                                     \
    do {                                                               \
        if (world.trace) {                                             \
            (void)fprintf(stderr, "%8.3f ", (double)world.now / 1000); \
            (void)fprintf(stderr, __VA_ARGS__);                        \
            (void)fputc('\n', stderr);                                 \
        }                                                              \
    } while (0)

/* run.c. `cut_at` cuts the power at that flash operation too; 0 is never. */
const sim_ledger *sim_ledger_at(size_t index);
bool sim_run(sim_totals *totals, const sim_ledger *ledger, uint64_t seed, uint64_t cut_at,
             bool trace);
/* The same days without loss and with a fifth of the frames lost. With ten downlinks a day or more,
 * that may at most double the bytes. */
bool sim_run_radio(sim_totals *totals, unsigned downlinks_a_day, uint64_t seed, bool trace);
void sim_fail(const char *why);
/* The device loses its RAM, and starts again. */
void sim_reset_device(void);

/* faults.c. A fault is counted when it first has an effect. */
const char *fault_name(fault kind);
void faults_plan(uint64_t span_ms);
uint64_t faults_advance(void);
void fault_count(fault kind);
bool fault_strikes(fault kind);
bool fault_lasts(fault kind);
bool fault_lasts_at(fault kind, unsigned node);

/* flash.c */
void flash_reset(void);
void flash_lose_cache(void);
bool flash_wear_out(void);
bool flash_flip_bit(void);
bool flash_destroy_record(void);
bool flash_lose_checkpoint(void);
bool flash_resize(void);
void flash_take_copy(void);
void flash_restore_copy(void);

/* network.c */
const sigmote_endpoint *network_reset(void);
void network_write(sim_connection *connection, const void *data, size_t size);
void network_consume(sim_connection *connection, size_t size);
/* Ledgers call these once for each request. Whether it arrives; then, after writing its reply from
 * `start` on, the faults of the way back. */
bool network_request_arrives(sim_connection *connection);
void network_reply_written(sim_connection *connection, size_t start);
/* Serves whole HTTP/1.1 requests. `handle` writes a body and returns the status code; `head` and
 * `body` are terminated. */
typedef unsigned http_handler(sigmote_sink *reply, unsigned node, const char *head,
                              const uint8_t *body, size_t size);
void network_serve_http(sim_connection *connection, http_handler *handle);

/* air.c: frames both ways, which it loses, repeats and reorders. */
enum { AIR_FRAME_SIZE = 51 };
typedef void air_receiver(const uint8_t *frame, size_t size);
const sigmote_datagram *air_reset(air_receiver *relay);
/* Hands the relay what has reached it. Returns when the next frame arrives at either end. */
uint64_t air_advance(void);
bool air_allows_downlink(void);
void air_downlink(const uint8_t *frame, size_t size);

/* chain.c: the registry's rules, which every ledger shares. */
void chain_reset(void);
void chain_make_block(void);
/* False if there is no block to undo. */
bool chain_reorganise(bool deep);
unsigned chain_stream(const uint8_t *id);
sim_block *chain_block(uint64_t height);
uint64_t chain_height_at(unsigned node);
unsigned chain_key(const uint8_t public_key[65]);
/* The key's standing and the stream's head, as that node tells them. */
sigmote_status chain_standing(sigmote_head *head, unsigned node, uint64_t height, unsigned key,
                              const uint8_t *stream);
/* SIGMOTE_OK, _NOT_REGISTERED, _REVOKED, _STALE (out of order) or _REVERTED (a bad row). */
sigmote_status chain_check(uint64_t height, unsigned key, const uint8_t *batch, size_t size);
sigmote_status chain_commit(unsigned key, const uint8_t *batch, size_t size);
/* Whether a node that answers "accepted" keeps the batch. */
bool chain_node_keeps(unsigned node, const uint8_t *batch, size_t size);
const uint8_t *chain_batch(size_t *size, size_t index);
/* Memory that lasts for the run. */
void *chain_keep(const void *data, size_t size);

/* device.c: the application. */
void device_reset(void);
void device_boot(void);
void device_reflash(void);
/* False if there is no copy of the outbox. */
bool device_restore(void);
void device_forget_copy(void);
/* Returns when it next has something to do; UINT64_MAX once all is delivered. */
uint64_t device_step(void);
sigmote_words device_words(sigmote_word text[3], unsigned id);
sigmote_text_space *device_text_space(void);
const char *const *device_reading(sigmote_row *row, sigmote_value values[3], size_t *channels,
                                  unsigned id);
int64_t device_true_time(uint64_t ms);

/* oracle.c */
void oracle_judge(void);

#endif
