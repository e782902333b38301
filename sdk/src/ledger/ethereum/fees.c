#include "base/bytes.h"
#include <sigmote/eth_rpc.h>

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
    uint64_t price = queries[PRICE].number;
    uint64_t base = queries[BASE].status == SIGMOTE_OK ? queries[BASE].number : 0;
    uint64_t tip = price > base ? price - base : 0;
    if (base > 0 && queries[TIP].status == SIGMOTE_OK) {
        tip = queries[TIP].number;
    }
    if (base > (UINT64_MAX - tip) / 2) {
        return SIGMOTE_ERR_RANGE;
    }
    *fees = (sigmote_eth_fees){
        .gas_price = price, .base_fee = base, .tip = tip, .max_fee = 2 * base + tip};
    return SIGMOTE_OK;
}
