/* An account for a firmware that calls its own contract. It keeps the nonce and the fees, and
 * hashes on the device, so a steady send is one round trip. It stores nothing: readings that must
 * never be lost go through sigmote/client.h.
 *
 * Each operation is begun by its function and driven by sigmote_eth_wallet_poll. */
#ifndef SIGMOTE_ETH_WALLET_H
#define SIGMOTE_ETH_WALLET_H

#include <sigmote/eth_rpc.h>
#include <sigmote/eth_tx.h>

#ifdef __cplusplus
extern "C" {
#endif

/* How often one transaction may be signed, each time with a higher tip. */
#define SIGMOTE_ETH_WALLET_OFFERS 8

typedef struct sigmote_eth_message {
    const uint8_t *to; /* 20 bytes; NULL creates a contract. */
    /* Stays readable until the operation ends, and for as long as it may be sent again. */
    sigmote_source data;
    sigmote_u256 value;
    uint32_t gas; /* 0: the node's estimate and a quarter, which costs a round trip. */
} sigmote_eth_message;

typedef struct sigmote_eth_wallet {
    /* Settings that may be changed after `init`. */
    uint64_t fee_cap;   /* The most wei for a unit of gas; no limit at first. */
    uint64_t gas_price; /* With `fixed_price`, every transaction is legacy, at this price. */
    bool fixed_price;
    uint32_t receipt_interval_ms; /* 250 at first */

    uint8_t address[20];
    uint64_t nonce;      /* The next to use. */
    uint64_t wake_ms;    /* While pending, poll again by this tick, or once the stream is ready. */
    uint8_t hash[32];    /* Of the latest transaction. */
    uint8_t created[20]; /* The address of the contract that it created, once awaited. */
    /* What a call returned, or the revert data of one; a receipt's block and gas. */
    sigmote_eth_query answer;
    sigmote_eth_rpc rpc; /* `rpc.jsonrpc.message` holds the node's words for a refusal. */

    /* Private */
    sigmote_http *http;
    sigmote_key *key;
    sigmote_eth_tx tx;
    sigmote_signature signature;
    sigmote_eth_fees fees;
    sigmote_eth_query queries[4 + SIGMOTE_ETH_FEE_QUERIES];
    sigmote_u256 call_value;
    uint8_t callee[20];
    uint64_t give_up_ms;
    uint64_t tip_bound;                            /* Where the first bound has proved too low. */
    uint8_t offers[SIGMOTE_ETH_WALLET_OFFERS][32]; /* The hashes, any one of which may land. */
    uint8_t offer_count, offer_asked, state;
    bool chain_checked, in_step, is_signed, overdue;
} sigmote_eth_wallet;

/* `http` needs its time-out set, which also gives the clock. Nothing is signed or believed until
 * the node's eth_chainId has been found to be `chain_id`: else SIGMOTE_ERR_CHAIN_ID. */
sigmote_status sigmote_eth_wallet_init(sigmote_eth_wallet *wallet, sigmote_http *http,
                                       sigmote_key *key, uint64_t chain_id);

/* Ends well once the node has taken the transaction. The first send, and the first after a failure,
 * asks for the nonce and the fees. It is an EIP-1559 transaction where there is a base fee. The tip
 * starts at no more than the larger of that fee and 1 gwei. It doubles, up to the node's advice,
 * when the node refuses it or an `await` times out. */
void sigmote_eth_wallet_send(sigmote_eth_wallet *wallet, const sigmote_eth_message *message);

/* Sends the latest transaction again under its nonce, so it cannot act twice. This is the safe way
 * on after a lost connection or a receipt that never came. Only a higher tip changes its bytes. */
void sigmote_eth_wallet_resend(sigmote_eth_wallet *wallet);

/* Ends well once the latest transaction is in a block: `answer.number`. SIGMOTE_ERR_REVERTED if it
 * failed there, SIGMOTE_ERR_TIMEOUT after `timeout_ms`. */
void sigmote_eth_wallet_await(sigmote_eth_wallet *wallet, uint32_t timeout_ms);

/* Runs the message on the latest block without a transaction. `answer.size` bytes come to `out`. */
void sigmote_eth_wallet_call(sigmote_eth_wallet *wallet, uint8_t *out, size_t capacity,
                             const sigmote_eth_message *message);

/* SIGMOTE_PENDING until the operation has ended, then its outcome. */
sigmote_status sigmote_eth_wallet_poll(sigmote_eth_wallet *wallet);

#ifdef __cplusplus
}
#endif
#endif
