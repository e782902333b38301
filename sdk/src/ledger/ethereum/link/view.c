/* What a node says of the newest block: the stream's head, the key's nonce, and the fees. */
#include "ledger/ethereum/link/parts.h"
#include "ledger/ethereum/owner.h"
#include "ledger/ethereum/rpc.h"

static void ask_account(sigmote_eth_link *self, sigmote_eth_block_tag at, uint64_t block) {
    self->queries[ASK_NONCE] = (sigmote_eth_query){
        .method = SIGMOTE_RPC_NONCE, .address = self->address, .at = at, .block = block};
    sigmote_eth_link_ask_standing(self, ASK_STANDING, at, block);
}

static bool asks_fees(const sigmote_eth_link *self) {
    return !self->config.fixed_price || self->config.chain_id == 1;
}

static sigmote_status start_view(sigmote_eth_link *self) {
    memset(self->queries, 0, sizeof self->queries);
    sigmote_eth_fees_ask(self->queries + ASK_FEES);
    self->queries[ASK_CHAIN_ID].method = SIGMOTE_RPC_CHAIN_ID;
    ask_account(self, SIGMOTE_AT_LATEST, 0);
    self->queries[ASK_HEIGHT].method = SIGMOTE_RPC_BLOCK_NUMBER;
    sigmote_eth_link_ask_standing(self, ASK_FINALIZED, SIGMOTE_AT_FINALIZED, 0);
    bool finality = self->config.depth == 0 && self->consensus != CONSENSUS_FINAL_AT_ONCE;
    return sigmote_eth_link_ask(self, STEP_FIRST, asks_fees(self) ? ASK_FEES : ASK_CHAIN_ID,
                                ASK_FINALIZED + finality);
}

/* Words about the final block, or about fee methods, explain no failure of the view. */
static void keep_relevant_words(sigmote_eth_link *self) {
    bool refused = self->queries[ASK_FEES].status != SIGMOTE_OK;
    for (size_t i = ASK_CHAIN_ID; i < ASK_FINALIZED; i++) {
        refused |= self->queries[i].status != SIGMOTE_OK;
    }
    if (!refused) {
        self->rpc.jsonrpc.message[0] = '\0';
    }
}

static sigmote_status read_chain(sigmote_eth_link *self, sigmote_view *view) {
    const sigmote_eth_query *queries = self->queries;
    keep_relevant_words(self);
    TRY(queries[ASK_CHAIN_ID].status);
    if (queries[ASK_CHAIN_ID].number != self->config.chain_id) {
        return SIGMOTE_ERR_CHAIN_ID;
    }
    TRY(queries[ASK_HEIGHT].status);
    view->height = queries[ASK_HEIGHT].number;
    view->price = view->fee = view->tip = self->config.gas_price;
    sigmote_eth_fees fees;
    if (asks_fees(self)) {
        TRY(sigmote_eth_fees_read(&fees, queries + ASK_FEES));
        TRY(sigmote_eth_check_chain_one(&self->rpc, self->config.chain_id, &fees));
        if (!self->config.fixed_price) {
            view->price = fees.base_fee > 0 ? fees.base_fee : fees.gas_price;
            view->fee = fees.max_fee;
            view->tip = fees.tip;
        }
    }
    return SIGMOTE_OK;
}

static sigmote_status read_account(const sigmote_eth_link *self, sigmote_view *view) {
    const sigmote_eth_query *queries = self->queries;
    TRY(queries[ASK_NONCE].status);
    TRY(sigmote_eth_link_standing(&view->standing, &view->latest, &queries[ASK_STANDING]));
    view->nonce = queries[ASK_NONCE].number;
    view->owner = 0;
    if (view->standing != SIGMOTE_ERR_NOT_REGISTERED) {
        view->owner = sigmote_eth_owner(self->config.chain_id, self->config.contract,
                                        queries[ASK_STANDING].out);
    }
    return SIGMOTE_OK;
}

/* A node answers a batch's calls in any order while blocks come, and anvil even shows a block that
 * it is still making. A nonce and a head belong together if they are those that the last signed
 * transaction leaves, or were read in two round trips, or if at the start no batch has landed. */
static bool belong_together(sigmote_eth_link *self, const sigmote_view *view,
                            const sigmote_head *confirmed) {
    uint64_t before = self->pair_read;
    self->pair_read = eth_pair(view->nonce, view->latest.next);
    return self->pair_read == before || self->pair_read == self->pair_signed ||
           (before == 0 && view->latest.next <= confirmed->next);
}

/* Goes on from the answers of the step that has just ended. */
static sigmote_status continue_view(sigmote_eth_link *self, sigmote_view *view,
                                    const sigmote_head *confirmed) {
    if (self->step == STEP_FIRST) {
        TRY(read_chain(self, view));
    }
    while (self->step < STEP_FINAL_BLOCK) {
        TRY(read_account(self, view));
        if (belong_together(self, view, confirmed)) {
            break;
        }
        ask_account(self, SIGMOTE_AT_BLOCK, view->height);
        TRY(sigmote_eth_link_ask(self, STEP_PINNED, ASK_NONCE, ASK_HEIGHT));
    }
    return sigmote_eth_link_settle(self, view, confirmed);
}

sigmote_status sigmote_eth_link_observe(sigmote_link *link, sigmote_view *view, unsigned node,
                                        const uint8_t stream[SIGMOTE_STREAM_ID_SIZE],
                                        const sigmote_head *confirmed) {
    sigmote_eth_link *self = (sigmote_eth_link *)link;
    self->stream = stream;
    sigmote_status status = sigmote_eth_link_resume(self, node);
    if (status == SIGMOTE_END) {
        status = start_view(self);
    }
    if (status == SIGMOTE_OK) {
        status = continue_view(self, view, confirmed);
    }
    /* By default delivery does not wait for finality, so a failure there only keeps rows longer. */
    if (status == SIGMOTE_OK ||
        (status != SIGMOTE_PENDING && self->step >= STEP_FINAL_BLOCK && self->config.depth == 0)) {
        status = SIGMOTE_OK;
        self->rpc.jsonrpc.message[0] = '\0';
    }
    return sigmote_eth_link_conclude(self, status);
}
