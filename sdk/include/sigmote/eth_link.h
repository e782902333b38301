/* The client's link to a registry contract on Ethereum, Besu or GoQuorum. */
#ifndef SIGMOTE_ETH_LINK_H
#define SIGMOTE_ETH_LINK_H

#include <sigmote/eth_rpc.h>
#include <sigmote/key.h>
#include <sigmote/link.h>

#ifdef __cplusplus
extern "C" {
#endif

/* As `depth`: rows are freed as soon as they are in a block, although it may be undone. */
#define SIGMOTE_DEPTH_NONE 0xffffffff

/* With the default depth, the blocks that must follow on a chain that tells of no finality. */
#define SIGMOTE_SAFE_DEPTH 256

typedef struct sigmote_eth_link_config {
    sigmote_key *key;
    uint64_t chain_id; /* A node on another chain is refused. */
    uint8_t contract[20];
    const sigmote_endpoint *endpoints;
    unsigned endpoint_count;
    uint8_t *buffer; /* For HTTP; 512 bytes is plenty. */
    size_t buffer_size;
    /* 0: rows are delivered once in a block, and freed once it is final. Else the blocks that must
     * follow a batch's own before its rows are delivered and freed. */
    uint32_t depth;
    bool fixed_price; /* Always offer `gas_price`, such as 0, and never ask the node for fees. */
    uint64_t gas_price;
} sigmote_eth_link_config;

#define SIGMOTE_ETH_LINK_QUERIES 8

typedef struct sigmote_eth_link {
    sigmote_link link;
    sigmote_http http; /* Its `counters` may be read. */
    /* Private */
    sigmote_eth_link_config config;
    sigmote_eth_rpc rpc;
    sigmote_eth_query queries[SIGMOTE_ETH_LINK_QUERIES];
    sigmote_anchor newest; /* For a head that came while `link.anchor` was taken. */
    uint64_t final_height;
    uint64_t pair_read, pair_signed; /* A nonce with a head, as last read and as last signed for. */
    const uint8_t *stream;
    uint8_t address[20];
    uint8_t answers[2][128];
    uint8_t step, consensus;
    bool knows_finalized, out_of_gas;
} sigmote_eth_link;

/* `config` is copied; what it points to is not. Give the client `&link->link`. */
sigmote_status sigmote_eth_link_init(sigmote_eth_link *link, const sigmote_eth_link_config *config);

#ifdef __cplusplus
}
#endif
#endif
