#include "base/bytes.h"
#include "ledger/ethereum/rpc.h"
#include <sigmote/eth_wallet.h>

enum { GWEI = 1000000000 };

/* A state that names a request is followed by the one that awaits its reply. */
enum {
    IDLE,
    PREPARE,
    PREPARING,
    SIGN,
    SEND,
    SENDING,
    LOOKING_BACK,
    RECEIPT,
    AWAITING,
    CALL,
    CALLING,
    DONE
};

/* The queries before a send. Those in use are always next to each other. */
enum {
    ESTIMATE,
    CHAIN_ID,
    PENDING_NONCE,
    LATEST_NONCE,
    FEES,
    END = FEES + SIGMOTE_ETH_FEE_QUERIES
};

static uint64_t now_ms(const sigmote_eth_wallet *wallet) {
    const sigmote_clock *clock = wallet->http->clock;
    return clock->ticks_ms(clock->context);
}

sigmote_status sigmote_eth_wallet_init(sigmote_eth_wallet *wallet, sigmote_http *http,
                                       sigmote_key *key, uint64_t chain_id) {
    if (wallet == NULL) {
        return SIGMOTE_ERR_ARGUMENT;
    }
    *wallet = (sigmote_eth_wallet){0};
    if (http == NULL || http->clock == NULL || key == NULL || chain_id == 0) {
        return SIGMOTE_ERR_ARGUMENT;
    }
    TRY(sigmote_endpoints_check(http->endpoint, 1));
    if (key->curve != SIGMOTE_SECP256K1 || key->public_key[0] != 4) {
        return SIGMOTE_ERR_KEY;
    }
    wallet->fee_cap = UINT64_MAX;
    wallet->receipt_interval_ms = 250;
    wallet->http = http;
    wallet->key = key;
    wallet->tx.chain_id = chain_id;
    sigmote_eth_address(wallet->address, key->public_key);
    return SIGMOTE_OK;
}

/* One node's advice may be wild, so it is followed only as far as has proved necessary. */
static uint64_t tip_bound(const sigmote_eth_wallet *wallet) {
    return max_u64(max_u64(GWEI, wallet->fees.base_fee), wallet->tip_bound);
}

/* False if the tip is all that is advised or allowed. */
static bool raise_tip(sigmote_eth_wallet *wallet) {
    sigmote_eth_fees *fees = &wallet->fees;
    uint64_t tip = tip_bound(wallet);
    if (wallet->tx.type == SIGMOTE_ETH_TX_LEGACY || tip >= fees->tip ||
        2 * fees->base_fee + tip >= wallet->fee_cap ||
        wallet->offer_count == SIGMOTE_ETH_WALLET_OFFERS) {
        return false;
    }
    /* The last step goes all the way, and so does one that would leave too little for another:
     * nodes replace a transaction only for a tenth more. */
    bool last = wallet->offer_count == SIGMOTE_ETH_WALLET_OFFERS - 1 || tip > fees->tip / 3;
    wallet->tip_bound = last ? fees->tip : 2 * tip;
    wallet->is_signed = false;
    return true;
}

static void lose_patience(sigmote_eth_wallet *wallet) {
    if (wallet->overdue) {
        (void)raise_tip(wallet);
    }
    wallet->overdue = false;
}

static void begin(sigmote_eth_wallet *wallet, uint8_t state) {
    /* An abandoned send may have used its nonce. */
    wallet->in_step &= wallet->state == IDLE;
    wallet->state = wallet->http != NULL ? state : IDLE;
    wallet->answer = (sigmote_eth_query){0};
    wallet->rpc.jsonrpc.message[0] = '\0';
    wallet->wake_ms = 0;
}

void sigmote_eth_wallet_send(sigmote_eth_wallet *wallet, const sigmote_eth_message *message) {
    begin(wallet, PREPARE);
    lose_patience(wallet);
    wallet->offer_count = 0;
    wallet->is_signed = false;
    wallet->tx = (sigmote_eth_tx){.chain_id = wallet->tx.chain_id,
                                  .gas = message->gas,
                                  .value = message->value,
                                  .create = message->to == NULL,
                                  .data = message->data};
    if (message->to != NULL) {
        memcpy(wallet->tx.to, message->to, sizeof wallet->tx.to);
    }
}

