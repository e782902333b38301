/* The Ethereum link's set-up, and the way out: signing and submitting. */
#include "base/bytes.h"
#include "ledger/ethereum/link/parts.h"
#include "ledger/ethereum/owner.h"
#include <sigmote/eth_tx.h>

/* The ABI's 68 bytes and padding, and the transaction's fields at their longest. */
enum { OVERHEAD = 256 };

/* Where a batch has the number of its first row, and then their count. */
enum { BATCH_FIRST_AT = 18 };

static sigmote_eth_link *own(sigmote_link *link) {
    return (sigmote_eth_link *)link;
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
                         .gas = eth_gas_limit(terms, batch),
                         .max_fee = sigmote_u256_from(terms->fee),
                         .priority_fee = sigmote_u256_from(terms->tip),
                         .data = sigmote_registry_submit(batch)};
    memcpy(tx.to, config->contract, sizeof tx.to);
    uint8_t span[8 + 4];
    TRY(sigmote_source_read(batch, span, BATCH_FIRST_AT, sizeof span));
    own(link)->pair_signed = eth_pair(terms->nonce + 1, load_be64(span) + load_be32(span + 8));
    sigmote_signature signature;
    TRY(sigmote_eth_tx_sign(config->key, &signature, &tx));
    return sigmote_eth_tx_write(out, &tx, &signature);
}

static sigmote_status submit(sigmote_link *link, unsigned node, const sigmote_source *transaction) {
    sigmote_eth_link *self = own(link);
    sigmote_eth_query *query = &self->queries[0];
    sigmote_status status = sigmote_eth_link_resume(self, node);
    if (status == SIGMOTE_END) {
        *query = (sigmote_eth_query){.method = SIGMOTE_RPC_SEND, .data = *transaction};
        status = sigmote_eth_link_ask(self, STEP_FIRST, 0, 1);
    }
    if (status == SIGMOTE_OK) {
        status = self->rpc.too_much_gas ? SIGMOTE_ERR_GAS_LIMIT : query->status;
    }
    /* Some development nodes report a revert here. Only `explain` can tell whose fault it is. */
    return sigmote_eth_link_conclude(self,
                                     status == SIGMOTE_ERR_REVERTED ? SIGMOTE_ERR_REFUSED : status);
}

static void cancel(sigmote_link *link) {
    own(link)->step = STEP_NONE;
    own(link)->rpc.pause_ms = 0;
    sigmote_http_close(&own(link)->http);
}

sigmote_status sigmote_eth_link_init(sigmote_eth_link *link,
                                     const sigmote_eth_link_config *config) {
    static const sigmote_link_ops ops = {.sign = sign,
                                         .submit = submit,
                                         .observe = sigmote_eth_link_observe,
                                         .explain = sigmote_eth_link_explain,
                                         .cancel = cancel,
                                         .has_nonces = true,
                                         .estimate = sigmote_eth_link_estimate};
    if (link == NULL || config == NULL) {
        return SIGMOTE_ERR_ARGUMENT;
    }
    sigmote_eth_link_config settings = *config; /* It may be the link's own. */
    memset(link, 0, sizeof *link);
    if (settings.key == NULL || settings.chain_id == 0 || settings.buffer == NULL ||
        settings.buffer_size == 0) {
        return SIGMOTE_ERR_ARGUMENT;
    }
    TRY(sigmote_endpoints_check(settings.endpoints, settings.endpoint_count));
    if (settings.key->curve != SIGMOTE_SECP256K1 || settings.key->public_key[0] != 4) {
        return SIGMOTE_ERR_KEY;
    }
    link->config = settings;
    link->link.ops = &ops;
    link->link.nodes = settings.endpoint_count;
    link->link.overhead = OVERHEAD;
    link->link.message = link->rpc.jsonrpc.message;
    sigmote_eth_address(link->address, settings.key->public_key);
    sigmote_http_init(&link->http, settings.buffer, settings.buffer_size, settings.endpoints);
    sigmote_eth_name(link->link.identity, settings.chain_id, settings.contract, link->address,
                     sizeof link->address);
    return SIGMOTE_OK;
}
