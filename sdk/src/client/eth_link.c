#include "base/bytes.h"
#include "ledger/ethereum/registry.h"
#include <sigmote/eth_link.h>
#include <sigmote/eth_tx.h>
#include <sigmote/keccak.h>

/* The ABI's 68 bytes and padding, and the transaction's fields at their longest. */
enum { OVERHEAD = 256 };

/* Which round trip of an operation is under way. */
enum { STEP_NONE, STEP_FIRST, STEP_PINNED, STEP_SETTLED, STEP_REPLAY };

/* A view's queries. The nonce stands on both sides of the head: if the two agree, no block that
 * matters came between them. */
enum { ASK_NONCE, ASK_STANDING, ASK_NONCE_AGAIN, ASK_CHAIN_ID, ASK_HEIGHT, ASK_FEES };

static sigmote_eth_link *own(sigmote_link *link) {
    return (sigmote_eth_link *)link;
}

static uint64_t gas_limit(const sigmote_terms *terms, const sigmote_source *batch) {
    return sigmote_registry_gas(batch->size) << (terms->more_gas & 7);
}

static sigmote_status sign(sigmote_link *link, sigmote_sink *out, const sigmote_terms *terms,
                           const sigmote_source *batch) {
    const sigmote_eth_link_config *config = &own(link)->config;
    /* Without a base fee the whole price is tip, and such a chain may know only legacy
     * transactions. */
    sigmote_eth_tx tx = {.type = terms->tip == terms->fee ? SIGMOTE_ETH_TX_LEGACY
                                                          : SIGMOTE_ETH_TX_DYNAMIC_FEE,
                         .chain_id = config->chain_id,
                         .nonce = terms->nonce,
                         .gas = gas_limit(terms, batch),
                         .max_fee = sigmote_u256_from(terms->fee),
                         .priority_fee = sigmote_u256_from(terms->tip),
                         .data = sigmote_registry_submit(batch)};
    memcpy(tx.to, config->contract, sizeof tx.to);
    sigmote_signature signature;
    TRY(sigmote_eth_tx_sign(config->key, &signature, &tx));
    return sigmote_eth_tx_write(out, &tx, &signature);
}

static void turn_to(sigmote_eth_link *self, unsigned node) {
    if (self->http.endpoint != &self->config.endpoints[node]) {
        sigmote_http_set_endpoint(&self->http, &self->config.endpoints[node]);
    }
}

/* SIGMOTE_PENDING until the first `count` queries have been asked and answered. */
static sigmote_status ask(sigmote_eth_link *self, uint8_t step, size_t count) {
    self->step = step;
    TRY(sigmote_eth_rpc_start(&self->rpc, &self->http, self->queries, count));
    return sigmote_eth_rpc_poll(&self->rpc);
}

static sigmote_status conclude(sigmote_eth_link *self, sigmote_status status) {
    if (status != SIGMOTE_PENDING) {
        self->step = STEP_NONE;
    }
    return status;
}

static sigmote_status submit(sigmote_link *link, unsigned node, const sigmote_source *transaction) {
    sigmote_eth_link *self = own(link);
    sigmote_status status;
    if (self->step == STEP_NONE) {
        turn_to(self, node);
        self->queries[0] = (sigmote_eth_query){.method = SIGMOTE_RPC_SEND, .data = *transaction};
        status = ask(self, STEP_FIRST, 1);
    } else {
        status = sigmote_eth_rpc_poll(&self->rpc);
    }
    status = status == SIGMOTE_OK ? self->queries[0].status : status;
    /* Some development nodes report a revert here. Only `explain` can tell whose fault it is. */
    return conclude(self, status == SIGMOTE_ERR_REVERTED ? SIGMOTE_ERR_REFUSED : status);
}

static void ask_account(sigmote_eth_link *self, sigmote_eth_block_tag at, uint64_t block) {
    sigmote_eth_query nonce = {
        .method = SIGMOTE_RPC_NONCE, .address = self->address, .at = at, .block = block};
    self->queries[ASK_NONCE] = nonce;
    self->queries[ASK_NONCE_AGAIN] = nonce;
    self->queries[ASK_STANDING] =
        (sigmote_eth_query){.method = SIGMOTE_RPC_CALL,
                            .address = self->config.contract,
                            .at = at,
                            .block = block,
                            .data = sigmote_source_buffer(self->question, sizeof self->question),
                            .out = self->answer,
                            .capacity = sizeof self->answer};
}