void sigmote_eth_wallet_resend(sigmote_eth_wallet *wallet) {
    lose_patience(wallet);
    begin(wallet, wallet->offer_count == 0 ? IDLE : wallet->is_signed ? SEND : SIGN);
}

void sigmote_eth_wallet_await(sigmote_eth_wallet *wallet, uint32_t timeout_ms) {
    begin(wallet, wallet->offer_count > 0 ? RECEIPT : IDLE);
    if (wallet->state == RECEIPT) {
        wallet->give_up_ms = now_ms(wallet) + timeout_ms;
    }
}

void sigmote_eth_wallet_call(sigmote_eth_wallet *wallet, uint8_t *out, size_t capacity,
                             const sigmote_eth_message *message) {
    begin(wallet, message->to != NULL ? CALL : IDLE);
    if (wallet->state == CALL) {
        memcpy(wallet->callee, message->to, sizeof wallet->callee);
        wallet->call_value = message->value;
        wallet->queries[0] = (sigmote_eth_query){.method = SIGMOTE_RPC_CALL,
                                                 .address = wallet->callee,
                                                 .from = wallet->address,
                                                 .value = wallet->call_value.bytes,
                                                 .data = message->data,
                                                 .gas = message->gas,
                                                 .out = out,
                                                 .capacity = capacity};
        wallet->queries[CHAIN_ID] = (sigmote_eth_query){.method = SIGMOTE_RPC_CHAIN_ID};
    }
}

static sigmote_status ask(sigmote_eth_wallet *wallet, uint8_t state, size_t first, size_t end) {
    wallet->state = state;
    return sigmote_eth_rpc_start(&wallet->rpc, wallet->http, wallet->queries + first, end - first);
}

static sigmote_status await_reply(sigmote_eth_wallet *wallet) {
    sigmote_status status = sigmote_eth_rpc_poll(&wallet->rpc);
    wallet->wake_ms = status == SIGMOTE_PENDING ? wallet->http->deadline_ms : 0;
    return status;
}

static sigmote_status check_chain(sigmote_eth_wallet *wallet) {
    TRY(wallet->queries[CHAIN_ID].status);
    wallet->chain_checked = wallet->queries[CHAIN_ID].number == wallet->tx.chain_id;
    return wallet->chain_checked ? SIGMOTE_OK : SIGMOTE_ERR_CHAIN_ID;
}

static sigmote_status prepare(sigmote_eth_wallet *wallet) {
    const sigmote_eth_tx *tx = &wallet->tx;
    sigmote_eth_query *queries = wallet->queries;
    if (wallet->in_step && tx->gas > 0) {
        wallet->state = SIGN;
        return SIGMOTE_OK;
    }
    queries[ESTIMATE] = (sigmote_eth_query){.method = SIGMOTE_RPC_ESTIMATE_GAS,
                                            .address = tx->create ? NULL : tx->to,
                                            .from = wallet->address,
                                            .value = tx->value.bytes,
                                            .data = tx->data};
    queries[CHAIN_ID] = (sigmote_eth_query){.method = SIGMOTE_RPC_CHAIN_ID};
    queries[LATEST_NONCE] =
        (sigmote_eth_query){.method = SIGMOTE_RPC_NONCE, .address = wallet->address};
    queries[PENDING_NONCE] = queries[LATEST_NONCE];
    queries[PENDING_NONCE].at = SIGMOTE_AT_PENDING;
    sigmote_eth_fees_ask(queries + FEES);
    return ask(wallet, PREPARING, tx->gas > 0 ? CHAIN_ID : ESTIMATE,
               wallet->in_step ? CHAIN_ID : END);
}

static sigmote_status get_in_step(sigmote_eth_wallet *wallet) {
    const sigmote_eth_query *pending = &wallet->queries[PENDING_NONCE];
    const sigmote_eth_query *latest = &wallet->queries[LATEST_NONCE];
    TRY(check_chain(wallet));
    TRY(pending->status);
    TRY(latest->status);
    TRY(sigmote_eth_fees_read(&wallet->fees, wallet->queries + FEES));
    TRY(sigmote_eth_check_chain_one(&wallet->rpc, wallet->tx.chain_id, &wallet->fees));
    /* A node's pool can lag behind its chain. */
    wallet->nonce = max_u64(pending->number, latest->number);
    wallet->in_step = true;
    return SIGMOTE_OK;
}

