#include "base/bytes.h"
#include "base/invariant.h"
#include "client/client_parts.h"
#include "store/flight.h"
#include "store/journal.h"
#include "store/pending.h"

/* A provider that answers "pending" has no stream to wake the device, so it is asked this often. */
enum { SIGN_POLL_MS = 1 };

/* This many of a link's pauses in one exchange do not count against its time-out. */
enum { MAX_PAUSES = 32 };

/* The pause between looks at rows that only wait to be final doubles this often. */
enum { MAX_FINAL_LOOKS = 4 };

static void enter(sigmote_client *client, sigmote_phase phase, uint64_t now) {
    client->phase = phase;
    client->pauses = 0;
    client->deadline = now + client->config.timeout_ms;
    if (phase == SIGMOTE_PHASE_OBSERVE) {
        client->view = (sigmote_view){0};
    }
    client->witness_view = (sigmote_view){0};
}

/* Points the client's sources at a flight. `transaction` stays empty if it has to be signed. */
static sigmote_status load_flight(sigmote_client *client, size_t index) {
    const sigmote_outbox *outbox = client->config.outbox;
    const sigmote_flight *flight = &outbox->state.flights[index];
    TRY(sigmote_journal_source(outbox, &client->batch, &flight->batch));
    sigmote_status status =
        sigmote_journal_source(outbox, &client->transaction, &flight->transaction);
    return status == SIGMOTE_ERR_CORRUPT ? SIGMOTE_OK : status;
}

static sigmote_status start_sending(sigmote_client *client, uint64_t now) {
    sigmote_status status = load_flight(client, client->sent);
    if (status == SIGMOTE_ERR_CORRUPT) {
        sigmote_client_abandon(client, client->sent); /* Its rows are still there. */
    }
    TRY(status);
    if (client->needs_gas && client->sent == client->landed) {
        enter(client, SIGMOTE_PHASE_ESTIMATE, now);
        return SIGMOTE_OK;
    }
    if (client->transaction.size == 0) {
        sigmote_client_unsign(client, client->sent);
        enter(client, SIGMOTE_PHASE_SIGN, now);
        return SIGMOTE_OK;
    }
    /* Nothing leaves that a reset could make the outbox forget. */
    TRY(sigmote_journal_commit(client->config.outbox));
    enter(client, SIGMOTE_PHASE_SUBMIT, now);
    return SIGMOTE_OK;
}

static sigmote_status start_forming(sigmote_client *client, uint64_t now) {
    if (client->config.outbox->state.flight_count == 0) {
        sigmote_client_wait_anew(client, now);
        client->interval_ms = client->config.poll_ms;
        client->observe_at = UINT64_MAX;
    }
    sigmote_status status = sigmote_client_form(client, now);
    client->probing |= status == SIGMOTE_END;
    return status > SIGMOTE_END ? status : SIGMOTE_OK;
}

/* Rows that only wait to be final are looked at seldom, unless their room is needed. */
static uint64_t next_look(sigmote_client *client, uint64_t now) {
    const sigmote_outbox *outbox = client->config.outbox;
    const sigmote_state *state = &outbox->state;
    if (client->check_wanted || client->doubts > 0 ||
        (state->flight_count > 0 && client->need_view)) {
        return now;
    }
    if (state->flight_count == 0 && state->finalized.next == state->confirmed.head.next) {
        return UINT64_MAX;
    }
    if (state->flight_count > 0 || sigmote_log_at_limit(outbox, SIGMOTE_QUEUE_PENDING)) {
        return client->observe_at;
    }
    /* A device that wakes only to gather a row need not start its radio: sending will look. */
    if (client->final_at == 0 && client->gathering.active) {
        client->final_at = now + client->config.patience_ms;
    }
    return client->final_at;
}

/* Picks the next thing to do, or moves `*wake` to when there will be one. */
static sigmote_status choose(sigmote_client *client, uint64_t *wake, uint64_t now) {
    sigmote_outbox *outbox = client->config.outbox;
    uint64_t form_at = sigmote_client_form_at(client, now);
    bool can_send = !client->need_view && outbox->state.has_terms;
    if (can_send && client->sent < outbox->state.flight_count) {
        return start_sending(client, now);
    }
    if (can_send && form_at <= now) {
        return start_forming(client, now);
    }
    uint64_t due = min_u64(form_at, next_look(client, now));
    if (due <= now) {
        enter(client, SIGMOTE_PHASE_OBSERVE, now);
        return SIGMOTE_OK;
    }
    TRY(sigmote_journal_commit(outbox));
    *wake = due;
    return SIGMOTE_OK;
}