static sigmote_status start_view(sigmote_eth_link *self, const uint8_t *stream) {
    sigmote_registry_standing_call(self->question, self->address, stream);
    ask_account(self, SIGMOTE_AT_LATEST, 0);
    self->queries[ASK_CHAIN_ID] = (sigmote_eth_query){.method = SIGMOTE_RPC_CHAIN_ID};
    self->queries[ASK_HEIGHT] = (sigmote_eth_query){.method = SIGMOTE_RPC_BLOCK_NUMBER};
    sigmote_eth_fees_ask(self->queries + ASK_FEES);
    return ask(self, STEP_FIRST, self->config.fixed_price ? ASK_FEES : SIGMOTE_ETH_LINK_QUERIES);
}

static sigmote_status read_chain(const sigmote_eth_link *self, sigmote_view *view) {
    const sigmote_eth_query *queries = self->queries;
    TRY(queries[ASK_CHAIN_ID].status);
    if (queries[ASK_CHAIN_ID].number != self->config.chain_id) {
        return SIGMOTE_ERR_CHAIN_ID;
    }
    TRY(queries[ASK_HEIGHT].status);
    view->height = queries[ASK_HEIGHT].number;
    view->price = view->fee = view->tip = self->config.gas_price;
    if (!self->config.fixed_price) {
        sigmote_eth_fees fees;
        TRY(sigmote_eth_fees_read(&fees, queries + ASK_FEES));
        view->price = fees.base_fee > 0 ? fees.base_fee : fees.gas_price;
        view->fee = fees.max_fee;
        view->tip = fees.tip;
    }
    return queries[ASK_NONCE_AGAIN].status;
}

static sigmote_status read_standing(const sigmote_eth_link *self, sigmote_status *standing,
                                    sigmote_head *head) {
    const sigmote_eth_query *call = &self->queries[ASK_STANDING];
    if (call->status == SIGMOTE_ERR_REVERTED || call->status == SIGMOTE_ERR_SPACE) {
        return SIGMOTE_ERR_NO_CONTRACT;
    }
    TRY(call->status);
    return sigmote_registry_standing(standing, head, self->answer, call->size);
}

/* Goes on from the answers of the step that has just ended. */
static sigmote_status continue_view(sigmote_eth_link *self, sigmote_view *view,
                                    const sigmote_head *confirmed) {
    const sigmote_eth_query *queries = self->queries;
    if (self->step == STEP_FIRST) {
        TRY(read_chain(self, view));
        if (queries[ASK_NONCE].number != queries[ASK_NONCE_AGAIN].number) {
            ask_account(self, SIGMOTE_AT_BLOCK, view->height);
            TRY(ask(self, STEP_PINNED, ASK_STANDING + 1));
        }
    }
    if (self->step != STEP_SETTLED) {
        TRY(queries[ASK_NONCE].status);
        TRY(read_standing(self, &view->standing, &view->latest));
        view->nonce = queries[ASK_NONCE].number;
        view->settled = self->config.depth == 0 ? view->latest : *confirmed;
        if (self->config.depth == 0 || view->height < self->config.depth ||
            sigmote_head_equal(&view->latest, confirmed)) {
            return SIGMOTE_OK;
        }
        ask_account(self, SIGMOTE_AT_BLOCK, view->height - self->config.depth);
        TRY(ask(self, STEP_SETTLED, ASK_STANDING + 1));
    }
    /* That far back the registry, or this key's entry in it, may not have existed. */
    sigmote_status standing;
    sigmote_head head;
    sigmote_status status = read_standing(self, &standing, &head);
    if (status == SIGMOTE_OK && standing != SIGMOTE_ERR_NOT_REGISTERED) {
        view->settled = head;
    }
    return status == SIGMOTE_ERR_NO_CONTRACT ? SIGMOTE_OK : status;
}

static sigmote_status observe(sigmote_link *link, sigmote_view *view, unsigned node,
                              const uint8_t stream[SIGMOTE_STREAM_ID_SIZE],
                              const sigmote_head *confirmed) {
    sigmote_eth_link *self = own(link);
    turn_to(self, node);
    sigmote_status status =
        self->step == STEP_NONE ? start_view(self, stream) : sigmote_eth_rpc_poll(&self->rpc);
    return conclude(self, status == SIGMOTE_OK ? continue_view(self, view, confirmed) : status);
}

