#include "base/bytes.h"
#include "client/client_parts.h"
#include "store/flight.h"
#include "store/journal.h"
#include "store/log.h"

/* A provider that answers "pending" has no stream to wake the device, so it is asked this often. */
enum { SIGN_POLL_MS = 1 };

static uint64_t ticks(const sigmote_client *client) {
    return client->config.clock->ticks_ms(client->config.clock->context);
}

static void set_default(uint32_t *setting, uint32_t value) {
    if (*setting == 0) {
        *setting = value;
    }
}

static void set_defaults(sigmote_client_config *config) {
    set_default(&config->max_rows, UINT32_MAX);
    set_default(&config->window, 4);
    set_default(&config->gather_rows, 1);
    set_default(&config->poll_ms, 1000);
    set_default(&config->patience_ms, 60000);
    set_default(&config->timeout_ms, 30000);
    set_default(&config->backoff_ms, 500);
    set_default(&config->backoff_max_ms, 300000);
    if (config->fee_cap == 0) {
        config->fee_cap = 200000000000U;
    }
}

/* Transactions of another key, or for another ledger, are of no use; their batches are. */
static void adopt_identity(sigmote_client *client) {
    sigmote_state *state = &client->config.outbox->state;
    const sigmote_link *link = client->config.link;
    if (memcmp(state->identity, link->identity, sizeof state->identity) == 0) {
        return;
    }
    memcpy(state->identity, link->identity, sizeof state->identity);
    state->has_terms = false;
    state->terms = (sigmote_terms){.attempt = state->terms.attempt};
    for (size_t i = 0; i < state->flight_count; i++) {
        state->flights[i].terms = state->terms;
        sigmote_client_unsign(client, i);
    }
}

/* Rows from before a reset are as old as their own time says; without one, they are due. */
static void resume_gathering(sigmote_client *client, uint64_t now) {
    const sigmote_client_config *config = &client->config;
    uint64_t first = sigmote_flight_last(config->outbox)->head.next;
    if (config->gather_ms == 0 || first == sigmote_outbox_next(config->outbox)) {
        return;
    }
    sigmote_cursor cursor = {0};
    sigmote_entry oldest;
    int64_t time;
    client->gathering = true;
    client->gather_at = now;
    if (sigmote_log_read(config->outbox, &cursor, &oldest, SIGMOTE_QUEUE_PENDING, first) ==
            SIGMOTE_OK &&
        oldest.has_time && config->clock->unix_ns != NULL &&
        config->clock->unix_ns(config->clock->context, &time)) {
        uint64_t age_ms = ((uint64_t)time - (uint64_t)oldest.time_ns) / 1000000;
        client->gather_at += age_ms < config->gather_ms ? config->gather_ms - age_ms : 0;
    }
}

sigmote_status sigmote_client_init(sigmote_client *client, const sigmote_client_config *config) {
    sigmote_client_config settings = *config; /* It may be the client's own. */
    memset(client, 0, sizeof *client);
    if (settings.outbox == NULL || settings.outbox->flash == NULL || settings.link == NULL ||
        settings.clock == NULL || settings.buffer == NULL || settings.values == NULL ||
        settings.window > SIGMOTE_MAX_FLIGHTS ||
        settings.link->nodes < (settings.second_opinion ? 2U : 1U)) {
        return SIGMOTE_ERR_ARGUMENT;
    }
    if (settings.buffer_size < settings.link->overhead + 2 * SIGMOTE_BATCH_HEADER_SIZE) {
        return SIGMOTE_ERR_SPACE;
    }
    set_defaults(&settings);
    client->config = settings;

    uint64_t now = ticks(client);
    client->exposed = settings.outbox->state.flight_count;
    client->need_view = client->exposed > 0;
    client->row_limit = UINT32_MAX;
    client->interval_ms = settings.poll_ms;
    client->stuck_at = now + settings.patience_ms;
    client->clock_until = now + settings.clock_wait_ms;
    client->random = load_le32(settings.outbox->stream) ^ settings.outbox->serial;
    adopt_identity(client);
    resume_gathering(client, now);
    return SIGMOTE_OK;
}

void sigmote_client_flush(sigmote_client *client) {
    client->flush_until = sigmote_outbox_next(client->config.outbox);
}

void sigmote_client_check(sigmote_client *client) {
    client->need_view = true;
    client->check_wanted = true;
}

void sigmote_client_disconnect(sigmote_client *client) {
    client->config.link->ops->cancel(client->config.link);
    if (client->phase == SIGMOTE_PHASE_SUBMIT && client->exposed <= client->sent) {
        client->exposed = (uint8_t)(client->sent + 1);
    }
    client->need_view |= client->phase > SIGMOTE_PHASE_SIGN;
    client->phase = SIGMOTE_PHASE_IDLE;
}

