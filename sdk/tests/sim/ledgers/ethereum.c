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

/* The block that the last parameter names; false, with the refusal sent, if the node lacks it. */
static bool block_of(const call *asked, uint64_t *height) {
    const char *tag = after(asked->text, "\"]}") - 4;
    while (*tag != '"') {
        tag--;
    }
    uint64_t newest = chain_height_at(asked->node);
    *height = starts(tag, "\"latest") ? newest : strtoull(tag + 1, NULL, 16);
    if (*height > newest || *height + KEPT_BLOCKS <= world.height) {
        refuse(asked, "header not found");
        return false;
    }
    return true;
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
        give_number(asked, base > 0 ? base + ASKED_TIP : 0);
    } else if (base == 0) {
        sigmote_sink_text(asked->reply,
                          "\"error\":{\"code\":-32601,\"message\":\"the method does not exist\"}");
    } else if (starts(asked->text, "eth_maxPriorityFeePerGas")) {
        give_number(asked, ASKED_TIP);
    } else {
        CHECK(starts(asked->text, "eth_feeHistory"));
        SAY(asked->reply, "\"result\":{\"baseFeePerGas\":[\"0x1\",\"0x%" PRIx64 "\"]}", base);
    }
}

static void answer(const call *asked) {
    uint64_t height;
    uint8_t address[20];
    if (starts(asked->text, "eth_sendRawTransaction")) {
        send_transaction(asked);
    } else if (starts(asked->text, "eth_chainId")) {
        give_number(asked, CHAIN_ID + fault_lasts_at(FAULT_wrong_chain, asked->node));
    } else if (starts(asked->text, "eth_blockNumber")) {
        give_number(asked, chain_height_at(asked->node));
    } else if (starts(asked->text, "eth_getTransactionReceipt")) {
        give_receipt(asked);
    } else if (starts(asked->text, "eth_getTransactionCount")) {
        hex_after(address, sizeof address, asked->text, "[\"0x");
        if (block_of(asked, &height)) {
            give_number(asked, chain_block(height)->nonces[key_of(address)]);
        }
    } else if (!starts(asked->text, "eth_call")) {
        give_fee(asked);
    } else if (block_of(asked, &height)) {
        call_contract(asked, height);
    }
}

static unsigned handle(sigmote_sink *reply, unsigned node, const char *head, const uint8_t *body,
                       size_t size) {
    (void)head;
    const char *text = (const char *)body;
    bool batch = size > 0 && text[0] == '[';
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