static sigmote_status ask_receipt(sigmote_eth_link *self, const sigmote_source *transaction) {
    sigmote_keccak_context hash;
    sigmote_keccak256_init(&hash);
    sigmote_sink sink = sigmote_keccak256_sink(&hash);
    sigmote_sink_copy(&sink, transaction);
    TRY(sink.status);
    sigmote_keccak256_final(&hash, self->question);
    self->queries[0] = (sigmote_eth_query){.method = SIGMOTE_RPC_RECEIPT,
                                           .data = sigmote_source_buffer(self->question, 32)};
    return ask(self, STEP_FIRST, 1);
}

/* A receipt says only that a transaction failed. Running its call again says why. */
static sigmote_status continue_explaining(sigmote_eth_link *self, const sigmote_terms *terms,
                                          const sigmote_source *batch) {
    sigmote_eth_query *query = &self->queries[0];
    if (self->step == STEP_FIRST) {
        if (query->status != SIGMOTE_ERR_REVERTED) {
            return query->status == SIGMOTE_ERR_NOT_FOUND ? SIGMOTE_OK : query->status;
        }
        uint64_t limit = gas_limit(terms, batch);
        self->out_of_gas = query->gas_used >= limit - limit / 32;
        *query = (sigmote_eth_query){.method = SIGMOTE_RPC_CALL,
                                     .address = self->config.contract,
                                     .from = self->address,
                                     .data = sigmote_registry_submit(batch),
                                     .out = self->answer,
                                     .capacity = sizeof self->answer};
        TRY(ask(self, STEP_REPLAY, 1));
    }
    if (query->status == SIGMOTE_ERR_REVERTED) {
        return sigmote_registry_refusal(self->answer, query->size);
    }
    TRY(query->status);
    return self->out_of_gas ? SIGMOTE_ERR_GAS : SIGMOTE_ERR_STALE;
}

static sigmote_status explain(sigmote_link *link, unsigned node, const sigmote_terms *terms,
                              const sigmote_source *transaction, const sigmote_source *batch) {
    sigmote_eth_link *self = own(link);
    turn_to(self, node);
    sigmote_status status =
        self->step == STEP_NONE ? ask_receipt(self, transaction) : sigmote_eth_rpc_poll(&self->rpc);
    return conclude(self, status == SIGMOTE_OK ? continue_explaining(self, terms, batch) : status);
}

static void cancel(sigmote_link *link) {
    own(link)->step = STEP_NONE;
    sigmote_http_close(&own(link)->http);
}

static void set_identity(sigmote_eth_link *link) {
    uint8_t facts[20 + 20 + 8];
    uint8_t digest[32];
    memcpy(facts, link->address, 20);
    memcpy(facts + 20, link->config.contract, 20);
    store_be64(facts + 40, link->config.chain_id);
    sigmote_keccak256(digest, facts, sizeof facts);
    memcpy(link->link.identity, digest, sizeof link->link.identity);
}

sigmote_status sigmote_eth_link_init(sigmote_eth_link *link,
                                     const sigmote_eth_link_config *config) {
    static const sigmote_link_ops ops = {sign, submit, observe, explain, cancel, true, NULL};
    sigmote_eth_link_config settings = *config; /* It may be the link's own. */
    memset(link, 0, sizeof *link);
    if (settings.key == NULL || settings.chain_id == 0 || settings.endpoint_count == 0 ||
        settings.buffer_size == 0) {
        return SIGMOTE_ERR_ARGUMENT;
    }
    if (settings.key->curve != SIGMOTE_SECP256K1) {
        return SIGMOTE_ERR_KEY;
    }
    link->config = settings;
    link->link = (sigmote_link){.ops = &ops,
                                .nodes = settings.endpoint_count,
                                .overhead = OVERHEAD,
                                .message = link->rpc.jsonrpc.message};
    sigmote_eth_address(link->address, settings.key->public_key);
    sigmote_http_init(&link->http, settings.buffer, settings.buffer_size, settings.endpoints);
    set_identity(link);
    return SIGMOTE_OK;
}
