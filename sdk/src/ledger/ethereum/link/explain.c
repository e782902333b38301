/* Why a transaction did not move the head, and how much gas it needs. */
#include "base/bytes.h"
#include "ledger/ethereum/link/parts.h"
#include <sigmote/keccak.h>

static sigmote_status ask_receipt(sigmote_eth_link *self, const sigmote_source *transaction) {
    sigmote_keccak_context hash;
    sigmote_keccak256_init(&hash);
    sigmote_sink sink = sigmote_keccak256_sink(&hash);
    sigmote_sink_copy(&sink, transaction);
    TRY(sink.status);
    sigmote_keccak256_final(&hash, self->answers[0]);
    self->queries[0] = (sigmote_eth_query){.method = SIGMOTE_RPC_RECEIPT,
                                           .data = sigmote_source_buffer(self->answers[0], 32)};
    return sigmote_eth_link_ask(self, STEP_FIRST, 0, 1);
}

/* Has the node run the batch's call, without a transaction. */
static sigmote_status replay(sigmote_eth_link *self, sigmote_eth_method method,
                             const sigmote_source *batch) {
    self->queries[0] = (sigmote_eth_query){.method = method,
                                           .address = self->config.contract,
                                           .from = self->address,
                                           .data = sigmote_registry_submit(batch),
                                           .out = self->answers[0],
                                           .capacity = sizeof self->answers[0]};
    return sigmote_eth_link_ask(self, STEP_REPLAY, 0, 1);
}

/* A receipt says only that a transaction failed. Running its call again says why. */
static sigmote_status continue_explaining(sigmote_eth_link *self, const sigmote_terms *terms,
                                          const sigmote_source *batch) {
    const sigmote_eth_query *query = &self->queries[0];
    if (self->step == STEP_FIRST) {
        if (query->status != SIGMOTE_ERR_REVERTED) {
            return query->status == SIGMOTE_ERR_NOT_FOUND ? SIGMOTE_OK : query->status;
        }
        uint64_t limit = eth_gas_limit(terms, batch);
        self->out_of_gas = query->gas_used >= limit - limit / 32;
        TRY(replay(self, SIGMOTE_RPC_CALL, batch));
    }
    if (query->status == SIGMOTE_ERR_REVERTED) {
        return sigmote_registry_refusal(query->out, query->size);
    }
    TRY(query->status);
    return self->out_of_gas ? SIGMOTE_ERR_GAS : SIGMOTE_ERR_STALE;
}

sigmote_status sigmote_eth_link_explain(sigmote_link *link, unsigned node,
                                        const sigmote_terms *terms,
                                        const sigmote_source *transaction,
                                        const sigmote_source *batch) {
    sigmote_eth_link *self = (sigmote_eth_link *)link;
    sigmote_status status = sigmote_eth_link_resume(self, node);
    if (status == SIGMOTE_END) {
        status = ask_receipt(self, transaction);
    }
    return sigmote_eth_link_conclude(
        self, status == SIGMOTE_OK ? continue_explaining(self, terms, batch) : status);
}

/* The limit that was refused is too low whatever the node estimates. So it also rises by a step if
 * there is no estimate, as for a batch that does not extend the head yet. */
static sigmote_status raise_gas(sigmote_terms *terms, const sigmote_eth_query *estimate,
                                const sigmote_source *batch) {
    TRY(estimate->status == SIGMOTE_ERR_BUSY ? SIGMOTE_ERR_BUSY : SIGMOTE_OK);
    uint64_t needed = estimate->status == SIGMOTE_OK ? estimate->number : 0;
    while (terms->more_gas < SIGMOTE_MAX_MORE_GAS) {
        terms->more_gas++;
        uint64_t limit = eth_gas_limit(terms, batch);
        if (limit >= needed && limit - needed >= (needed + 3) / 4) {
            break;
        }
    }
    return SIGMOTE_OK;
}

sigmote_status sigmote_eth_link_estimate(sigmote_link *link, sigmote_terms *terms, unsigned node,
                                         const sigmote_source *batch) {
    sigmote_eth_link *self = (sigmote_eth_link *)link;
    sigmote_status status = sigmote_eth_link_resume(self, node);
    if (status == SIGMOTE_END) {
        status = replay(self, SIGMOTE_RPC_ESTIMATE_GAS, batch);
    }
    return sigmote_eth_link_conclude(
        self, status == SIGMOTE_OK ? raise_gas(terms, self->queries, batch) : status);
}
