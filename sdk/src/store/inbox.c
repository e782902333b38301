#include "base/bytes.h"
#include "store/lock.h"
#include "store/pending.h"
#include <sigmote/inbox.h>

/* One side writes each count, so loads and stores are enough: a Cortex-M0+ has nothing more. */
#define LOAD(count) __atomic_load_n(&(count), __ATOMIC_ACQUIRE)
#define STORE(count, value) __atomic_store_n(&(count), value, __ATOMIC_RELEASE)

static uint32_t following(const sigmote_inbox *inbox, uint32_t count) {
    return count + 1 == 2 * inbox->rows ? 0 : count + 1;
}

/* A row's ticks, and then its values. */
static sigmote_value *slot(const sigmote_inbox *inbox, uint32_t count) {
    uint32_t index = count < inbox->rows ? count : count - inbox->rows;
    return inbox->values + index * (inbox->channels + 1);
}

static sigmote_status store(sigmote_inbox *inbox, sigmote_outbox *outbox,
                            const sigmote_clock *clock) {
    while (inbox->stored != LOAD(inbox->appended)) {
        if (inbox->channels != outbox->channels) {
            return SIGMOTE_ERR_ARGUMENT;
        }
        const sigmote_value *row = slot(inbox, inbox->stored);
        uint32_t age_ms = (uint32_t)clock->ticks_ms(clock->context) - (uint32_t)row->mantissa;
        log_row stored = {.row = &(sigmote_row){.values = row + 1}};
        TRY(sigmote_pending_measured(outbox, clock, &stored, age_ms > INT32_MAX ? 0 : age_ms));
        STORE(inbox->stored, following(inbox, inbox->stored));
    }
    return SIGMOTE_OK;
}

sigmote_status sigmote_inbox_init(sigmote_inbox *inbox, sigmote_value *values, size_t value_count,
                                  size_t channels) {
    *inbox = (sigmote_inbox){0};
    if (values == NULL || channels > SIGMOTE_MAX_CHANNELS) {
        return SIGMOTE_ERR_ARGUMENT;
    }
    if (value_count <= channels) {
        return SIGMOTE_ERR_SPACE;
    }
    *inbox = (sigmote_inbox){.store = store,
                             .values = values,
                             .channels = channels,
                             .rows = (uint32_t)min_size(value_count / (channels + 1), INT32_MAX)};
    return SIGMOTE_OK;
}

sigmote_status sigmote_inbox_append(sigmote_inbox *inbox, uint32_t ticks_ms,
                                    const sigmote_value *values) {
    if (inbox->store == NULL) {
        return SIGMOTE_ERR_NOT_STARTED;
    }
    uint32_t stored = LOAD(inbox->stored);
    sigmote_value *row = slot(inbox, inbox->appended);
    if (stored != inbox->appended && row == slot(inbox, stored)) {
        return SIGMOTE_ERR_FULL;
    }
    row->mantissa = ticks_ms;
    memcpy(row + 1, values, inbox->channels * sizeof *values);
    STORE(inbox->appended, following(inbox, inbox->appended));
    return SIGMOTE_OK;
}

sigmote_status sigmote_inbox_store(sigmote_inbox *inbox, sigmote_outbox *outbox,
                                   const sigmote_clock *clock) {
    TRY(sigmote_outbox_lock(outbox));
    return sigmote_outbox_unlock(outbox, store(inbox, outbox, clock));
}
