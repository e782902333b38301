/* The two halves of an Ethereum query, as callbacks whose context is a sigmote_eth_rpc. No I/O. */
#ifndef SIGMOTE_LEDGER_ETHEREUM_RPC_H
#define SIGMOTE_LEDGER_ETHEREUM_RPC_H

#include <sigmote/eth_rpc.h>

enum { RPC_ADDRESS_SIZE = 20, RPC_WORD_SIZE = 32 };

const char *sigmote_eth_rpc_method(void *context, unsigned index);
void sigmote_eth_rpc_write_params(void *context, sigmote_window *out, unsigned index);

void sigmote_eth_rpc_token(void *context, sigmote_jsonrpc_part part,
                           const sigmote_json_token *token);
bool sigmote_eth_rpc_answered(void *context, unsigned index, bool failed);

/* As sigmote_eth_refusal, but SIGMOTE_ERR_NOT_FOUND for a block that the node lacks, and
 * SIGMOTE_ERR_GAS_LIMIT for more gas than it allows. */
sigmote_status sigmote_eth_exact_refusal(int32_t code, const char *message);

/* GoQuorum takes a legacy transaction for chain 1, whose v is 37 or 38, for a private one.
 * Ethereum itself has a base fee, so chain 1 without one is SIGMOTE_ERR_CHAIN_ID, with a message.
 */
sigmote_status sigmote_eth_check_chain_one(sigmote_eth_rpc *rpc, uint64_t chain_id,
                                           const sigmote_eth_fees *fees);

/* What sigmote_eth_refusal makes of such a status. */
static inline sigmote_status rpc_plain_refusal(sigmote_status exact) {
    return exact == SIGMOTE_ERR_NOT_FOUND   ? SIGMOTE_ERR_BUSY
           : exact == SIGMOTE_ERR_GAS_LIMIT ? SIGMOTE_ERR_OVERSIZED
                                            : exact;
}

#endif