static void enter(sigmote_client *client, sigmote_phase phase, uint64_t now) {
    client->phase = phase;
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

static sigmote_status start_sealing(sigmote_client *client, uint64_t now) {
    if (client->config.outbox->state.flight_count == 0) {
        client->stuck_at = now + client->config.patience_ms;
        client->interval_ms = client->config.poll_ms;
        client->observe_at = UINT64_MAX;
    }
    sigmote_status status = sigmote_client_seal(client, now);
    client->probing |= status == SIGMOTE_END;
    return status == SIGMOTE_END ? SIGMOTE_OK : status;
}

/* Picks the next thing to do, or moves `*wake` to when there will be one. */
static sigmote_status choose(sigmote_client *client, uint64_t *wake, uint64_t now) {
    sigmote_outbox *outbox = client->config.outbox;
    size_t flights = outbox->state.flight_count;
    uint64_t seal_at = sigmote_client_seal_at(client, now);
    bool can_send = !client->need_view && outbox->state.has_terms;
    if (can_send && client->sent < flights) {
        return start_sending(client, now);
    }
    if (can_send && seal_at <= now) {
        return start_sealing(client, now);
    }
    if (client->check_wanted || seal_at <= now ||
        (flights > 0 && (client->need_view || now >= client->observe_at))) {
        enter(client, SIGMOTE_PHASE_OBSERVE, now);
        return SIGMOTE_OK;
    }
    TRY(sigmote_journal_commit(outbox));
    *wake = flights > 0 && client->observe_at < seal_at ? client->observe_at : seal_at;
    return SIGMOTE_OK;
}

static sigmote_status sign(sigmote_client *client) {
    const sigmote_client_config *config = &client->config;
    sigmote_flight *flight = &config->outbox->state.flights[client->sent];
    sigmote_sink out = sigmote_sink_buffer(config->buffer, config->buffer_size);
    TRY(config->link->ops->sign(config->link, &out, &flight->terms, &client->batch));
    TRY(out.status);
    sigmote_extent stored;
    TRY(sigmote_journal_store(config->outbox, &stored, config->buffer, out.size));
    flight->transaction = stored;
    return SIGMOTE_OK;
}

static sigmote_status run(sigmote_client *client) {
    sigmote_link *link = client->config.link;
    const sigmote_outbox *outbox = client->config.outbox;
    const sigmote_state *state = &outbox->state;
    switch (client->phase) {
    case SIGMOTE_PHASE_SIGN:
        return sign(client);
    case SIGMOTE_PHASE_SUBMIT:
        return link->ops->submit(link, client->node, &client->transaction);
    case SIGMOTE_PHASE_OBSERVE:
        return link->ops->observe(link, &client->view, client->node, outbox->stream,
                                  &state->confirmed.head);
    case SIGMOTE_PHASE_WITNESS: {
        unsigned other = (client->node + 1 + client->witness % (link->nodes - 1)) % link->nodes;
        return link->ops->observe(link, &client->witness_view, other, outbox->stream,
                                  &state->confirmed.head);
    }
    default:
        return link->ops->explain(link, client->node, &state->flights[client->landed].terms,
                                  &client->transaction, &client->batch);
    }
}

static sigmote_status after_sign(sigmote_client *client, sigmote_status status) {
    /* The batch was sealed for a larger buffer, or for a ledger with smaller transactions. */
    if (status == SIGMOTE_ERR_SPACE || status == SIGMOTE_ERR_OVERSIZED) {
        sigmote_client_react(client, client->sent, SIGMOTE_ERR_OVERSIZED);
    }
    return status;
}

static sigmote_status after_submit(sigmote_client *client, sigmote_status status, uint64_t now) {
    size_t flight = client->sent;
    if (client->exposed <= flight && sigmote_client_action(status) != SIGMOTE_ACTION_SPLIT) {
        client->exposed = (uint8_t)(flight + 1);
    }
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
}

static sigmote_status act_on_view(sigmote_client *client, const sigmote_head *settled,
                                  uint64_t now) {
    TRY(sigmote_client_confirm(client, settled, now));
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
    TRY(sigmote_client_check_view(client, &client->view));
    if (client->config.second_opinion && sigmote_client_awaits(client, &client->view.settled)) {
        enter(client, SIGMOTE_PHASE_WITNESS, now);
        return SIGMOTE_OK;
    }
    return act_on_view(client, &client->view.settled, now);
}

/* A witness that fails or disagrees holds up confirmation, but not sending. */
static sigmote_status after_witness(sigmote_client *client, sigmote_status status, uint64_t now) {
    sigmote_head agreed = client->config.outbox->state.confirmed.head;
    if (status == SIGMOTE_OK) {
        agreed =
            *sigmote_client_agreed(client, &client->view.settled, &client->witness_view.settled);
    } else {
        client->config.link->ops->cancel(client->config.link);
        client->problem = status;
    }
    if (!sigmote_client_awaits(client, &agreed)) {
        client->witness++;
    }
    return act_on_view(client, &agreed, now);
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
    default:
        return after_explain(client, status, now);
    }
}

static sigmote_status step(sigmote_client *client, uint64_t *wake, uint64_t now) {
    if (client->phase == SIGMOTE_PHASE_IDLE) {
        return choose(client, wake, now);
    }
    sigmote_status status = run(client);
    if (status == SIGMOTE_PENDING && now < client->deadline) {
        *wake = client->phase == SIGMOTE_PHASE_SIGN ? now + SIGN_POLL_MS : client->deadline;
        return SIGMOTE_OK;
    }
    return finish(client, status == SIGMOTE_PENDING ? SIGMOTE_ERR_TIMEOUT : status, now);
}

sigmote_status sigmote_client_poll(sigmote_client *client, uint64_t *wake_ms) {
    sigmote_outbox *outbox = client->config.outbox;
    uint64_t now = ticks(client);
    *wake_ms = now;
    /* Dating does not wait out a back-off. If its commit fails, a later one makes up for it. */
    (void)sigmote_outbox_date(outbox, client->config.clock);
    if (now >= client->hold_until) {
        sigmote_status status = step(client, wake_ms, now);
        if (status != SIGMOTE_OK) {
            sigmote_client_fail(client, status, now);
        }
    }
    if (now < client->hold_until) {
        *wake_ms = client->hold_until;
        return client->problem;
    }
    bool done =
        *wake_ms == UINT64_MAX && outbox->state.confirmed.head.next == sigmote_outbox_next(outbox);
    return done ? SIGMOTE_OK : SIGMOTE_PENDING;
}