static sigmote_status take_preparation(sigmote_eth_wallet *wallet) {
    TRY(await_reply(wallet));
    if (!wallet->in_step) {
        TRY(get_in_step(wallet));
    }
    if (wallet->tx.gas == 0) {
        TRY(wallet->queries[ESTIMATE].status);
        wallet->tx.gas = min_u64(wallet->queries[ESTIMATE].number, UINT32_MAX) / 4 * 5;
    }
    wallet->state = SIGN;
    return SIGMOTE_OK;
}

static sigmote_status set_fees(sigmote_eth_wallet *wallet) {
    const sigmote_eth_fees *fees = &wallet->fees;
    bool dynamic = !wallet->fixed_price && fees->base_fee > 0;
    uint64_t tip = dynamic ? min_u64(fees->tip, tip_bound(wallet)) : fees->tip;
    uint64_t wanted = wallet->fixed_price ? wallet->gas_price : fees->max_fee - (fees->tip - tip);
    uint64_t offered = min_u64(wanted, wallet->fee_cap);
    wallet->tx.type = dynamic ? SIGMOTE_ETH_TX_DYNAMIC_FEE : SIGMOTE_ETH_TX_LEGACY;
    wallet->tx.max_fee = sigmote_u256_from(offered);
    wallet->tx.priority_fee = sigmote_u256_from(min_u64(tip, offered));
    return offered < (dynamic ? fees->base_fee : wanted) ? SIGMOTE_ERR_FEE_CAP : SIGMOTE_OK;
}

static sigmote_status sign(sigmote_eth_wallet *wallet) {
    if (wallet->offer_count == 0) {
        wallet->tx.nonce = wallet->nonce;
    }
    TRY(set_fees(wallet));
    wallet->wake_ms = now_ms(wallet) + 1;
    TRY(sigmote_eth_tx_sign(wallet->key, &wallet->signature, &wallet->tx));
    TRY(sigmote_eth_tx_hash(wallet->hash, &wallet->tx, &wallet->signature));
    wallet->is_signed = true;
    memcpy(wallet->offers[wallet->offer_count++], wallet->hash, sizeof wallet->hash);
    wallet->state = SEND;
    return SIGMOTE_OK;
}

/* The signed transaction is never held whole: each piece is encoded when the socket wants it. */
static sigmote_status read_signed(const sigmote_source *source, uint8_t *out, size_t offset,
                                  size_t size) {
    const sigmote_eth_wallet *wallet = source->context;
    sigmote_window window;
    sigmote_window_init(&window, out, size, offset);
    return sigmote_eth_tx_write(&window.sink, &wallet->tx, &wallet->signature);
}

static sigmote_status submit(sigmote_eth_wallet *wallet) {
    sigmote_sink counter = {0};
    TRY(sigmote_eth_tx_write(&counter, &wallet->tx, &wallet->signature));
    wallet->queries[0] =
        (sigmote_eth_query){.method = SIGMOTE_RPC_SEND,
                            .data = {.read = read_signed, .context = wallet, .size = counter.size}};
    return ask(wallet, SENDING, 0, 1);
}

static sigmote_status ask_receipt(sigmote_eth_wallet *wallet, uint8_t state, unsigned offer) {
    wallet->offer_asked = (uint8_t)offer;
    wallet->queries[0] = (sigmote_eth_query){
        .method = SIGMOTE_RPC_RECEIPT,
        .data = sigmote_source_buffer(wallet->offers[offer], sizeof wallet->hash),
        .out = wallet->created,
        .capacity = sizeof wallet->created};
    return ask(wallet, state, 0, 1);
}

/* The receipt of whichever offer has one, as its query's status. */
static sigmote_status await_receipt(sigmote_eth_wallet *wallet) {
    for (;;) {
        TRY(await_reply(wallet));
        sigmote_status found = wallet->queries[0].status;
        if (found == SIGMOTE_OK || found == SIGMOTE_ERR_REVERTED) {
            memcpy(wallet->hash, wallet->offers[wallet->offer_asked], sizeof wallet->hash);
            wallet->overdue = false;
        }
        if (found != SIGMOTE_ERR_NOT_FOUND || wallet->offer_asked + 1 == wallet->offer_count) {
            return found;
        }
        TRY(ask_receipt(wallet, wallet->state, wallet->offer_asked + 1U));
    }
}

