#include "base/bytes.h"
#include "client/client_parts.h"
#include "store/flight.h"

enum { NOWHERE = -1 };

/* How many flights lead up to `head`. */
static int position_of(const sigmote_state *state, const sigmote_head *head) {
    for (int i = 0; i < state->flight_count; i++) {
        if (sigmote_head_equal(&state->flights[i].outcome.head, head)) {
            return i + 1;
        }
    }
    return sigmote_head_equal(&state->confirmed.head, head) ? 0 : NOWHERE;
}

static int abandoned_index(const sigmote_state *state, const sigmote_head *head) {
    for (int i = 0; i < state->abandoned_count; i++) {
        if (sigmote_head_equal(&state->abandoned[i].head, head)) {
            return i;
        }
    }
    return NOWHERE;
}

bool sigmote_client_awaits(const sigmote_client *client, const sigmote_head *head) {
    const sigmote_state *state = &client->config.outbox->state;
    return position_of(state, head) > 0 || abandoned_index(state, head) != NOWHERE;
}

sigmote_status sigmote_client_check_view(const sigmote_client *client, const sigmote_view *view) {
    const sigmote_state *state = &client->config.outbox->state;
    if (view->standing == SIGMOTE_ERR_NOT_REGISTERED) {
        return view->standing;
    }
    if (position_of(state, &view->latest) == 0 || sigmote_client_awaits(client, &view->latest)) {
        return SIGMOTE_OK;
    }
    bool behind = view->latest.next < state->confirmed.head.next && view->height < state->height;
    return behind ? SIGMOTE_ERR_BUSY : SIGMOTE_ERR_FORKED;
}

const sigmote_head *sigmote_client_agreed(const sigmote_client *client, const sigmote_head *a,
                                          const sigmote_head *b) {
    const sigmote_state *state = &client->config.outbox->state;
    if (sigmote_head_equal(a, b)) {
        return a;
    }
    if (position_of(state, a) == NOWHERE || position_of(state, b) == NOWHERE) {
        return &state->confirmed.head;
    }
    return a->next < b->next ? a : b;
}

static void note_progress(sigmote_client *client, uint64_t now) {
    client->problem = SIGMOTE_OK;
    client->failures = 0;
    client->strikes = 0;
    client->offered = false;
    client->tip_floor -= client->tip_floor / 64;
    client->stuck_at = now + client->config.patience_ms;
    client->interval_ms = client->config.poll_ms;
}

static uint8_t less_one(uint8_t count) {
    return count > 0 ? (uint8_t)(count - 1) : 0;
}

/* A limit that a refusal imposed is lifted slowly, or at once when the bad row has been found. */
static void relax_row_limit(sigmote_client *client, uint8_t gap) {
    uint32_t step = client->row_limit / 8 + 1;
    bool lifted = sigmote_gap_sets_aside(gap) || client->row_limit > UINT32_MAX - step;
    client->row_limit = lifted ? UINT32_MAX : client->row_limit + step;
    client->probing = false;
}

sigmote_status sigmote_client_confirm(sigmote_client *client, const sigmote_head *settled,
                                      uint64_t now) {
    sigmote_outbox *outbox = client->config.outbox;
    sigmote_state *state = &outbox->state;
    while (sigmote_client_awaits(client, settled)) {
        uint64_t before = state->confirmed.head.next;
        bool ours = position_of(state, settled) > 0;
        sigmote_status status =
            ours
                ? sigmote_flight_confirm(outbox)
                : sigmote_flight_confirm_abandoned(outbox, (size_t)abandoned_index(state, settled));
        if (state->confirmed.head.next != before) {
            client->landed = ours ? less_one(client->landed) : 0;
            client->sent = ours ? less_one(client->sent) : 0;
            client->exposed = ours ? less_one(client->exposed) : 0;
            client->cursor = ours ? client->cursor : (sigmote_cursor){0};
            client->set_aside = SIGMOTE_OK;
            client->confirmed_batches++;
            state->height = client->view.height;
            relax_row_limit(client, state->confirmed.gap);
            note_progress(client, now);
        }
        TRY(status);
    }
    return SIGMOTE_OK;
}

