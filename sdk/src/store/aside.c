#include "store/aside.h"
#include "base/bytes.h"
#include "store/journal.h"
#include "store/lock.h"
#include "store/pending.h"

/* Of the entry's first row. One in a run is coded against those before it, so the run goes along.
 */
static log_row copy_of(const sigmote_entry *entry, uint64_t sequence, uint64_t mark) {
    bool run = SIGMOTE_HOSTED && entry->run > 0;
    log_time kind = entry->has_time ? TIME_UNIX_NS : TIME_NONE;
    return (log_row){.sequence = sequence,
                     .mark = mark,
                     .time_kind = run ? TIME_RUN : kind,
                     .time = run ? (uint64_t)entry->skip << RUN_BITS | 1 : (uint64_t)entry->time_ns,
                     .channels = entry->channels,
                     .names = entry->names,
                     .values = entry->values};
}

static uint64_t needed_from(const sigmote_outbox *outbox) {
    return min_u64(outbox->state.aside_from, outbox->state.finalized.next);
}

uint64_t sigmote_aside_end(const sigmote_outbox *outbox) {
    return max_u64(outbox->state.aside_end, outbox->logs[SIGMOTE_QUEUE_ASIDE].next);
}

sigmote_status sigmote_aside_release(sigmote_outbox *outbox) {
    return sigmote_log_release(outbox, SIGMOTE_QUEUE_ASIDE, needed_from(outbox), UINT32_MAX);
}

static sigmote_status copy_aside(sigmote_outbox *outbox, uint64_t sequence, uint8_t reason) {
    /* The copy may be there from before a reset or a reorganisation. */
    bool copied = sequence < sigmote_aside_end(outbox);
    sigmote_cursor cursor = {0};
    sigmote_entry entry;
    sigmote_status status = sigmote_log_read(
        outbox, &cursor, &entry, copied ? SIGMOTE_QUEUE_ASIDE : SIGMOTE_QUEUE_PENDING, sequence);
    if (status == SIGMOTE_END || (status == SIGMOTE_OK && entry.sequence != sequence)) {
        return SIGMOTE_ERR_NOT_FOUND;
    }
    if (status != SIGMOTE_OK || copied) {
        return status;
    }
    log_row copy = copy_of(&entry, sequence, reason);
    TRY(sigmote_log_check_names(outbox, SIGMOTE_QUEUE_ASIDE, &copy));
    status = sigmote_log_append(outbox, SIGMOTE_QUEUE_ASIDE, &copy, true);
    cursor = (sigmote_cursor){0};
    if (status != SIGMOTE_ERR_FULL || sigmote_log_read(outbox, &cursor, &entry, SIGMOTE_QUEUE_ASIDE,
                                                       needed_from(outbox)) != SIGMOTE_END) {
        return status;
    }
    /* The log's sectors hold no row, as when the first write to one failed, so they can go. */
    TRY(sigmote_log_release(outbox, SIGMOTE_QUEUE_ASIDE, UINT64_MAX, UINT32_MAX));
    sigmote_log_retire(outbox, SIGMOTE_QUEUE_ASIDE, UINT64_MAX);
    return sigmote_log_append(outbox, SIGMOTE_QUEUE_ASIDE, &copy, true);
}

sigmote_status sigmote_aside_add(sigmote_outbox *outbox, uint64_t sequence, uint8_t reason) {
    sigmote_state *state = &outbox->state;
    TRY(copy_aside(outbox, sequence, reason));
    if (sequence >= state->aside_end) {
        state->aside_end = sequence + 1;
        state->set_aside++;
    }
    return SIGMOTE_OK;
}

static sigmote_status oldest(const sigmote_outbox *outbox, sigmote_cursor *cursor,
                             sigmote_entry *entry) {
    return sigmote_log_read(outbox, cursor, entry, SIGMOTE_QUEUE_ASIDE, outbox->state.aside_from);
}

static sigmote_status forget(sigmote_outbox *outbox, uint64_t below) {
    outbox->state.aside_from = below;
    outbox->dirty = true;
    TRY(sigmote_aside_release(outbox));
    return sigmote_journal_commit(outbox);
}

static sigmote_status requeue(sigmote_outbox *outbox) {
    sigmote_cursor cursor = {0};
    sigmote_entry entry;
    TRY(oldest(outbox, &cursor, &entry));
    /* The copy's mark says that the original is spent, so a reset cannot queue it twice. */
    log_row copy = copy_of(&entry, sigmote_pending_next(outbox), entry.sequence + 1);
    outbox->names_checked = false;
    sigmote_status status = sigmote_pending_put(outbox, &copy, true, false);
    outbox->names_checked = false;
    TRY(status);
    return forget(outbox, copy.mark);
}

sigmote_status sigmote_outbox_requeue(sigmote_outbox *outbox) {
    TRY(sigmote_outbox_lock(outbox));
    return sigmote_outbox_unlock(outbox, requeue(outbox));
}

static sigmote_status discard(sigmote_outbox *outbox) {
    sigmote_state *state = &outbox->state;
    sigmote_cursor cursor = {0};
    sigmote_entry entry;
    sigmote_status status;
    uint64_t count = 0;
    uint64_t end = 0;
    /* A copy whose gap is not confirmed yet stays: it has not been counted as set aside. */
    while ((status = oldest(outbox, &cursor, &entry)) == SIGMOTE_OK &&
           entry.sequence < max_u64(state->aside_end, state->confirmed.head.next)) {
        count++;
        end = entry.sequence + 1;
    }
    TRY(status == SIGMOTE_END ? SIGMOTE_OK : status);
    state->set_aside -= min_u64(count, state->set_aside);
    state->lost += count;
    return count > 0 ? forget(outbox, end) : SIGMOTE_OK;
}

sigmote_status sigmote_outbox_discard_aside(sigmote_outbox *outbox) {
    TRY(sigmote_outbox_lock(outbox));
    return sigmote_outbox_unlock(outbox, discard(outbox));
}
