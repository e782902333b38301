#include "base/bytes.h"
#include "client/client_parts.h"
#include "store/flight.h"
#include "store/pending.h"

/* A tip of this much, or of the base fee, is paid on a node's word alone. */
enum { TRUSTED_TIP = 1000000000 };

void sigmote_client_wait_anew(sigmote_client *client, uint64_t now) {
    client->stuck_at = now + client->config.patience_ms;
    client->config.outbox->state.waiting_s = sigmote_clock_seconds(client->config.clock);
}

/* A sleep of unknown length is taken to have been long enough. */
void sigmote_client_resume_waiting(sigmote_client *client, uint64_t now) {
    const sigmote_state *state = &client->config.outbox->state;
    uint64_t patience = client->config.patience_ms;
    uint64_t waited =
        (uint64_t)(sigmote_clock_seconds(client->config.clock) - state->waiting_s) * 1000;
    client->stuck_at = state->waiting_s == 0 ? now : now + patience - min_u64(waited, patience);
    client->offered = state->flight_count > 0 && state->flights[0].transaction.offset != 0;
    client->node = state->strikes / 2U % client->config.link->nodes;
}

static bool nonce_spent(const sigmote_client *client) {
    const sigmote_state *state = &client->config.outbox->state;
    return client->config.link->ops->has_nonces && client->landed < state->flight_count &&
           state->flights[client->landed].transaction.offset != 0 &&
           state->flights[client->landed].terms.nonce < client->view.nonce;
}

static bool stuck(const sigmote_client *client, uint64_t now) {
    bool offered = client->offered || client->sent > client->landed;
    return offered && now >= client->stuck_at &&
           client->landed < client->config.outbox->state.flight_count;
}

bool sigmote_client_overdue(const sigmote_client *client, uint64_t now) {
    return nonce_spent(client) || stuck(client, now);
}

static void offer(const sigmote_client *client, sigmote_terms *terms, uint64_t fee, uint64_t tip) {
    terms->fee = min_u64(fee, client->config.fee_cap);
    terms->tip = min_u64(tip, terms->fee);
}

/* One node's advice is no reason to pay a thousand times the usual. Without a base fee there is no
 * usual, and the fee cap is the only bound. */
static uint64_t bounded_tip(const sigmote_client *client) {
    const sigmote_view *view = &client->view;
    uint64_t bound =
        max_u64(max_u64(TRUSTED_TIP, view->price), client->config.outbox->state.tip_floor);
    return view->tip < view->fee ? min_u64(view->tip, bound) : view->tip;
}

/* What the node advises, and more where that has proved too little: up to twice its tip. */
static sigmote_terms going_rate(const sigmote_client *client) {
    const sigmote_view *view = &client->view;
    uint64_t tip = bounded_tip(client);
    uint64_t fee = view->fee - (view->tip - tip);
    uint64_t extra = min_u64(max_u64(client->config.outbox->state.tip_floor, tip) - tip, tip);
    sigmote_terms terms = {0};
    offer(client, &terms, max_u64(fee, fee + extra), tip + extra);
    return terms;
}

/* Nodes replace a transaction for a tenth more. At a price of 0 none does, so 0 stays 0. */
static uint64_t raised(uint64_t fee) {
    return fee == 0 ? 0 : max_u64(fee, fee + fee / 8 + 1);
}

static void set_terms(sigmote_client *client, size_t index, bool bump) {
    const sigmote_view *view = &client->view;
    sigmote_state *state = &client->config.outbox->state;
    sigmote_flight *flight = &state->flights[index];
    sigmote_terms terms = flight->terms;
    sigmote_terms rate = going_rate(client);
    if (client->config.link->ops->has_nonces) {
        terms.nonce = view->nonce + (index - client->landed);
    }
    if ((bump || terms.fee < view->price) && terms.fee < client->config.fee_cap) {
        offer(client, &terms, max_u64(raised(terms.fee), rate.fee),
              max_u64(raised(terms.tip), rate.tip));
        state->tip_floor = max_u64(state->tip_floor, bump ? terms.tip : 0);
    } else if (flight->transaction.offset == 0) {
        offer(client, &terms, max_u64(terms.fee, rate.fee), max_u64(terms.tip, rate.tip));
    }
    if (terms.nonce != flight->terms.nonce || terms.fee != flight->terms.fee ||
        terms.tip != flight->terms.tip) {
        flight->terms = terms;
        sigmote_client_unsign(client, index);
    }
}

/* A transaction that does not land was dropped, or offers too little, or the node is cut off.
 * Sending it again is the cheapest cure, so that comes first. Returns whether to offer more. */
static bool lose_patience(sigmote_client *client, bool spent, uint64_t now) {
    sigmote_outbox *outbox = client->config.outbox;
    sigmote_state *state = &outbox->state;
    uint64_t tip = bounded_tip(client);
    bool strike = stuck(client, now) && !spent;
    bool second_time = strike && ++state->strikes % 2 == 0;
    bool held_back = strike && tip < client->view.tip;
    /* While no blocks are made, a higher fee would buy nothing. */
    bool bump = (second_time || held_back) && client->view.height != state->stuck_height;
    if (bump && held_back) {
        state->tip_floor = min_u64(max_u64(tip, 2 * tip), client->view.tip);
    }
    if (second_time || client->landed == state->flight_count) {
        sigmote_client_next_node(client);
    }
    state->stuck_height = client->view.height;
    outbox->dirty |= strike;
    client->sent = client->landed;
    client->offered = false;
    sigmote_client_wait_anew(client, now);
    return bump;
}

sigmote_status sigmote_client_plan(sigmote_client *client, uint64_t now) {
    sigmote_outbox *outbox = client->config.outbox;
    sigmote_state *state = &outbox->state;
    const sigmote_view *view = &client->view;
    bool spent = nonce_spent(client);
    bool all_landed = client->landed == state->flight_count;
    bool to_send =
        !all_landed || sigmote_flight_last(outbox)->head.next < sigmote_pending_next(outbox);
    /* An offer that rose to the cap in vain could never be replaced, so none is made meanwhile. */
    if (view->price > client->config.fee_cap) {
        state->has_terms = state->has_terms && !to_send;
        return to_send ? SIGMOTE_ERR_FEE_CAP : SIGMOTE_OK;
    }

    bool bump =
        now >= client->stuck_at && state->flight_count > 0 && lose_patience(client, spent, now);
    for (size_t i = client->landed; i < state->flight_count; i++) {
        set_terms(client, i, bump);
    }

    /* These are hints for the next batch, so they are not worth a write of their own. */
    state->terms.nonce = view->nonce + (state->flight_count - client->landed);
    sigmote_terms rate = going_rate(client);
    offer(client, &state->terms, rate.fee, rate.tip);
    state->has_terms = true;

    TRY(to_send ? view->standing : SIGMOTE_OK);
    if (bump && state->flights[client->landed].transaction.offset != 0 && rate.fee > 0) {
        return SIGMOTE_ERR_FEE_CAP; /* It needed a higher fee, and is at the cap. */
    }
    /* Backing off keeps a transaction that fails again and again from burning the funds. */
    return spent ? SIGMOTE_ERR_NONCE_USED : SIGMOTE_OK;
}