bool sigmote_client_track(sigmote_client *client, uint64_t now) {
    int position = position_of(&client->config.outbox->state, &client->view.latest);
    if (position == NOWHERE) {
        return false;
    }
    uint8_t landed = (uint8_t)position;
    if (landed > client->landed) {
        note_progress(client, now);
    }
    /* After a reorganisation the node may or may not have put our transactions back in its pool. */
    if (landed < client->landed || landed > client->sent) {
        client->sent = landed;
    }
    client->landed = landed;
    return true;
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

static uint64_t smaller(uint64_t a, uint64_t b) {
    return a < b ? a : b;
}

static uint64_t larger(uint64_t a, uint64_t b) {
    return a > b ? a : b;
}

static void offer(const sigmote_client *client, sigmote_terms *terms, uint64_t fee, uint64_t tip) {
    terms->fee = smaller(fee, client->config.fee_cap);
    terms->tip = smaller(tip, terms->fee);
}

/* What the node advises, and more where that has proved too little: up to twice its tip. */
static sigmote_terms going_rate(const sigmote_client *client) {
    const sigmote_view *view = &client->view;
    uint64_t extra = smaller(larger(client->tip_floor, view->tip) - view->tip, view->tip);
    sigmote_terms terms = {0};
    offer(client, &terms, larger(view->fee, view->fee + extra), view->tip + extra);
    return terms;
}

/* Nodes replace a transaction for a tenth more. At a price of 0 none does, so 0 stays 0. */
static uint64_t raised(uint64_t fee) {
    return fee == 0 ? 0 : larger(fee, fee + fee / 8 + 1);
}

static void set_terms(sigmote_client *client, size_t index, bool bump) {
    const sigmote_view *view = &client->view;
    sigmote_flight *flight = &client->config.outbox->state.flights[index];
    sigmote_terms terms = flight->terms;
    sigmote_terms rate = going_rate(client);
    if (client->config.link->ops->has_nonces) {
        terms.nonce = view->nonce + (index - client->landed);
    }
    if (client->reprice) {
        offer(client, &terms, rate.fee, rate.tip);
    } else if ((bump || terms.fee < view->price) && terms.fee < client->config.fee_cap) {
        offer(client, &terms, larger(raised(terms.fee), rate.fee),
              larger(raised(terms.tip), rate.tip));
        client->tip_floor = bump ? larger(client->tip_floor, terms.tip) : client->tip_floor;
    } else if (flight->transaction.offset == 0) {
        offer(client, &terms, larger(terms.fee, rate.fee), larger(terms.tip, rate.tip));
    }
    if (terms.nonce != flight->terms.nonce || terms.fee != flight->terms.fee ||
        terms.tip != flight->terms.tip) {
        flight->terms = terms;
        sigmote_client_unsign(client, index);
    }
}

sigmote_status sigmote_client_plan(sigmote_client *client, uint64_t now) {
    sigmote_outbox *outbox = client->config.outbox;
    sigmote_state *state = &outbox->state;
    const sigmote_view *view = &client->view;
    bool spent = nonce_spent(client);
    bool all_landed = client->landed == state->flight_count;
    bool to_send =
        !all_landed || sigmote_flight_last(outbox)->head.next < sigmote_outbox_next(outbox);
    /* An offer that rose to the cap in vain could never be replaced, so none is made meanwhile. */
    if (view->price > client->config.fee_cap) {
        state->has_terms = state->has_terms && !to_send;
        return to_send ? SIGMOTE_ERR_FEE_CAP : SIGMOTE_OK;
    }

    /* A transaction that does not land was dropped, or offers too little, or the node is cut off.
     * Sending it again is the cheapest cure, so that comes first. */
    bool bump = false;
    if (now >= client->stuck_at && state->flight_count > 0) {
        bool second_time = stuck(client, now) && !spent && ++client->strikes % 2 == 0;
        /* While no blocks are made, a higher fee would buy nothing but a node's acceptance. */
        bump =
            second_time && (view->height != client->stuck_height || client->sent == client->landed);
        client->stuck_height = view->height;
        if (second_time || all_landed) {
            sigmote_client_next_node(client);
        }
        client->sent = client->landed;
        client->offered = false;
        client->stuck_at = now + client->config.patience_ms;
    }
    for (size_t i = client->landed; i < state->flight_count; i++) {
        set_terms(client, i, bump);
    }
    client->reprice = false;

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