static sigmote_status observe(sigmote_client *client, sigmote_view *view, unsigned node) {
    sigmote_link *link = client->config.link;
    const sigmote_outbox *outbox = client->config.outbox;
    sigmote_head freed = sigmote_head_for_ledger(&outbox->state, &outbox->state.finalized);
    TRY(link->ops->observe(link, view, node, sigmote_outbox_stream(outbox), &freed));
    if (!view->undoable) {
        view->finalized = view->settled;
    }
    sigmote_head_from_ledger(&outbox->state, &view->latest);
    sigmote_head_from_ledger(&outbox->state, &view->settled);
    sigmote_head_from_ledger(&outbox->state, &view->finalized);
    return SIGMOTE_OK;
}

/* The link's part of the phase. It runs without the lock. */
static sigmote_status ask_link(sigmote_client *client, sigmote_sink *out, sigmote_terms *terms) {
    sigmote_link *link = client->config.link;
    switch (client->phase) {
    case SIGMOTE_PHASE_SIGN:
        return link->ops->sign(link, out, terms, &client->batch);
    case SIGMOTE_PHASE_SUBMIT:
        return link->ops->submit(link, client->node, &client->transaction);
    case SIGMOTE_PHASE_OBSERVE:
        return observe(client, &client->view, client->node);
    case SIGMOTE_PHASE_WITNESS:
        return observe(client, &client->witness_view,
                       (client->node + 1 + client->witness % (link->nodes - 1)) % link->nodes);
    case SIGMOTE_PHASE_EXPLAIN:
        return link->ops->explain(link, client->node, terms, &client->transaction, &client->batch);
    default:
        terms->more_gas -= terms->more_gas > 0; /* As it was refused. */
        return link->ops->estimate(link, terms, client->node, &client->batch);
    }
}

static sigmote_status run(sigmote_client *client) {
    const sigmote_client_config *config = &client->config;
    sigmote_phase phase = client->phase;
    bool looks = phase == SIGMOTE_PHASE_OBSERVE || phase == SIGMOTE_PHASE_WITNESS;
    size_t index = looks ? 0 : phase == SIGMOTE_PHASE_EXPLAIN ? client->landed : client->sent;
    sigmote_flight *flight = &config->outbox->state.flights[index];
    sigmote_terms terms = flight->terms;
    sigmote_sink out = sigmote_sink_buffer(config->buffer, config->buffer_size);
    sigmote_client_unlock(client);
    sigmote_status status = ask_link(client, &out, &terms);
    TRY(sigmote_client_lock(client));
    /* Flash may have decayed since the phase began. What came of those bytes then counts for
     * nothing: neither a signature nor a verdict. */
    if (!looks && status != SIGMOTE_PENDING) {
        size_t size = client->transaction.size;
        TRY(load_flight(client, index));
        TRY(size == client->transaction.size ? SIGMOTE_OK : SIGMOTE_ERR_CORRUPT);
    }
    TRY(status);
    if (phase == SIGMOTE_PHASE_SIGN) {
        sigmote_extent stored;
        TRY(out.status);
        TRY(sigmote_journal_store(config->outbox, &stored, config->buffer, out.size));
        flight->transaction = stored;
    } else if (phase == SIGMOTE_PHASE_ESTIMATE && terms.more_gas > flight->terms.more_gas) {
        sigmote_client_raise_gas(client, terms.more_gas);
    }
    return SIGMOTE_OK;
}

static sigmote_status after_sign(sigmote_client *client, sigmote_status status) {
    /* The batch was formed for a larger buffer, or for a ledger with smaller transactions. */
    if (status == SIGMOTE_ERR_SPACE || status == SIGMOTE_ERR_OVERSIZED) {
        sigmote_client_react(client, client->sent, SIGMOTE_ERR_OVERSIZED);
    }
    return status;
}

