/* It stands in front of the client or the sender of frames, so that a firmware which does not call
 * it pays nothing. */
#include "base/cycles.h"
#include "store/checkpoint.h"
#include "store/flight.h"
#include "store/journal.h"
#include "store/lock.h"
#include "store/log.h"
#include "store/record.h"
#include "store/seek.h"
#include "store/trail.h"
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

/* After a reset, or a batch that was given up, one poll would search a whole sector for the next
 * row. Whatever fails here, that poll meets again and reports. */
static bool find_next_row(sigmote_outbox *outbox, sigmote_cursor *cursor, uint32_t cycles) {
    if (sigmote_outbox_lock(outbox) != SIGMOTE_OK) {
        return false;
    }
    bool moved = approach(outbox, cursor, sigmote_flight_last(outbox)->head.next,
                          rows_within(outbox, cycles));
    (void)sigmote_outbox_unlock(outbox, SIGMOTE_OK);
    return moved;
}

/* Ends a poll whose time went on a slice or a search. */
static sigmote_status go_on(const sigmote_client_config *config, uint64_t *wake_ms, uint64_t now) {
    if (config->inbox != NULL) { /* A row that cannot be stored waits, and a later poll says why. */
        (void)sigmote_inbox_store(config->inbox, config->outbox, config->clock);
    }
    *wake_ms = now;
    return SIGMOTE_PENDING;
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
    bool stepped = sigmote_sliced_key_advance(key) ||
                   (client->phase == SIGMOTE_PHASE_IDLE &&
                    find_next_row(config->outbox, &client->cursor, key->max_cycles));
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
    return go_on(config, wake_ms, now);
}

/* A poll that forms a batch stores a mark and a checkpoint, and has no time to move the journal
 * too. A move that fails here is left to that poll, which backs off. */
static bool move_journal_early(sigmote_outbox *outbox) {
    if (sigmote_outbox_lock(outbox) != SIGMOTE_OK) {
        return false;
    }
    uint32_t serial = outbox->journal.serial;
    size_t mark = sigmote_record_span(outbox->flash, TRAIL_LINK_SIZE + TRAIL_MARK_SIZE);
    (void)sigmote_journal_reserve(outbox, mark + CHECKPOINT_BASE_SIZE);
    bool moved = outbox->journal.serial != serial;
    (void)sigmote_outbox_unlock(outbox, SIGMOTE_OK);
    return moved;
}

sigmote_status sigmote_sliced_frames_poll(sigmote_sliced_key *key, sigmote_frames *frames,
                                          uint64_t *wake_ms) {
    sigmote_client_config *config = &frames->rows;
    if (key->software == NULL || config->outbox == NULL) {
        *wake_ms = UINT64_MAX;
        return SIGMOTE_ERR_NOT_STARTED;
    }
    if (sigmote_sliced_key_advance(key) ||
        find_next_row(config->outbox, &frames->cursor, key->max_cycles) ||
        (frames->failures == 0 && move_journal_early(config->outbox))) {
        return go_on(config, wake_ms, config->clock->ticks_ms(config->clock->context));
    }
    const uint32_t max_rows = config->max_rows;
    const uint32_t rows = rows_within(config->outbox, (key->max_cycles - FORM_CYCLES) / 3 * 2);
    const uint64_t reached = config->outbox->state.reached;
    config->max_rows = rows < max_rows ? rows : max_rows;
    frames->short_steps = true;
    sigmote_status status = sigmote_frames_poll(frames, wake_ms);
    config->max_rows = max_rows;
    if (rows < max_rows && config->outbox->state.reached > reached) {
        sigmote_frames_flush(frames); /* The rows that were left out are as due as the others. */
    }
    return status;
}
