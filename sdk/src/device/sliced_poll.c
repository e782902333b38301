/* It stands in front of the client, so that a firmware which does not call it pays nothing. */
#include "base/cycles.h"
#include "store/flight.h"
#include "store/lock.h"
#include "store/log.h"
#include "store/seek.h"
#include <sigmote/sliced.h>

static uint32_t rows_within(const sigmote_outbox *outbox, uint32_t cycles) {
    uint32_t rows = cycles / (ROW_CYCLES + VALUE_CYCLES * (uint32_t)outbox->channels);
    return rows > 0 ? rows : 1;
}

/* Moves the cursor over some of the rows before `first`. False if there were none. */
static bool approach(const sigmote_outbox *outbox, sigmote_cursor *cursor, uint64_t first,
                     uint32_t most) {
    const sigmote_queue queue = SIGMOTE_QUEUE_PENDING;
    sigmote_cursor at = *cursor;
    sigmote_entry entry;
    uint32_t passed = 0;
    if (first >= sigmote_pending_next(outbox) ||
        (at.place.serial < outbox->logs[queue].tail.serial &&
         seek(outbox, &at, queue, first) != SIGMOTE_OK)) {
        return false;
    }
    while (passed < most && sigmote_log_read(outbox, &at, &entry, queue, 0) == SIGMOTE_OK &&
           entry.sequence + sigmote_entry_rows(&entry) <= first) {
        *cursor = at;
        passed++;
    }
    return passed > 0;
}

/* After a reset, or a batch that was given up, the client would search a whole sector for the next
 * row in one poll. Whatever fails here, it meets again and reports. */
static bool find_next_row(sigmote_client *client, uint32_t cycles) {
    sigmote_outbox *outbox = client->config.outbox;
    if (client->phase != SIGMOTE_PHASE_IDLE || sigmote_outbox_lock(outbox) != SIGMOTE_OK) {
        return false;
    }
    bool moved = approach(outbox, &client->cursor, sigmote_flight_last(outbox)->head.next,
                          rows_within(outbox, cycles));
    (void)sigmote_outbox_unlock(outbox, SIGMOTE_OK);
    return moved;
}

static sigmote_status poll_within(sigmote_client *client, uint64_t *wake_ms, uint32_t cycles) {
    sigmote_client_config *config = &client->config;
    const uint32_t max_rows = config->max_rows;
    const uint32_t rows = rows_within(config->outbox, cycles - POLL_CYCLES);
    if (rows >= max_rows) {
        return sigmote_client_poll(client, wake_ms);
    }
    size_t flights = config->outbox->state.flight_count;
    config->max_rows = rows;
    sigmote_status status = sigmote_client_poll(client, wake_ms);
    config->max_rows = max_rows;
    if (config->outbox->state.flight_count > flights) {
        sigmote_client_flush(client); /* The rows that were left out are as due as the others. */
    }
    return status;
}

sigmote_status sigmote_sliced_poll(sigmote_sliced_key *key, sigmote_client *client,
                                   uint64_t *wake_ms) {
    const sigmote_client_config *config = &client->config;
    if (key->software == NULL || config->outbox == NULL) {
        *wake_ms = UINT64_MAX;
        return SIGMOTE_ERR_NOT_STARTED;
    }
    uint64_t now = config->clock->ticks_ms(config->clock->context);
    uint32_t since_ms = (uint32_t)now - key->polled_ms;
    key->polled_ms = (uint32_t)now;
    bool stepped = sigmote_sliced_key_advance(key) || find_next_row(client, key->max_cycles);
    if (stepped || key->held_back) {
        client->deadline += since_ms; /* Only a node can time out, however seldom polls come. */
    }
    key->held_back = false;
    if (!stepped) {
        key->transfers = 1 + (key->max_cycles - LEAST_CYCLES) / TRANSFER_CYCLES;
        key->polling = true;
        sigmote_status status = poll_within(client, wake_ms, key->max_cycles);
        key->polling = false;
        *wake_ms = key->held_back ? now : *wake_ms;
        return status;
    }
    if (config->inbox != NULL) { /* A row that cannot be stored waits, and the client says why. */
        (void)sigmote_inbox_store(config->inbox, config->outbox, config->clock);
    }
    *wake_ms = now;
    return SIGMOTE_PENDING;
}