static sigmote_status after_submit(sigmote_client *client, sigmote_status status, uint64_t now) {
    size_t flight = client->sent;
    client->offered |=
        flight == client->landed &&
        (status == SIGMOTE_OK || sigmote_client_action(status) == SIGMOTE_ACTION_BUMP);
    if (status != SIGMOTE_OK) {
        sigmote_client_react(client, flight, status);
        return status;
    }
    if (flight == client->landed || client->observe_at == UINT64_MAX) {
        client->observe_at = now + client->interval_ms;
    }
    client->sent++;
    return SIGMOTE_OK;
}

static void schedule_view(sigmote_client *client, uint64_t now) {
    uint32_t longer = client->interval_ms + client->interval_ms / 2;
    client->observe_at = now + client->interval_ms;
    if (longer <= client->config.patience_ms / 4) {
        client->interval_ms = longer;
    }
    client->final_at = now + ((uint64_t)client->config.patience_ms << client->final_looks);
    client->final_looks = at_most(MAX_FINAL_LOOKS, client->final_looks + 1U);
}

static sigmote_status act_on_view(sigmote_client *client, uint64_t now) {
    sigmote_outbox *outbox = client->config.outbox;
    const sigmote_anchor *anchor = &client->config.link->anchor;
    outbox->dirty |= anchor->height != outbox->state.anchor.height;
    outbox->state.anchor = *anchor;
    TRY(sigmote_client_confirm(client, now));
    bool in_step = sigmote_client_track(client, now);
    client->need_view = !in_step;
    client->check_wanted = false;
    schedule_view(client, now);
    if (!in_step) {
        return SIGMOTE_ERR_BUSY;
    }
    if (sigmote_client_overdue(client, now) && client->config.link->ops->explain != NULL &&
        load_flight(client, client->landed) == SIGMOTE_OK && client->transaction.size > 0) {
        enter(client, SIGMOTE_PHASE_EXPLAIN, now);
        return SIGMOTE_OK;
    }
    return sigmote_client_plan(client, now);
}

static sigmote_status after_observe(sigmote_client *client, sigmote_status status, uint64_t now) {
    TRY(status);
    sigmote_gather_await_clock(client->config.outbox, now,
                               client->config.clock_wait_ms > 0 ? 0 : CLOCK_WAIT_MS);
    status = sigmote_client_locate(client, now);
    if (status != SIGMOTE_OK) {
        client->need_view = true;
        return status == SIGMOTE_END ? SIGMOTE_OK : status;
    }
    if (client->config.second_opinion && sigmote_client_gains(client)) {
        enter(client, SIGMOTE_PHASE_WITNESS, now);
        return SIGMOTE_OK;
    }
    return act_on_view(client, now);
}

/* A witness that fails or disagrees holds up confirmation, but not sending. */
static sigmote_status after_witness(sigmote_client *client, sigmote_status status, uint64_t now) {
    sigmote_client_agree(client, status == SIGMOTE_OK ? &client->witness_view : NULL);
    if (status != SIGMOTE_OK) {
        client->config.link->ops->cancel(client->config.link);
        client->problem = status;
    }
    client->witness += !sigmote_client_gains(client);
    return act_on_view(client, now);
}

/* Without an estimate, the limit stays doubled. */
static sigmote_status after_estimate(sigmote_client *client, sigmote_status status) {
    client->needs_gas = false;
    if (status != SIGMOTE_OK) {
        client->config.link->ops->cancel(client->config.link);
    }
    return SIGMOTE_OK;
}

static sigmote_status after_explain(sigmote_client *client, sigmote_status status, uint64_t now) {
    sigmote_status planned = sigmote_client_plan(client, now);
    TRY(status == SIGMOTE_OK ? planned : SIGMOTE_OK);
    sigmote_client_react(client, client->landed, status);
    return status;
}

static sigmote_status finish(sigmote_client *client, sigmote_status status, uint64_t now) {
    sigmote_phase phase = client->phase;
    client->phase = SIGMOTE_PHASE_IDLE;
    switch (phase) {
    case SIGMOTE_PHASE_SIGN:
        return after_sign(client, status);
    case SIGMOTE_PHASE_SUBMIT:
        return after_submit(client, status, now);
    case SIGMOTE_PHASE_OBSERVE:
        return after_observe(client, status, now);
    case SIGMOTE_PHASE_WITNESS:
        return after_witness(client, status, now);
    case SIGMOTE_PHASE_EXPLAIN:
        return after_explain(client, status, now);
    default:
        return after_estimate(client, status);
    }
}

