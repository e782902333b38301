/* What the files of the Ethereum link share. */
#ifndef SIGMOTE_LEDGER_ETHEREUM_LINK_PARTS_H
#define SIGMOTE_LEDGER_ETHEREUM_LINK_PARTS_H

#include "ledger/ethereum/registry.h"
#include "ledger/ethereum/rpc.h"
#include <sigmote/eth_link.h>

/* Which round trip of an operation is under way. */
enum {
    STEP_NONE,
    STEP_FIRST,
    STEP_REPLAY,
    STEP_PINNED,
    /* From here on, a view lacks only its finality. */
    STEP_FINAL_BLOCK,
    STEP_OLD_HEAD,
    STEP_ANCHOR_CHECK,
    STEP_ANCHOR_BLOCK,
    STEP_ANCHOR_HEAD
};

enum { CONSENSUS_UNKNOWN, CONSENSUS_UNDOABLE, CONSENSUS_FINAL_AT_ONCE };

/* The last query of a view's first round trip: the head in the final block. */
enum { ASK_FINALIZED = SIGMOTE_ETH_LINK_QUERIES - 1 };
enum { ASK_FEES, ASK_CHAIN_ID = SIGMOTE_ETH_FEE_QUERIES, ASK_NONCE, ASK_STANDING, ASK_HEIGHT };
_Static_assert(ASK_HEIGHT + 1 == ASK_FINALIZED, "the queries of a view lie side by side");

static inline uint64_t eth_gas_limit(const sigmote_terms *terms, const sigmote_source *batch) {
    unsigned steps =
        terms->more_gas < SIGMOTE_MAX_MORE_GAS ? terms->more_gas : SIGMOTE_MAX_MORE_GAS;
    return sigmote_registry_gas(batch->size) * (UINT32_C(1) << steps);
}

/* Stands for an account's next nonce together with a stream's next row. Never 0. */
static inline uint64_t eth_pair(uint64_t nonce, uint64_t next) {
    return (uint64_t)((uint32_t)nonce + 1) << 32 | (uint32_t)next;
}

/* trip.c */

/* Turns to `node`. SIGMOTE_END if no operation is under way, else as sigmote_eth_rpc_poll. */
sigmote_status sigmote_eth_link_resume(sigmote_eth_link *self, unsigned node);
/* SIGMOTE_PENDING until the queries from `first` to before `end` have been asked and answered. */
sigmote_status sigmote_eth_link_ask(sigmote_eth_link *self, uint8_t step, size_t first, size_t end);
/* Ends the operation, unless `status` is SIGMOTE_PENDING. Returns `status`. */
sigmote_status sigmote_eth_link_conclude(sigmote_eth_link *self, sigmote_status status);
/* Makes a query the call of `standing`, and reads its answer. */
void sigmote_eth_link_ask_standing(sigmote_eth_link *self, size_t index, sigmote_eth_block_tag at,
                                   uint64_t block);
sigmote_status sigmote_eth_link_standing(sigmote_status *standing, sigmote_head *head,
                                         const sigmote_eth_query *call);

/* view.c */

sigmote_status sigmote_eth_link_observe(sigmote_link *link, sigmote_view *view, unsigned node,
                                        const uint8_t stream[SIGMOTE_STREAM_ID_SIZE],
                                        const sigmote_head *confirmed);

/* final.c. Given `view->latest`, goes on towards `settled`, `undoable` and `finalized`. */
sigmote_status sigmote_eth_link_settle(sigmote_eth_link *self, sigmote_view *view,
                                       const sigmote_head *confirmed);

/* explain.c */

sigmote_status sigmote_eth_link_explain(sigmote_link *link, unsigned node,
                                        const sigmote_terms *terms,
                                        const sigmote_source *transaction,
                                        const sigmote_source *batch);
sigmote_status sigmote_eth_link_estimate(sigmote_link *link, sigmote_terms *terms, unsigned node,
                                         const sigmote_source *batch);

#endif
