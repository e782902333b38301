/* An Ethereum node's JSON-RPC, as far as the client uses it. */
#include "base/bytes.h"
#include "ethereum_pool.h"
#include <inttypes.h>
#include <sigmote/eth_link.h>
#include <sigmote/eth_tx.h>
#include <sigmote/hex.h>
#include <sigmote/keccak.h>

enum { MAX_DATA = 4096, SUBMIT_PREFIX = 68 };

typedef struct call {
    sigmote_sink *reply;
    unsigned node;
    const char *text; /* From the method's name on. */
} call;

static uint8_t addresses[MAX_KEYS][20];

/* How the nodes of this run behave. */
static struct {
    unsigned states;      /* Of how many blocks they keep the state. */
    unsigned batch_limit; /* The most calls in a request. */
    bool rate_limited;
    uint64_t advised_tip;
} ways;

#define SAY(sink, ...)                                    \
    do {                                                  \
        char text_[256];                                  \
        (void)snprintf(text_, sizeof text_, __VA_ARGS__); \
        sigmote_sink_text(sink, text_);                   \
    } while (0)

static bool starts(const char *text, const char *prefix) {
    return strncmp(text, prefix, strlen(prefix)) == 0;
}

static const char *after(const char *text, const char *mark) {
    const char *found = strstr(text, mark);
    CHECK(found != NULL);
    return found + strlen(mark);
}

static size_t hex_after(uint8_t *out, size_t capacity, const char *text, const char *mark) {
    const char *digits = after(text, mark);
    size_t size = strcspn(digits, "\"") / 2;
    CHECK(size <= capacity);
    CHECK_OK(sigmote_hex_decode(out, size, digits, 2 * size));
    return size;
}

static unsigned key_of(const uint8_t address[20]) {
    unsigned key = 0;
    while (memcmp(addresses[key], address, 20) != 0) {
        CHECK(++key < MAX_KEYS);
    }
    return key;
}

static void give_number(const call *asked, uint64_t number) {
    SAY(asked->reply, "\"result\":\"0x%" PRIx64 "\"", number);
}

static void give_bytes(const call *asked, const uint8_t *data, size_t size) {
    sigmote_sink_text(asked->reply, "\"result\":\"0x");
    sigmote_hex_write(asked->reply, data, size);
    sigmote_sink_text(asked->reply, "\"");
}

static void refuse(const call *asked, const char *message) {
    TRACE("node %u: %s", asked->node, message);
    SAY(asked->reply, "\"error\":{\"code\":-32000,\"message\":\"%s\"}", message);
}

/* Without a depth or a lag the chain is QBFT's, whose nodes know no "finalized". */
static bool is_qbft(void) {
    return world.depth == 0 && world.final_lag == 0;
}

/* The block that the parameter at `tag` names; false, with the refusal sent, if there is none. */
static bool block_at(const call *asked, uint64_t *height, const char *tag) {
    uint64_t newest = chain_height_at(asked->node);
    if (starts(tag, "{\"blockHash")) {
        uint8_t hash[32];
        hex_after(hash, sizeof hash, tag, ":\"0x");
        *height = load_be64(hash + 8);
        bool kept = *height <= newest && *height + KEPT_BLOCKS > world.height;
        *height = kept && chain_block(*height)->id == load_be64(hash) ? *height : UINT64_MAX;
    } else if (!starts(tag, "\"finalized")) {
        *height = starts(tag, "\"latest") ? newest : strtoull(tag + 1, NULL, 16);
    } else if (is_qbft()) {
        SAY(asked->reply,
            "\"error\":{\"code\":-32602,\"message\":\"hex string without 0x prefix\"}");
        return false;
    } else {
        *height = newest > world.final_lag ? newest - world.final_lag : 0;
    }
    if (*height > newest) {
        refuse(asked, "header not found");
    }
    return *height <= newest;
}

/* The same for the last parameter, which needs the block's state too. */
static bool state_of(const call *asked, uint64_t *height) {
    const char *tag = after(asked->text, "]}");
    while (*--tag != ',') {
    }
    if (!block_at(asked, height, tag + 1)) {
        return false;
    }
    if (*height + ways.states <= chain_height_at(asked->node) ||
        *height + KEPT_BLOCKS <= world.height) {
        refuse(asked, "missing trie node");
        return false;
    }
    return true;
}

static void give_block(const call *asked) {
    uint64_t height;
    if (block_at(asked, &height, after(asked->text, "["))) {
        SAY(asked->reply,
            "\"result\":{\"hash\":\"0x%016" PRIx64 "%016" PRIx64 "%032d\",\"number\":\"0x%" PRIx64
            "\",\"mixHash\":\"0x%s\"}",
            pool_block_id(height), height, 0, height,
            is_qbft() ? "63746963616c2062797a616e74696e65206661756c7420746f6c6572616e6365" : "00");
    }
}

