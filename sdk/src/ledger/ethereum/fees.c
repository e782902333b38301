#include "base/bytes.h"
#include "ledger/ethereum/rpc.h"

enum { PRICE, TIP, BASE };

void sigmote_eth_fees_ask(sigmote_eth_query queries[SIGMOTE_ETH_FEE_QUERIES]) {
    queries[PRICE] = (sigmote_eth_query){.method = SIGMOTE_RPC_GAS_PRICE};
    queries[TIP] = (sigmote_eth_query){.method = SIGMOTE_RPC_TIP};
    queries[BASE] = (sigmote_eth_query){.method = SIGMOTE_RPC_BASE_FEE};
}

sigmote_status sigmote_eth_fees_read(sigmote_eth_fees *fees,
                                     const sigmote_eth_query queries[SIGMOTE_ETH_FEE_QUERIES]) {
    *fees = (sigmote_eth_fees){0};
    TRY(queries[PRICE].status);
    /* A node that is only busy must not pass for one without a base fee. */
    TRY(queries[BASE].status == SIGMOTE_ERR_BUSY ? SIGMOTE_ERR_BUSY : SIGMOTE_OK);
    uint64_t price = queries[PRICE].number;
    uint64_t base = queries[BASE].status == SIGMOTE_OK ? queries[BASE].number : 0;
    uint64_t tip = price > base ? price - base : 0;
    /* geth's price is its tip and the newest block's base fee. A price above that is a minimum, as
     * on an idle Besu, which advises a tip that its own producer would not take. */
    uint64_t advised = queries[TIP].number;
    if (base > 0 && queries[TIP].status == SIGMOTE_OK &&
        (advised >= tip || price - advised <= queries[BASE].block)) {
        tip = advised;
    }
    if (base > (UINT64_MAX - tip) / 2) {
        return SIGMOTE_ERR_RANGE;
    }
    *fees = (sigmote_eth_fees){
        .gas_price = price, .base_fee = base, .tip = tip, .max_fee = 2 * base + tip};
    return SIGMOTE_OK;
}

sigmote_status sigmote_eth_check_chain_one(sigmote_eth_rpc *rpc, uint64_t chain_id,
                                           const sigmote_eth_fees *fees) {
    static const char words[] = "a private chain needs an id other than 1";
    if (chain_id != 1 || fees->base_fee > 0) {
        return SIGMOTE_OK;
    }
    memcpy(rpc->jsonrpc.message, words, sizeof words);
    return SIGMOTE_ERR_CHAIN_ID;
}
