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

#endif
