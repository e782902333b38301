#include "ledger/ethereum/rpc.h"
#include "base/bytes.h"

enum { MIN_PAUSE_MS = 1000, MAX_PAUSE_MS = 5000 };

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
        queries[i].final_at_once = false;
    }
    return status;
}

/* Asks as many of the queries that are left as the node takes. */
static sigmote_status ask_more(sigmote_eth_rpc *rpc, sigmote_http *http) {
    size_t count = http->batch_limit > 0 ? min_size(rpc->left, http->batch_limit) : rpc->left;
    rpc->batch_refusal = SIGMOTE_OK;
    rpc->limited = false;
    rpc->pause_ms = 0;
    rpc->answer = (sigmote_eth_answer){0};
    set_all(rpc->queries, rpc->left, SIGMOTE_PENDING);
    return sigmote_jsonrpc_start(&rpc->jsonrpc, http, &handler, rpc, count);
}

sigmote_status sigmote_eth_rpc_start(sigmote_eth_rpc *rpc, sigmote_http *http,
                                     sigmote_eth_query *queries, size_t count) {
    *rpc = (sigmote_eth_rpc){.queries = queries, .left = (uint8_t)count};
    bool valid = count <= SIGMOTE_JSONRPC_BATCH_MAX;
    for (size_t i = 0; i < count; i++) {
        unsigned last = queries[i].block_hash != NULL ? SIGMOTE_AT_HASH : SIGMOTE_AT_BLOCK;
        valid &= (unsigned)queries[i].method <= SIGMOTE_RPC_BLOCK && queries[i].at <= last;
    }
    sigmote_status status = valid ? ask_more(rpc, http) : SIGMOTE_ERR_ARGUMENT;
    return status == SIGMOTE_OK ? status : set_all(queries, count, status);
}

/* Nodes refuse a batch in words, with an HTTP code, or by leaving answers out. Codes above 500 tell
 * of a passing outage. */
static bool may_be_too_many(const sigmote_eth_rpc *rpc, sigmote_status status) {
    return rpc->batch_refusal == SIGMOTE_ERR_LIMIT || status == SIGMOTE_ERR_LIMIT ||
           status == SIGMOTE_ERR_TRUNCATED || status == SIGMOTE_ERR_REFUSED ||
           status == SIGMOTE_ERR_UNSUPPORTED || rpc->jsonrpc.http->reply.code == 403 ||
           (status == SIGMOTE_ERR_HTTP && rpc->jsonrpc.http->reply.code <= 500);
}

/* If one call fares no better, the size was not the cause. */
static void shrink(sigmote_http *http, size_t count) {
    http->batch_limit = (uint8_t)(count > 1 ? count / 2 + (count > 2) : 0);
}

/* A node's limit on a batch may read like one on the rate, or like nothing known. It shows in calls
 * that any node answers, and unlike an outage it comes every time. The caller's back-off is kept.
 */
static void learn_from_failure(sigmote_http *http, const sigmote_eth_query *queries, size_t count) {
    bool failed = false;
    for (const sigmote_eth_query *query = queries; query < queries + count; query++) {
        failed |= (query->method == SIGMOTE_RPC_CHAIN_ID || query->method == SIGMOTE_RPC_NONCE ||
                   query->method == SIGMOTE_RPC_BLOCK_NUMBER) &&
                  (query->status == SIGMOTE_ERR_BUSY || query->status == SIGMOTE_ERR_REFUSED);
    }
    if (failed && http->batch_failed) {
        shrink(http, http->batch_limit > 0 ? http->batch_limit : count);
    }
    http->batch_failed = failed;
}

/* A node that has just answered and now is busy may allow only so many calls a second. Starting
 * over would spend them on the same calls each time, so this trip alone is repeated, once. */
static bool pauses(sigmote_eth_rpc *rpc, sigmote_status status) {
    sigmote_http *http = rpc->jsonrpc.http;
    uint32_t asked_ms = sigmote_http_retry_ms(http);
    rpc->paused = rpc->may_pause && !rpc->paused && http->batch_served &&
                  (rpc->limited || status == SIGMOTE_ERR_BUSY) && asked_ms <= MAX_PAUSE_MS;
    http->batch_served = status == SIGMOTE_OK;
    if (rpc->paused) {
        rpc->pause_ms = (uint16_t)(asked_ms > 0 ? asked_ms : MIN_PAUSE_MS);
    }
    return rpc->paused;
}

/* Goes on after a round trip. The words of the first refusal outlast the later trips. */
static sigmote_status go_on(sigmote_eth_rpc *rpc, sigmote_status status) {
    sigmote_jsonrpc *trip = &rpc->jsonrpc;
    if (status == SIGMOTE_ERR_TRUNCATED && rpc->batch_refusal != SIGMOTE_OK) {
        status = rpc->batch_refusal;
    }
    if (may_be_too_many(rpc, status)) {
        shrink(trip->http, trip->count);
        if (trip->count > 1) {
            return ask_more(rpc, trip->http);
        }
    }
    TRY(status);
    rpc->queries += trip->count;
    rpc->done += trip->count;
    rpc->left -= trip->count;
    if (rpc->left == 0) {
        return SIGMOTE_END;
    }
    char message[sizeof trip->message];
    bool kept = trip->message_kept;
    memcpy(message, trip->message, sizeof message);
    status = ask_more(rpc, trip->http);
    if (kept) {
        memcpy(trip->message, message, sizeof message);
        trip->message_size = (uint8_t)strlen(message);
        trip->message_kept = true;
    }
    return status;
}

sigmote_status sigmote_eth_rpc_poll(sigmote_eth_rpc *rpc) {
    sigmote_status status = rpc->pause_ms > 0 ? ask_more(rpc, rpc->jsonrpc.http) : SIGMOTE_OK;
    while (status == SIGMOTE_OK) {
        status = sigmote_jsonrpc_poll(&rpc->jsonrpc);
        if (status == SIGMOTE_PENDING || pauses(rpc, status)) {
            return SIGMOTE_PENDING;
        }
        status = go_on(rpc, status);
    }
    sigmote_eth_query *queries = rpc->queries - rpc->done;
    size_t count = (size_t)rpc->done + rpc->left;
    status = status == SIGMOTE_END ? SIGMOTE_OK : set_all(queries, count, status);
    learn_from_failure(rpc->jsonrpc.http, queries, count);
    return status;
}
