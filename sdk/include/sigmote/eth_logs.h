/* The logs that one contract wrote in one transaction, from its receipt. They are as trustworthy as
 * the node. sigmote_abi_decode_event reads them, as do the decoders of `sigmote abi header`. */
#ifndef SIGMOTE_ETH_LOGS_H
#define SIGMOTE_ETH_LOGS_H

#include <sigmote/jsonrpc.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef struct sigmote_eth_log {
    uint8_t topics[4 * 32];
    size_t topic_count;
    const uint8_t *data;
    size_t size;
} sigmote_eth_log;

typedef struct sigmote_eth_logs {
    /* Set these before `start`: room for the logs, and for the data of them all. */
    sigmote_eth_log *logs;
    size_t capacity;
    uint8_t *data;
    size_t data_capacity;

    size_t count;            /* Logs found; 0 after a failure. */
    sigmote_jsonrpc jsonrpc; /* `jsonrpc.message` holds the node's words for a refusal. */

    /* Private */
    uint8_t contract[20], hash[32];
    sigmote_eth_log current;
    size_t used, digits;
    sigmote_status outcome;
    uint8_t field, seen;
    bool in_logs, ours, malformed, overflowed, busy;
} sigmote_eth_logs;

sigmote_status sigmote_eth_logs_start(sigmote_eth_logs *reader, sigmote_http *http,
                                      const uint8_t contract[20], const uint8_t hash[32]);

/* SIGMOTE_PENDING, then the outcome: SIGMOTE_ERR_NOT_FOUND while the transaction is in no block,
 * SIGMOTE_ERR_SPACE if the logs do not fit, SIGMOTE_ERR_BUSY at a rate limit. A transaction that
 * reverted has none. */
sigmote_status sigmote_eth_logs_poll(sigmote_eth_logs *reader);

#ifdef __cplusplus
}
#endif
#endif
