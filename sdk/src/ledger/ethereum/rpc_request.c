#include "base/bytes.h"
#include "ledger/ethereum/rpc.h"
#include <sigmote/hex.h>

const char *sigmote_eth_rpc_method(void *context, unsigned index) {
    static const char *const names[] = {
        [SIGMOTE_RPC_CHAIN_ID] = "eth_chainId",
        [SIGMOTE_RPC_BLOCK_NUMBER] = "eth_blockNumber",
        [SIGMOTE_RPC_GAS_PRICE] = "eth_gasPrice",
        [SIGMOTE_RPC_TIP] = "eth_maxPriorityFeePerGas",
        [SIGMOTE_RPC_BASE_FEE] = "eth_feeHistory",
        [SIGMOTE_RPC_NONCE] = "eth_getTransactionCount",
        [SIGMOTE_RPC_BALANCE] = "eth_getBalance",
        [SIGMOTE_RPC_CODE] = "eth_getCode",
        [SIGMOTE_RPC_CALL] = "eth_call",
        [SIGMOTE_RPC_ESTIMATE_GAS] = "eth_estimateGas",
        [SIGMOTE_RPC_SEND] = "eth_sendRawTransaction",
        [SIGMOTE_RPC_RECEIPT] = "eth_getTransactionReceipt",
        [SIGMOTE_RPC_BLOCK] = "eth_getBlockByNumber",
    };
    return names[((const sigmote_eth_rpc *)context)->queries[index].method];
}

static void write_data(sigmote_window *out, const char *before, const sigmote_source *data) {
    sigmote_sink_text(&out->sink, before);
    sigmote_sink_text(&out->sink, "\"0x");
    sigmote_window_hex(out, data);
    sigmote_sink_byte(&out->sink, '"');
}

static void write_bytes(sigmote_window *out, const char *before, const uint8_t *bytes,
                        size_t size) {
    if (bytes != NULL) {
        sigmote_source source = sigmote_source_buffer(bytes, size);
        write_data(out, before, &source);
    }
}

static void write_quantity(sigmote_sink *out, const char *before, const uint8_t *number,
                           size_t size) {
    sigmote_sink_text(out, before);
    sigmote_sink_text(out, "\"0x");
    sigmote_hex_write_number(out, number, size);
    sigmote_sink_byte(out, '"');
}

static void write_u64(sigmote_sink *out, const char *before, uint64_t value) {
    uint8_t number[8];
    store_be64(number, value);
    write_quantity(out, before, number, sizeof number);
}

static void write_block(sigmote_window *out, const sigmote_eth_query *query) {
    static const char *const tags[] = {
        [SIGMOTE_AT_LATEST] = "\"latest\"",
        [SIGMOTE_AT_PENDING] = "\"pending\"",
        [SIGMOTE_AT_SAFE] = "\"safe\"",
        [SIGMOTE_AT_FINALIZED] = "\"finalized\"",
    };
    if (query->method != SIGMOTE_RPC_BLOCK) {
        sigmote_sink_byte(&out->sink, ',');
    }
    if (query->at == SIGMOTE_AT_HASH) {
        write_bytes(out, "{\"blockHash\":", query->block_hash, RPC_WORD_SIZE);
        sigmote_sink_byte(&out->sink, '}');
    } else if (query->at == SIGMOTE_AT_BLOCK) {
        write_u64(&out->sink, "", query->block);
    } else {
        sigmote_sink_text(&out->sink, tags[query->at]);
    }
}

/* "data", not the newer "input", which GoQuorum's eth_call ignores. */
static void write_call(sigmote_window *out, const sigmote_eth_query *query) {
    write_data(out, "{\"data\":", &query->data);
    write_bytes(out, ",\"to\":", query->address, RPC_ADDRESS_SIZE);
    write_bytes(out, ",\"from\":", query->from, RPC_ADDRESS_SIZE);
    if (query->gas > 0) {
        write_u64(&out->sink, ",\"gas\":", query->gas);
    }
    if (query->value != NULL) {
        write_quantity(&out->sink, ",\"value\":", query->value, RPC_WORD_SIZE);
    }
    sigmote_sink_byte(&out->sink, '}');
}

void sigmote_eth_rpc_write_params(void *context, sigmote_window *out, unsigned index) {
    const sigmote_eth_query *query = &((const sigmote_eth_rpc *)context)->queries[index];
    switch (query->method) {
    case SIGMOTE_RPC_BASE_FEE:
        /* A fraction of the bytes that a block's header would take. */
        sigmote_sink_text(&out->sink, "\"0x1\",\"latest\",[]");
        break;
    case SIGMOTE_RPC_NONCE:
    case SIGMOTE_RPC_BALANCE:
    case SIGMOTE_RPC_CODE:
        if (query->address == NULL) {
            sigmote_sink_fail(&out->sink, SIGMOTE_ERR_ARGUMENT);
        }
        write_bytes(out, "", query->address, RPC_ADDRESS_SIZE);
        write_block(out, query);
        break;
    case SIGMOTE_RPC_CALL:
        write_call(out, query);
        write_block(out, query);
        break;
    case SIGMOTE_RPC_BLOCK:
        write_block(out, query);
        sigmote_sink_text(&out->sink, ",false");
        break;
    case SIGMOTE_RPC_ESTIMATE_GAS:
        write_call(out, query);
        break;
    case SIGMOTE_RPC_SEND:
    case SIGMOTE_RPC_RECEIPT:
        write_data(out, "", &query->data);
        break;
    default:
        break;
    }
}
