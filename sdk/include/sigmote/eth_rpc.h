/* Questions to an Ethereum node, any number of them in one round trip where the node allows it:
 *
 *     queries[0] = (sigmote_eth_query){.method = SIGMOTE_RPC_CHAIN_ID};
 *     queries[1] = (sigmote_eth_query){.method = SIGMOTE_RPC_NONCE, .address = mine};
 *     sigmote_eth_rpc_start(&rpc, &http, queries, 2);
 *     ... sigmote_eth_rpc_poll(&rpc) until it is not SIGMOTE_PENDING ...
 *     ... then each query's `status`, and its `number` or `out` ...
 */
#ifndef SIGMOTE_ETH_RPC_H
#define SIGMOTE_ETH_RPC_H

#include <sigmote/jsonrpc.h>

#ifdef __cplusplus
extern "C" {
#endif

/* What each takes -> what it gives. */
typedef enum sigmote_eth_method {
    SIGMOTE_RPC_CHAIN_ID,     /* -> number */
    SIGMOTE_RPC_BLOCK_NUMBER, /* -> number */
    SIGMOTE_RPC_GAS_PRICE,    /* -> number */
    SIGMOTE_RPC_TIP,          /* -> number, from eth_maxPriorityFeePerGas */
    SIGMOTE_RPC_BASE_FEE,     /* -> number: the next block's base fee; block: the newest one's */
    SIGMOTE_RPC_NONCE,        /* address, at -> number */
    SIGMOTE_RPC_BALANCE,      /* address, at -> number (UINT64_MAX if more); out: 32 bytes */
    SIGMOTE_RPC_CODE,         /* address, at -> out; number: its whole length */
    SIGMOTE_RPC_CALL,         /* address, data, from, gas, value, at -> the same */
    SIGMOTE_RPC_ESTIMATE_GAS, /* address (NULL creates), data, from, gas, value -> number */
    SIGMOTE_RPC_SEND, /* data: a signed transaction -> out: its hash, unless known already */
    /* data: a transaction's hash -> number: its block; gas_used; out: the address of a contract
     * that it created. SIGMOTE_ERR_NOT_FOUND until it is in a block, SIGMOTE_ERR_REVERTED (with
     * the same fields) if it failed there. */
    SIGMOTE_RPC_RECEIPT,
    /* at, but no hash -> number; final_at_once; out: its hash. SIGMOTE_ERR_NOT_FOUND only if the
     * node says that it has no such block, or knows no such tag. */
    SIGMOTE_RPC_BLOCK
} sigmote_eth_method;

typedef enum sigmote_eth_block_tag {
    SIGMOTE_AT_LATEST,
    SIGMOTE_AT_PENDING,
    SIGMOTE_AT_SAFE,
    SIGMOTE_AT_FINALIZED,
    SIGMOTE_AT_BLOCK, /* The one numbered `block`. */
    SIGMOTE_AT_HASH   /* The one with `block_hash` (EIP-1898). */
} sigmote_eth_block_tag;

typedef struct sigmote_eth_query {
    uint64_t block;
    const uint8_t *block_hash; /* 32 bytes */
    const uint8_t *address;    /* 20 bytes */
    const uint8_t *from;       /* 20 bytes, or NULL */
    const uint8_t *value;      /* 32 bytes, big-endian, or NULL */
    sigmote_source data;
    uint32_t gas; /* 0 leaves it to the node. */
    /* Optional room for a result, or for the data of a revert. A longer result gives
     * SIGMOTE_ERR_SPACE; longer revert data is cut. The queries of a batch may not share it. */
    uint8_t *out;
    size_t capacity;
    sigmote_eth_method method;
    sigmote_eth_block_tag at;

    /* The answer */
    sigmote_status status;
    bool final_at_once; /* The block was made by QBFT, IBFT or Raft. */
    size_t size;        /* Bytes in `out`. */
    uint32_t gas_used;
    uint64_t number;
} sigmote_eth_query;

/* Private: an answer while it is being read, before its id says whose it is. */
typedef struct sigmote_eth_answer {
    uint64_t number;
    sigmote_eth_query *lender;
    size_t digits;
    uint32_t gas_used;
    int32_t code;
    sigmote_status refusal;
    uint8_t shape, field;
    bool has_message, is_hex, reverted, final_at_once;
    uint16_t found;
    uint8_t word[32];
} sigmote_eth_answer;

typedef struct sigmote_eth_rpc {
    /* `jsonrpc.message` holds the node's words for the first refusal. */
    sigmote_jsonrpc jsonrpc;
    bool too_much_gas; /* A refusal as SIGMOTE_ERR_OVERSIZED was about gas, not bytes. */
    /* Private */
    uint8_t done, left;
    bool may_pause, limited, paused;
    uint16_t pause_ms; /* To wait before the next poll, which asks again what was just refused. */
    sigmote_status batch_refusal;
    sigmote_eth_query *queries; /* Those of this round trip, and of later ones. */
    sigmote_eth_answer answer;
} sigmote_eth_rpc;

/* Begins 1 to SIGMOTE_JSONRPC_BATCH_MAX queries. They, and all that they point to, must stay until
 * the end; sigmote_http_close abandons them. `rpc` needs no other set-up. */
sigmote_status sigmote_eth_rpc_start(sigmote_eth_rpc *rpc, sigmote_http *http,
                                     sigmote_eth_query *queries, size_t count);

/* SIGMOTE_PENDING; then SIGMOTE_OK if each query has the node's answer in its `status`, or else why
 * the exchange failed, which is then the `status` of every query. A node that refuses a batch is
 * asked in smaller ones, in order, and `http` remembers the size. */
sigmote_status sigmote_eth_rpc_poll(sigmote_eth_rpc *rpc);

/* What a node's error means. SIGMOTE_OK if it has the transaction already, SIGMOTE_ERR_UNSUPPORTED
 * for a method that it lacks, SIGMOTE_ERR_REFUSED if the words are unknown. */
sigmote_status sigmote_eth_refusal(int32_t code, const char *message);

#define SIGMOTE_ETH_FEE_QUERIES 3

/* In wei a unit of gas. Without a base fee, `tip` and `max_fee` are `gas_price`. */
typedef struct sigmote_eth_fees {
    uint64_t gas_price; /* For a legacy transaction. */
    uint64_t base_fee;
    uint64_t tip;
    uint64_t max_fee; /* Twice the base fee, and the tip: good for five full blocks more. */
} sigmote_eth_fees;

/* Fills in three queries of a batch, and reads their answers. Only eth_gasPrice must be there. */
void sigmote_eth_fees_ask(sigmote_eth_query queries[SIGMOTE_ETH_FEE_QUERIES]);
sigmote_status sigmote_eth_fees_read(sigmote_eth_fees *fees,
                                     const sigmote_eth_query queries[SIGMOTE_ETH_FEE_QUERIES]);

#ifdef __cplusplus
}
#endif
#endif