static sigmote_status step(sigmote_client *client, uint64_t *wake, uint64_t now) {
    if (client->phase == SIGMOTE_PHASE_IDLE) {
        return choose(client, wake, now);
    }
    sigmote_status status = run(client);
    if (!client->locked) {
        return status;
    }
    if (status == SIGMOTE_PENDING && now < client->deadline) {
        bool signing = client->phase == SIGMOTE_PHASE_SIGN || client->config.link->signing;
        *wake = signing ? now + SIGN_POLL_MS : client->deadline;
        uint16_t pause_ms = client->config.link->pause_ms;
        if (pause_ms > 0) {
            client->config.link->pause_ms = 0;
            client->deadline += client->pauses < MAX_PAUSES ? pause_ms : 0;
            client->pauses += client->pauses < MAX_PAUSES;
            *wake = client->hold_until = now + pause_ms;
        }
        return SIGMOTE_OK;
    }
    return finish(client, status == SIGMOTE_PENDING ? SIGMOTE_ERR_TIMEOUT : status, now);
}

static sigmote_status work(sigmote_client *client, uint64_t *wake, uint64_t now) {
    sigmote_outbox *outbox = client->config.outbox;
    const sigmote_state *state = &outbox->state;
    /* Dating does not wait out a back-off. If its commit fails, a later one makes up for it. */
    (void)sigmote_dating_update(outbox, client->config.clock);
    sigmote_status status = now >= client->hold_until ? step(client, wake, now) : SIGMOTE_OK;
    if (status != SIGMOTE_OK) {
        sigmote_client_fail(client, status, now);
        /* The device may sleep now, and must not have to learn the same again. */
        if (client->locked && status != SIGMOTE_ERR_FLASH) {
            (void)sigmote_journal_commit(outbox);
        }
    }
    bool held = now < client->hold_until;
    *wake = held ? client->hold_until : *wake;
    if (!client->locked) {
        return status;
    }
    INVARIANT(client->landed <= client->sent && client->sent <= state->flight_count);
    /* A failed look at whether rows are final holds nothing up. */
    bool delivered = state->confirmed.head.next == sigmote_pending_next(outbox) &&
                     client->phase == SIGMOTE_PHASE_IDLE && *wake > now && !outbox->dirty &&
                     !client->check_wanted && client->doubts == 0;
    bool failed = held && client->phase == SIGMOTE_PHASE_IDLE; /* Else the link only pauses. */
    if (failed && (!delivered || sigmote_client_action(client->problem) != SIGMOTE_ACTION_RETRY)) {
        return client->problem;
    }
    return delivered ? SIGMOTE_OK : SIGMOTE_PENDING;
}

sigmote_status sigmote_client_poll(sigmote_client *client, uint64_t *wake_ms) {
    const sigmote_client_config *config = &client->config;
    *wake_ms = UINT64_MAX;
    if (config->outbox == NULL || config->outbox->flash == NULL || config->link->ops == NULL) {
        return SIGMOTE_ERR_NOT_STARTED;
    }
    if (sigmote_client_lock(client) != SIGMOTE_OK) {
        *wake_ms = config->clock->ticks_ms(config->clock->context) + 1;
        return SIGMOTE_PENDING;
    }
    sigmote_inbox *inbox = config->inbox;
    sigmote_status stored = inbox ? inbox->store(inbox, config->outbox, config->clock) : SIGMOTE_OK;
    uint64_t now = sigmote_client_ticks(client);
    uint64_t lead = sigmote_dating_lead(config->outbox, config->clock);
    uint64_t wake = now;
    sigmote_status status = work(client, &wake, now);
    if (client->locked) {
        sigmote_client_unlock(client);
    }
    if (stored != SIGMOTE_OK) {
        wake = min_u64(wake, now + config->backoff_ms);
        status = status == SIGMOTE_OK ? stored : status;
    }
    *wake_ms = wake == UINT64_MAX ? wake : wake - lead;
    return status;
}