static sigmote_status finish(sigmote_eth_wallet *wallet) {
    wallet->answer = wallet->queries[0];
    wallet->state = DONE;
    return wallet->answer.status;
}

static sigmote_status accepted(sigmote_eth_wallet *wallet) {
    wallet->nonce = wallet->tx.nonce + 1;
    wallet->state = DONE;
    return SIGMOTE_OK;
}

static sigmote_status take_submission(sigmote_eth_wallet *wallet) {
    TRY(await_reply(wallet));
    sigmote_status status = wallet->queries[0].status;
    /* The nonce may have gone to this very transaction, on an attempt whose reply was lost. */
    if (status == SIGMOTE_ERR_NONCE_USED) {
        return ask_receipt(wallet, LOOKING_BACK, 0);
    }
    if ((status == SIGMOTE_ERR_UNDERPRICED || status == SIGMOTE_ERR_GAS_PRICE) &&
        raise_tip(wallet)) {
        wallet->state = SIGN;
        return SIGMOTE_OK;
    }
    TRY(status);
    return accepted(wallet);
}

static sigmote_status take_look_back(sigmote_eth_wallet *wallet) {
    sigmote_status found = await_receipt(wallet);
    if (found == SIGMOTE_OK || found == SIGMOTE_ERR_REVERTED) {
        return accepted(wallet);
    }
    return found == SIGMOTE_ERR_NOT_FOUND ? SIGMOTE_ERR_NONCE_USED : found;
}

static sigmote_status take_receipt(sigmote_eth_wallet *wallet) {
    sigmote_status found = await_receipt(wallet);
    if (found == SIGMOTE_OK || found == SIGMOTE_ERR_REVERTED) {
        return finish(wallet);
    }
    if (found != SIGMOTE_ERR_NOT_FOUND && found != SIGMOTE_ERR_BUSY) {
        return found;
    }
    uint64_t now = now_ms(wallet);
    uint64_t allowed_at = now + sigmote_http_retry_ms(wallet->http);
    wallet->wake_ms =
        max_u64(min_u64(now + wallet->receipt_interval_ms, wallet->give_up_ms), allowed_at);
    wallet->state = RECEIPT;
    if (allowed_at < wallet->give_up_ms) {
        return SIGMOTE_PENDING;
    }
    wallet->overdue = found == SIGMOTE_ERR_NOT_FOUND;
    return allowed_at > now ? SIGMOTE_ERR_BUSY : SIGMOTE_ERR_TIMEOUT;
}

static sigmote_status take_call(sigmote_eth_wallet *wallet) {
    TRY(await_reply(wallet));
    if (!wallet->chain_checked) {
        TRY(check_chain(wallet));
    }
    return finish(wallet);
}

static sigmote_status step(sigmote_eth_wallet *wallet) {
    switch (wallet->state) {
    case PREPARE:
        return prepare(wallet);
    case PREPARING:
        return take_preparation(wallet);
    case SIGN:
        return sign(wallet);
    case SEND:
        return submit(wallet);
    case SENDING:
        return take_submission(wallet);
    case LOOKING_BACK:
        return take_look_back(wallet);
    case RECEIPT:
        return now_ms(wallet) < wallet->wake_ms ? SIGMOTE_PENDING
                                                : ask_receipt(wallet, AWAITING, 0);
    case AWAITING:
        return take_receipt(wallet);
    case CALL:
        return ask(wallet, CALLING, 0, wallet->chain_checked ? 1 : 2);
    case CALLING:
        return take_call(wallet);
    default:
        return SIGMOTE_ERR_ARGUMENT;
    }
}

sigmote_status sigmote_eth_wallet_poll(sigmote_eth_wallet *wallet) {
    sigmote_status status;
    do {
        status = step(wallet);
    } while (status == SIGMOTE_OK && wallet->state != DONE);
    if (status != SIGMOTE_PENDING) {
        /* Unless the node has had the last word, what it holds is now unknown. */
        wallet->in_step &= wallet->state == DONE;
        wallet->state = IDLE;
    }
    return status;
}
