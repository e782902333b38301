#include "base/bytes.h"
#include "client/client_parts.h"
#include "store/flight.h"
#include "store/journal.h"

static size_t room_for_batch(const sigmote_client *client) {
    const sigmote_client_config *config = &client->config;
    size_t overhead = config->link->overhead;
    size_t room =
        min_size(sigmote_journal_room(config->outbox, overhead), config->buffer_size - overhead);
    size_t wrapping = config->wrapper != NULL ? config->wrapper->overhead : 0;
    return room > wrapping ? room - wrapping : 0;
}

static bool may_add_flight(const sigmote_client *client) {
    const sigmote_outbox *outbox = client->config.outbox;
    size_t flights = outbox->state.flight_count;
    /* After a refusal, and behind a row being set aside, one batch at a time keeps the withdrawn
     * ones few. */
    bool one_at_a_time =
        client->probing || sigmote_gap_sets_aside(sigmote_flight_last(outbox)->gap);
    return flights == 0 || (flights < client->config.window && !one_at_a_time &&
                            room_for_batch(client) >= MIN_ROOM);
}

uint64_t sigmote_client_form_at(sigmote_client *client, uint64_t now) {
    const sigmote_client_config *config = &client->config;
    const sigmote_outbox *outbox = config->outbox;
    uint64_t due_at = sigmote_gather_due_at(config, &client->gathering, now);
    if (!client->gathering.active || !may_add_flight(client)) {
        return UINT64_MAX;
    }
    /* A clock is mostly set from the network, so by default the wait begins when a node answers. */
    client->need_view |=
        due_at <= now && sigmote_flight_last(outbox)->head.next >= sigmote_gather_end(config, now);
    return due_at;
}

sigmote_status sigmote_client_form(sigmote_client *client, uint64_t now) {
    const sigmote_client_config *config = &client->config;
    sigmote_outbox *outbox = config->outbox;
    size_t room = room_for_batch(client);
    if (room < MIN_ROOM) {
        return SIGMOTE_ERR_SPACE;
    }
    size_t overhead = config->link->overhead;
    sigmote_draft batch = {.out = sigmote_sink_buffer(config->buffer, room),
                           .fills_journal = config->buffer_size - overhead >=
                                            sigmote_journal_room(outbox, overhead),
                           .cursor = client->cursor};
    TRY(sigmote_form_batch(config, &batch, sigmote_gather_end(config, now)));
    sigmote_gather_took(config, &client->gathering, batch.header.count);

    size_t size = batch.out.size;
    size_t committed = size;
    if (config->wrapper != NULL && batch.gap == SIGMOTE_OK) {
        sigmote_client_unlock(client);
        sigmote_status status =
            config->wrapper->wrap(config->wrapper->context, config->buffer, &size, &committed);
        TRY(sigmote_client_lock(client));
        TRY(status);
    }
    sigmote_outcome outcome = {.gap = batch.gap};
    TRY(sigmote_batch_head(&outcome.head, config->buffer, committed));
    sigmote_head_from_ledger(&outbox->state, &outcome.head);
    TRY(sigmote_flight_add(outbox, &outcome, config->buffer, size));
    client->cursor = batch.cursor;
    return SIGMOTE_OK;
}
