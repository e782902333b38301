#include "base/bytes.h"
#include "client/client_parts.h"
#include "store/flight.h"

/* A node that asks for a longer pause is asked again after this one. */
enum { MAX_RETRY_MS = 3600000 };

sigmote_action sigmote_client_action(sigmote_status status) {
    switch (status) {
    case SIGMOTE_ERR_NOT_REGISTERED:
    case SIGMOTE_ERR_REVOKED:
    case SIGMOTE_ERR_NOT_PERMITTED:
    case SIGMOTE_ERR_FUNDS:
    case SIGMOTE_ERR_FEE_CAP:
    case SIGMOTE_ERR_CHAIN_ID:
    case SIGMOTE_ERR_NO_CONTRACT:
    case SIGMOTE_ERR_FORKED:
    case SIGMOTE_ERR_CLOCK:
    case SIGMOTE_ERR_UNAUTHORIZED:
    case SIGMOTE_ERR_CERT_UNTRUSTED:
    case SIGMOTE_ERR_CERT_EXPIRED:
    case SIGMOTE_ERR_CERT_NOT_YET_VALID:
    case SIGMOTE_ERR_CERT_HOST:
    case SIGMOTE_ERR_SPACE:
    case SIGMOTE_ERR_FULL:
    case SIGMOTE_ERR_NOT_STARTED:
    case SIGMOTE_ERR_ENDPOINT:
        return SIGMOTE_ACTION_WAIT;
    case SIGMOTE_ERR_NONCE_USED:
    case SIGMOTE_ERR_NONCE_AHEAD:
        return SIGMOTE_ACTION_RENUMBER;
    case SIGMOTE_ERR_UNDERPRICED:
        return SIGMOTE_ACTION_BUMP;
    case SIGMOTE_ERR_GAS_PRICE:
        return SIGMOTE_ACTION_REPRICE;
    case SIGMOTE_ERR_GAS:
        return SIGMOTE_ACTION_MORE_GAS;
    case SIGMOTE_ERR_STALE:
        return SIGMOTE_ACTION_SIGN_AGAIN;
    case SIGMOTE_ERR_OVERSIZED:
    case SIGMOTE_ERR_GAS_LIMIT:
    case SIGMOTE_ERR_REVERTED:
        return SIGMOTE_ACTION_SPLIT;
    default:
        return SIGMOTE_ACTION_RETRY;
    }
}

void sigmote_client_next_node(sigmote_client *client) {
    sigmote_link *link = client->config.link;
    link->ops->cancel(link);
    client->node = (client->node + 1) % link->nodes;
    client->sent = client->landed;
}

/* Between half of the full delay and all of it, so that a fleet does not come back in step. */
static uint32_t back_off(sigmote_client *client) {
    const sigmote_client_config *config = &client->config;
    uint64_t full = (uint64_t)config->backoff_ms << (client->failures < 31 ? client->failures : 31);
    uint32_t delay = full < config->backoff_max_ms ? (uint32_t)full : config->backoff_max_ms;
    client->random = client->random * 1664525U + 1013904223U;
    return delay - (uint32_t)((uint64_t)client->random * delay >> 33);
}

void sigmote_client_fail(sigmote_client *client, sigmote_status status, uint64_t now) {
    sigmote_link *link = client->config.link;
    uint32_t delay = back_off(client);
    client->problem = status;
    client->phase = SIGMOTE_PHASE_IDLE;
    /* One node's request for a pause does not hold for the others. */
    bool tried_all = ++client->failures >= link->nodes;
    client->hold_until =
        now + max_u64(delay, tried_all ? min_u64(link->retry_ms, MAX_RETRY_MS) : 0);
    link->retry_ms = 0;
    client->need_view = true;
    sigmote_client_next_node(client);
}

void sigmote_client_unsign(sigmote_client *client, size_t flight) {
    sigmote_outbox *outbox = client->config.outbox;
    outbox->dirty |= outbox->state.flights[flight].transaction.offset != 0;
    outbox->state.flights[flight].transaction = (sigmote_extent){0};
    outbox->state.flights[flight].terms.attempt = outbox->state.terms.attempt++;
    if (flight >= client->landed) {
        client->sent = at_most(client->sent, flight);
    }
}

void sigmote_client_abandon(sigmote_client *client, size_t first) {
    sigmote_client_hurry(client);
    sigmote_flight_abandon(client->config.outbox, first);
    client->landed = at_most(client->landed, first);
    client->sent = at_most(client->sent, first);
    client->cursor = (sigmote_cursor){0};
    client->probing = true;
}

/* A verdict on a later flight may only reflect those before it, so its rows go into a batch
 * again when their turn has come. */
static void split(sigmote_client *client, size_t flight, sigmote_status status) {
    sigmote_state *state = &client->config.outbox->state;
    const sigmote_outcome *outcome = &state->flights[0].outcome;
    if (flight > 0) {
        sigmote_client_abandon(client, flight);
    }
    bool of_gas = status == SIGMOTE_ERR_GAS_LIMIT ||
                  (status == SIGMOTE_ERR_OVERSIZED && state->flights[0].terms.more_gas > 0);
    if (flight > 0 || (outcome->gap != SIGMOTE_OK && !of_gas)) {
        return;
    }
    uint32_t rows = (uint32_t)(outcome->head.next - state->confirmed.head.next);
    if (rows > 1 && outcome->gap == SIGMOTE_OK) {
        state->row_limit = rows / 2;
        client->failures = 0;
    } else if (!of_gas) { /* What gas a row needs is the ledger's doing, and may change. */
        state->refusal = (uint8_t)status;
        client->failures = 0;
    }
    state->terms.more_gas = 0;
    sigmote_client_abandon(client, 0);
}

void sigmote_client_raise_gas(sigmote_client *client, unsigned more_gas) {
    sigmote_state *state = &client->config.outbox->state;
    state->terms.more_gas = at_most(SIGMOTE_MAX_MORE_GAS, more_gas);
    for (size_t i = client->landed; i < state->flight_count; i++) {
        if (state->flights[i].terms.more_gas < state->terms.more_gas) {
            state->flights[i].terms.more_gas = state->terms.more_gas;
            sigmote_client_unsign(client, i);
        }
    }
}

void sigmote_client_react(sigmote_client *client, size_t flight, sigmote_status status) {
    sigmote_outbox *outbox = client->config.outbox;
    sigmote_state *state = &outbox->state;
    switch (sigmote_client_action(status)) {
    case SIGMOTE_ACTION_BUMP: /* More would buy the node's acceptance, even without blocks. */
        outbox->dirty |= state->stuck_height != UINT64_MAX;
        state->stuck_height = UINT64_MAX;
        break;
    case SIGMOTE_ACTION_REPRICE:
        for (size_t i = client->landed; i < state->flight_count; i++) {
            state->flights[i].terms.fee = state->flights[i].terms.tip = 0;
            sigmote_client_unsign(client, i);
        }
        break;
    case SIGMOTE_ACTION_MORE_GAS:
        sigmote_client_raise_gas(client, state->flights[flight].terms.more_gas + 1U);
        client->needs_gas = client->config.link->ops->estimate != NULL;
        break;
    case SIGMOTE_ACTION_SIGN_AGAIN:
        sigmote_client_unsign(client, flight);
        break;
    case SIGMOTE_ACTION_SPLIT:
        split(client, flight, status);
        break;
    default:
        break; /* The next view sets nonces and fees. */
    }
}
