#include "ledger/ethereum/rpc.h"

static const sigmote_jsonrpc_handler handler = {
    .method = sigmote_eth_rpc_method,
    .write_params = sigmote_eth_rpc_write_params,
    .token = sigmote_eth_rpc_token,
    .answered = sigmote_eth_rpc_answered,
};

static sigmote_status set_all(sigmote_eth_query *queries, size_t count, sigmote_status status) {
    for (size_t i = 0; i < count; i++) {
        queries[i].status = status;
        queries[i].number = queries[i].size = queries[i].gas_used = 0;
    }
    return status;
}

sigmote_status sigmote_eth_rpc_start(sigmote_eth_rpc *rpc, sigmote_http *http,
                                     sigmote_eth_query *queries, size_t count) {
    *rpc = (sigmote_eth_rpc){.queries = queries};
    for (size_t i = 0; i < count; i++) {
        if ((unsigned)queries[i].method > SIGMOTE_RPC_RECEIPT ||
            (unsigned)queries[i].at > SIGMOTE_AT_BLOCK) {
            return set_all(queries, count, SIGMOTE_ERR_ARGUMENT);
        }
    }
    sigmote_status status = sigmote_jsonrpc_start(&rpc->jsonrpc, http, &handler, rpc, count);
    set_all(queries, count, status == SIGMOTE_OK ? SIGMOTE_PENDING : status);
    return status;
}

sigmote_status sigmote_eth_rpc_poll(sigmote_eth_rpc *rpc) {
    sigmote_status status = sigmote_jsonrpc_poll(&rpc->jsonrpc);
    if (status == SIGMOTE_OK || status == SIGMOTE_PENDING) {
        return status;
    }
    if (status == SIGMOTE_ERR_TRUNCATED && rpc->batch_refusal != SIGMOTE_OK) {
        status = rpc->batch_refusal;
    }
    return set_all(rpc->queries, rpc->jsonrpc.count, status);
}