static void send_transaction(const call *asked) {
    uint8_t raw[MAX_DATA];
    uint8_t data[MAX_DATA];
    uint8_t sender[20];
    sigmote_eth_tx tx;
    sigmote_signature signature;
    size_t size = hex_after(raw, sizeof raw, asked->text, "[\"0x");
    CHECK_OK(sigmote_eth_tx_decode(&tx, &signature, raw, size));
    CHECK_OK(sigmote_eth_tx_sender(sender, &tx, &signature));
    CHECK_OK(sigmote_source_read(&tx.data, data, 0, tx.data.size));
    CHECK(tx.chain_id == CHAIN_ID && tx.data.size > SUBMIT_PREFIX);

    eth_transaction transaction = {.key = key_of(sender),
                                   .nonce = tx.nonce,
                                   .gas = tx.gas,
                                   .batch = data + SUBMIT_PREFIX,
                                   .size = load_be32(data + SUBMIT_PREFIX - 4)};
    bool legacy = tx.type == SIGMOTE_ETH_TX_LEGACY;
    CHECK_OK(sigmote_u256_to_u64(&transaction.fee, &tx.max_fee));
    CHECK_OK(sigmote_u256_to_u64(&transaction.tip, legacy ? &tx.max_fee : &tx.priority_fee));
    if (transaction.fee > world.client.config.fee_cap || (pool_base_fee() == 0 && !legacy)) {
        sim_fail("a transaction passes the fee cap, or is of a type that the network lacks");
    }
    sigmote_keccak256(transaction.hash, raw, size);
    TRACE("node %u: key %u, nonce %" PRIu64 ", fee %" PRIu64 ", tip %" PRIu64
          ", rows from %" PRIu64,
          asked->node, transaction.key, transaction.nonce, transaction.fee, transaction.tip,
          load_be64(transaction.batch + 18));
    const char *refusal = pool_admit(asked->node, &transaction);
    if (refusal != NULL) {
        refuse(asked, refusal);
    } else {
        give_bytes(asked, transaction.hash, sizeof transaction.hash);
    }
}

static void revert(const call *asked, sigmote_status status) {
    const char *error = status == SIGMOTE_ERR_NOT_REGISTERED ? "NotRegistered()"
                        : status == SIGMOTE_ERR_REVOKED      ? "Revoked()"
                        : status == SIGMOTE_ERR_STALE        ? "OutOfOrder(uint64,bytes24)"
                                                             : "BadBatch()";
    uint8_t digest[32];
    sigmote_keccak256(digest, error, strlen(error));
    SAY(asked->reply,
        "\"error\":{\"code\":3,\"message\":\"execution reverted\",\"data\":\"0x%08x\"}",
        (unsigned)load_be32(digest));
}

static void estimate_gas(const call *asked) {
    uint8_t data[MAX_DATA];
    uint8_t from[20];
    hex_after(data, sizeof data, asked->text, "\"data\":\"0x");
    hex_after(from, sizeof from, asked->text, "\"from\":\"0x");
    size_t size = load_be32(data + SUBMIT_PREFIX - 4);
    sigmote_status status =
        chain_check(chain_height_at(asked->node), key_of(from), data + SUBMIT_PREFIX, size);
    if (status == SIGMOTE_OK) {
        give_number(asked, pool_gas_needed(size));
    } else {
        revert(asked, status);
    }
}

static void call_contract(const call *asked, uint64_t height) {
    uint8_t data[MAX_DATA];
    if (hex_after(data, sizeof data, asked->text, "\"data\":\"0x") > SUBMIT_PREFIX) {
        uint8_t from[20];
        hex_after(from, sizeof from, asked->text, "\"from\":\"0x");
        sigmote_status status = chain_check(height, key_of(from), data + SUBMIT_PREFIX,
                                            load_be32(data + SUBMIT_PREFIX - 4));
        if (status == SIGMOTE_OK) {
            give_bytes(asked, data, 0);
        } else {
            revert(asked, status);
        }
        return;
    }
    uint8_t result[128] = {0};
    sigmote_head head;
    sigmote_status standing =
        chain_standing(&head, asked->node, height, key_of(data + 16), data + 36);
    result[0] = standing != SIGMOTE_ERR_NOT_REGISTERED; /* The device's id. */
    result[63] = standing == SIGMOTE_OK ? 1 : standing == SIGMOTE_ERR_REVOKED ? 2 : 0;
    store_be64(result + 88, head.next);
    memcpy(result + 96, head.hash, sizeof head.hash);
    give_bytes(asked, result, sizeof result);
}

static void give_receipt(const call *asked) {
    uint8_t hash[32];
    hex_after(hash, sizeof hash, asked->text, "[\"0x");
    const eth_transaction *found = pool_find(hash);
    if (one_in(10)) {
        refuse(asked, "transaction indexing is in progress");
    } else if (found == NULL || found->state != MINED ||
               found->block > chain_height_at(asked->node)) {
        sigmote_sink_text(asked->reply, "\"result\":null");
    } else {
        SAY(asked->reply,
            "\"result\":{\"blockNumber\":\"0x%" PRIx64 "\",\"gasUsed\":\"0x%" PRIx64
            "\",\"status\":\"0x%d\"}",
            found->block, found->gas_used, found->succeeded);
    }
}

