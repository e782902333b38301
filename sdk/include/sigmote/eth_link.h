/* The client's link to a registry contract on Ethereum, Besu or GoQuorum. */
#ifndef SIGMOTE_ETH_LINK_H
#define SIGMOTE_ETH_LINK_H

#include <sigmote/eth_rpc.h>
#include <sigmote/key.h>
#include <sigmote/link.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef struct sigmote_eth_link_config {
    sigmote_key *key;
    uint64_t chain_id; /* A node on another chain is refused. */
    uint8_t contract[20];
    const sigmote_endpoint *endpoints;
    unsigned endpoint_count;
    uint8_t *buffer; /* For HTTP; 512 bytes is plenty. */
    size_t buffer_size;
    uint32_t depth;   /* Blocks that must follow a batch's own before its rows are freed. */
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
    uint8_t address[20];
    uint8_t question[68];
    uint8_t answer[128];
    uint8_t step;
    bool out_of_gas;
} sigmote_eth_link;

/* `config` is copied; what it points to is not. Give the client `&link->link`. */
sigmote_status sigmote_eth_link_init(sigmote_eth_link *link, const sigmote_eth_link_config *config);

#ifdef __cplusplus
}
#endif
#endif
