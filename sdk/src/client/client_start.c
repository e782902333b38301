/* Start-up, and the calls with which an application steers the client. */
#include "base/bytes.h"
#include "client/client_parts.h"

static void set_defaults(sigmote_client_config *config) {
    set_default(&config->window, at_most(4, SIGMOTE_MAX_FLIGHTS));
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
    /* Version 1 knew no owner, so a key that is new since then has yet to prove itself. */
    state->owner |= state->owner == 0 && state->finalized.next > 0 && !state->rebuilt;
    memcpy(state->identity, link->identity, sizeof state->identity);
    state->anchor.height = 0;
    state->has_terms = false;
    state->terms = (sigmote_terms){.attempt = state->terms.attempt};
    for (size_t i = 0; i < state->flight_count; i++) {
        state->flights[i].terms = state->terms;
        sigmote_client_unsign(client, i);
    }
}

static sigmote_status check_config(const sigmote_client_config *config) {
    if (config->outbox == NULL || config->link == NULL || config->clock == NULL ||
        config->clock->ticks_ms == NULL || config->buffer == NULL || config->values == NULL ||
        config->window > SIGMOTE_MAX_FLIGHTS) {
        return SIGMOTE_ERR_ARGUMENT;
    }
    if (config->link->ops == NULL || (config->inbox != NULL && config->inbox->store == NULL)) {
        return SIGMOTE_ERR_NOT_STARTED;
    }
    if (config->link->nodes < (config->second_opinion ? 2U : 1U)) {
        return SIGMOTE_ERR_ARGUMENT;
    }
    return config->buffer_size < config->link->overhead + 2 * SIGMOTE_BATCH_HEADER_SIZE
               ? SIGMOTE_ERR_SPACE
               : SIGMOTE_OK;
}

sigmote_status sigmote_client_init(sigmote_client *client, const sigmote_client_config *config) {
    sigmote_status status = check_config(config);
    const sigmote_client_config given = *config; /* It may be the client's own. */
    sigmote_outbox *outbox = config->outbox;
    memset(client, 0, sizeof *client);
    TRY(status);
    TRY(sigmote_outbox_lock(outbox));
    sigmote_client_config *settings = &client->config;
    *settings = given;
    set_defaults(settings);
    if (settings->wrapper != NULL && settings->wrapper->use_key != NULL) {
        settings->wrapper->use_key(settings->wrapper->context, settings->link->key);
    }

    uint64_t now = sigmote_client_ticks(client);
    client->need_view = outbox->state.flight_count > 0;
    client->interval_ms = settings->poll_ms;
    client->random = load_le32(outbox->stream) ^ outbox->serial;
    adopt_identity(client);
    settings->link->anchor = outbox->state.anchor;
    sigmote_client_resume_waiting(client, now);
    sigmote_gather_start(settings, &client->gathering, now);
    return sigmote_outbox_unlock(outbox, SIGMOTE_OK);
}

sigmote_client_facts sigmote_client_progress(const sigmote_client *client) {
    return (sigmote_client_facts){.height = client->view.height,
                                  .latest = client->view.latest.next,
                                  .sent = client->sent,
                                  .landed = client->landed,
                                  .looking = client->need_view,
                                  .checking = client->check_wanted};
}

void sigmote_client_flush(sigmote_client *client) {
    if (client->config.outbox != NULL) {
        client->gathering.flush_until = sigmote_outbox_next(client->config.outbox);
    }
}

void sigmote_client_check(sigmote_client *client) {
    client->need_view = true;
    client->check_wanted = true;
}

void sigmote_client_disconnect(sigmote_client *client) {
    if (client->config.link != NULL) {
        client->config.link->ops->cancel(client->config.link);
    }
    client->need_view |= client->phase > SIGMOTE_PHASE_SIGN;
    client->phase = SIGMOTE_PHASE_IDLE;
}