static void give_fee(const call *asked) {
    uint64_t base = pool_base_fee();
    if (starts(asked->text, "eth_gasPrice")) {
        give_number(asked, base > 0 ? base + ways.advised_tip : 0);
    } else if (base == 0) {
        sigmote_sink_text(asked->reply,
                          "\"error\":{\"code\":-32601,\"message\":\"the method does not exist\"}");
    } else if (starts(asked->text, "eth_maxPriorityFeePerGas")) {
        give_number(asked, ways.advised_tip);
    } else {
        CHECK(starts(asked->text, "eth_feeHistory"));
        SAY(asked->reply, "\"result\":{\"baseFeePerGas\":[\"0x1\",\"0x%" PRIx64 "\"]}", base);
    }
}

static void answer(const call *asked) {
    uint64_t height;
    uint8_t address[20];
    if (ways.rate_limited && one_in(200)) {
        SAY(asked->reply, "\"error\":{\"code\":-32005,\"message\":\"rate limit exceeded\"}");
    } else if (starts(asked->text, "eth_getBlockByNumber")) {
        give_block(asked);
    } else if (starts(asked->text, "eth_estimateGas")) {
        estimate_gas(asked);
    } else if (starts(asked->text, "eth_sendRawTransaction")) {
        send_transaction(asked);
    } else if (starts(asked->text, "eth_chainId")) {
        give_number(asked, CHAIN_ID + fault_lasts_at(FAULT_wrong_chain, asked->node));
    } else if (starts(asked->text, "eth_blockNumber")) {
        give_number(asked, chain_height_at(asked->node));
    } else if (starts(asked->text, "eth_getTransactionReceipt")) {
        give_receipt(asked);
    } else if (starts(asked->text, "eth_getTransactionCount")) {
        hex_after(address, sizeof address, asked->text, "[\"0x");
        if (state_of(asked, &height)) {
            give_number(asked, chain_block(height)->nonces[key_of(address)]);
        }
    } else if (!starts(asked->text, "eth_call")) {
        give_fee(asked);
    } else if (state_of(asked, &height)) {
        call_contract(asked, height);
    }
}

static unsigned count_calls(const char *text) {
    unsigned count = 0;
    for (; (text = strstr(text, "\"id\":")) != NULL; text++) {
        count++;
    }
    return count;
}

static unsigned handle(sigmote_sink *reply, unsigned node, const char *head, const uint8_t *body,
                       size_t size) {
    (void)head;
    const char *text = (const char *)body;
    bool batch = size > 0 && text[0] == '[';
    if (ways.rate_limited && one_in(40)) {
        return 429;
    }
    if (count_calls(text) > ways.batch_limit) {
        SAY(reply, "{\"id\":null,\"error\":{\"code\":-32600,\"message\":\"batch too large\"}}");
        return node == 1 ? 413 : 200;
    }
    for (bool first = true; (text = strstr(text, "\"id\":")) != NULL; first = false) {
        SAY(reply, "%s{\"jsonrpc\":\"2.0\",\"id\":%lu,",
            !first  ? ","
            : batch ? "["
                    : "",
            strtoul(text + 5, NULL, 10));
        text = after(text, "\"method\":\"");
        answer(&(call){reply, node, text});
        sigmote_sink_text(reply, "}");
        /* A node does not hold its chain still for a batch of calls. */
        if (batch && one_in(60) && !fault_lasts(FAULT_no_blocks)) {
            chain_make_block();
        }
    }
    sigmote_sink_text(reply, batch ? "]" : "");
    return 200;
}

static void serve(sim_connection *connection) {
    network_serve_http(connection, handle);
}

static void reset(void) {
    for (unsigned key = 0; key < MAX_KEYS; key++) {
        sigmote_eth_address(addresses[key], world.keys[key].key.public_key);
    }
    /* A second node can vouch for an anchor's block, but not for the head that a liar put in it. */
    ways.states = one_in(3) && !world.second_opinion ? 2 : KEPT_BLOCKS;
    ways.batch_limit = one_in(4) ? 3 : SIGMOTE_JSONRPC_BATCH_MAX;
    ways.rate_limited = one_in(4);
    ways.advised_tip = one_in(8) ? 100 * ASKED_TIP : ASKED_TIP;
    pool_reset();
}

static sigmote_link *make_link(sigmote_key *key, const sigmote_endpoint *endpoints) {
    static sigmote_eth_link link;
    static uint8_t buffer[512];
    CHECK_OK(sigmote_eth_link_init(&link, &(sigmote_eth_link_config){.key = key,
                                                                     .chain_id = CHAIN_ID,
                                                                     .contract = {0xc0},
                                                                     .endpoints = endpoints,
                                                                     .endpoint_count = world.nodes,
                                                                     .buffer = buffer,
                                                                     .buffer_size = sizeof buffer,
                                                                     .depth = world.depth}));
    return &link.link;
}

const sim_ledger sim_ethereum = {
    .name = "ethereum",
    .curve = sigmote_secp256k1,
    .faults = ~UINT64_C(0),
    .sector_size = SIGMOTE_MIN_SECTOR_SIZE,
    .reset = reset,
    .link = make_link,
    .serve = serve,
    .fill_block = pool_fill_block,
    .suffer = pool_suffer,
};
