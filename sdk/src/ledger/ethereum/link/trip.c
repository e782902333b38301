/* What every operation of the link is made of: round trips, and the call of `standing`. */
#include "base/bytes.h"
#include "ledger/ethereum/link/parts.h"

sigmote_status sigmote_eth_link_resume(sigmote_eth_link *self, unsigned node) {
    if (self->http.endpoint != &self->config.endpoints[node]) {
        sigmote_http_set_endpoint(&self->http, &self->config.endpoints[node]);
        self->knows_finalized = false;
    }
    return self->step == STEP_NONE ? SIGMOTE_END : sigmote_eth_rpc_poll(&self->rpc);
}

sigmote_status sigmote_eth_link_ask(sigmote_eth_link *self, uint8_t step, size_t first,
                                    size_t end) {
    self->step = step;
    TRY(sigmote_eth_rpc_start(&self->rpc, &self->http, self->queries + first, end - first));
    self->rpc.may_pause = true;
    return sigmote_eth_rpc_poll(&self->rpc);
}

sigmote_status sigmote_eth_link_conclude(sigmote_eth_link *self, sigmote_status status) {
    self->link.pause_ms = self->rpc.pause_ms;
    if (status != SIGMOTE_PENDING) {
        self->step = STEP_NONE;
        self->link.retry_ms = sigmote_http_retry_ms(&self->http);
    }
    return status;
}

static sigmote_status read_question(const sigmote_source *source, uint8_t *out, size_t offset,
                                    size_t size) {
    const sigmote_eth_link *self = source->context;
    uint8_t call[REGISTRY_STANDING_CALL_SIZE];
    sigmote_registry_standing_call(call, self->address, self->stream);
    memcpy(out, call + offset, size);
    return SIGMOTE_OK;
}

void sigmote_eth_link_ask_standing(sigmote_eth_link *self, size_t index, sigmote_eth_block_tag at,
                                   uint64_t block) {
    self->queries[index] = (sigmote_eth_query){
        .method = SIGMOTE_RPC_CALL,
        .address = self->config.contract,
        .at = at,
        .block = block,
        .block_hash = self->answers[0],
        .data = {.read = read_question, .context = self, .size = REGISTRY_STANDING_CALL_SIZE},
        .out = self->answers[index != ASK_STANDING],
        .capacity = REGISTRY_STANDING_SIZE};
}

sigmote_status sigmote_eth_link_standing(sigmote_status *standing, sigmote_head *head,
                                         const sigmote_eth_query *call) {
    if (call->status == SIGMOTE_ERR_REVERTED || call->status == SIGMOTE_ERR_SPACE) {
        return SIGMOTE_ERR_NO_CONTRACT;
    }
    TRY(call->status);
    return sigmote_registry_standing(standing, head, call->out, call->size);
}
