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

/* The batch that opens a sequel moves its head, but not its count of rows. */
static bool follows(const sigmote_head *head, const sigmote_head *earlier) {
    return head->next > earlier->next ||
           (sigmote_head_is_empty(earlier) && !sigmote_head_is_empty(head));
}

static bool is_ahead(const sigmote_state *state, const sigmote_head *head) {
    return follows(head, &state->confirmed.head);
}

static uint32_t owner_of(const sigmote_client *client) {
    return client->view.owner != 0 ? client->view.owner
                                   : load_le32(client->config.link->identity) | 1;
}

static void forget_flights(sigmote_client *client) {
    client->landed = client->sent = 0;
    client->cursor = (sigmote_cursor){0};
    client->config.outbox->state.height = client->view.height;
    sigmote_client_hurry(client);
}

/* A shorter chain is more often a node that is behind than a reorganisation. To step back to rows
 * that are not final is harmless, so asking each node is enough. Else the node must stand still for
 * long. */
static bool believes(sigmote_client *client, bool harmless, uint64_t now) {
    uint64_t height = client->view.height;
    if (height != 0 && height >= client->config.outbox->state.height) {
        return true;
    }
    if (client->doubts == 0 || height > client->doubt_height) {
        client->doubt_height = height;
        client->doubt_until = now + 2 * (uint64_t)client->config.backoff_max_ms;
    }
    client->doubts += client->doubts < UINT8_MAX;
    return client->doubts > client->config.link->nodes && (harmless || now >= client->doubt_until);
}

sigmote_status sigmote_client_locate(sigmote_client *client, uint64_t now) {
    sigmote_outbox *outbox = client->config.outbox;
    sigmote_state *state = &outbox->state;
    const sigmote_head *latest = &client->view.latest;
    if (client->view.standing == SIGMOTE_ERR_NOT_REGISTERED) {
        return SIGMOTE_ERR_NOT_REGISTERED;
    }
    bool in_step = position_of(state, latest) != NOWHERE;
    sigmote_status status = in_step ? SIGMOTE_OK : sigmote_flight_knows(outbox, latest);
    bool known = status != SIGMOTE_END;
    TRY(known ? status : SIGMOTE_OK);
    if (in_step || (known && is_ahead(state, latest))) {
        state->owner = owner_of(client);
        client->doubts = 0;
        return SIGMOTE_OK;
    }
    /* To another device's key, or in another registry, every stream looks empty. */
    if (sigmote_head_is_empty(latest) && state->owner != 0 && state->owner != owner_of(client)) {
        return SIGMOTE_ERR_FORKED;
    }
    bool harmless = known && (follows(latest, &state->finalized) ||
                              sigmote_head_equal(latest, &state->finalized));
    if (!is_ahead(state, latest) && !believes(client, harmless, now)) {
        return SIGMOTE_ERR_BUSY;
    }
    if (known) {
        TRY(sigmote_flight_adopt(outbox, latest));
    } else {
        TRY(sigmote_flight_fork(outbox, latest, now ^ client->view.height << 32 ^ client->random));
        client->config.link->anchor = state->anchor;
    }
    forget_flights(client);
    client->doubts = 0;
    /* Backing off keeps a node that talks nonsense from wearing the flash with sequels. */
    return known ? SIGMOTE_END : SIGMOTE_ERR_BUSY;
}

/* What the ledger cannot undo lies on the chain that leads to its latest head. So a head between
 * the final and the confirmed one is this stream's own, if the latest is. */
static bool frees_rows(const sigmote_state *state, const sigmote_view *view) {
    const sigmote_head *head = &view->finalized;
    if (sigmote_head_equal(head, &state->confirmed.head)) {
        return !sigmote_head_equal(head, &state->finalized);
    }
    return follows(head, &state->finalized) && head->next < state->confirmed.head.next &&
           position_of(state, &view->latest) != NOWHERE;
}

bool sigmote_client_gains(const sigmote_client *client) {
    const sigmote_state *state = &client->config.outbox->state;
    return is_ahead(state, &client->view.settled) || is_ahead(state, &client->view.finalized) ||
           frees_rows(state, &client->view);
}

static void cut_back(sigmote_head *head, const sigmote_head *other, bool one_chain,
                     const sigmote_head *neither) {
    if (!sigmote_head_equal(head, other)) {
        *head = !one_chain || head->next == other->next ? *neither
                : head->next < other->next              ? *head
                                                        : *other;
    }
}

void sigmote_client_agree(sigmote_client *client, const sigmote_view *witness) {
    const sigmote_state *state = &client->config.outbox->state;
    sigmote_view *view = &client->view;
    if (witness == NULL) {
        view->settled = view->finalized = state->finalized;
        return;
    }
    bool one_chain = position_of(state, &view->latest) != NOWHERE &&
                     position_of(state, &witness->latest) != NOWHERE;
    cut_back(&view->settled, &witness->settled, one_chain, &state->finalized);
    cut_back(&view->finalized, &witness->finalized, one_chain, &state->finalized);
}

static void note_progress(sigmote_client *client, uint64_t now) {
    sigmote_state *state = &client->config.outbox->state;
    client->problem = SIGMOTE_OK;
    client->failures = 0;
    client->offered = false;
    client->interval_ms = client->config.poll_ms;
    client->final_looks = 0;
    state->strikes = 0;
    state->tip_floor -= state->tip_floor / 64;
    sigmote_client_wait_anew(client, now);
}

static uint8_t less_one(uint8_t count) {
    return count > 0 ? (uint8_t)(count - 1) : 0;
}

/* A limit that a refusal imposed is lifted slowly, or at once when the bad row has been found. */
static void relax_row_limit(sigmote_state *state) {
    uint32_t wider = state->row_limit + state->row_limit / 8 + 1;
    bool lifted = sigmote_gap_sets_aside(state->confirmed.gap) || state->row_limit == 0 ||
                  wider < state->row_limit;
    state->row_limit = lifted ? 0 : wider;
}

static void note_confirmed(sigmote_client *client, uint64_t now) {
    client->confirmed_batches++;
    client->probing = false;
    client->config.outbox->state.height = client->view.height;
    relax_row_limit(&client->config.outbox->state);
    note_progress(client, now);
}

static sigmote_status take_settled(sigmote_client *client, uint64_t now) {
    sigmote_outbox *outbox = client->config.outbox;
    const sigmote_head *settled = &client->view.settled;
    while (position_of(&outbox->state, settled) > 0) {
        TRY(sigmote_flight_confirm(outbox));
        client->landed = less_one(client->landed);
        client->sent = less_one(client->sent);
        note_confirmed(client, now);
    }
    if (is_ahead(&outbox->state, settled) && settled->next <= client->view.latest.next) {
        TRY(sigmote_flight_adopt(outbox, settled));
        forget_flights(client);
        note_confirmed(client, now);
    }
    return SIGMOTE_OK;
}

sigmote_status sigmote_client_confirm(sigmote_client *client, uint64_t now) {
    sigmote_outbox *outbox = client->config.outbox;
    /* A row that is to be set aside may need the room that final ones leave. */
    sigmote_status status = take_settled(client, now);
    if (frees_rows(&outbox->state, &client->view)) {
        TRY(sigmote_flight_finalize(outbox, &client->view.finalized));
    }
    return status == SIGMOTE_END ? SIGMOTE_OK : status;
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
