#include "store/lock.h"
#include "base/invariant.h"
#include "store/flight.h"
#include "store/log.h"

static uint32_t *flag(const sigmote_outbox *outbox) {
    return (uint32_t *)&outbox->busy;
}

static bool try_flag(uint32_t *busy) {
#if __GCC_ATOMIC_INT_LOCK_FREE == 2
    return __atomic_exchange_n(busy, 1, __ATOMIC_ACQUIRE) == 0;
#else
    /* Enough for a task that runs to its end once it has preempted the other. */
    bool was_free = __atomic_load_n(busy, __ATOMIC_ACQUIRE) == 0;
    __atomic_store_n(busy, 1, __ATOMIC_SEQ_CST);
    return was_free;
#endif
}

sigmote_status sigmote_outbox_lock(const sigmote_outbox *outbox) {
    if (outbox->flash == NULL) {
        return SIGMOTE_ERR_NOT_STARTED;
    }
    const sigmote_lock *lock = outbox->flash->lock;
    if (lock != NULL) {
        lock->take(lock->context);
        return SIGMOTE_OK;
    }
    while (!try_flag(flag(outbox))) {
        /* Spinning is safe only where the holder is sure to run. An RTOS may never preempt us. */
        if (!SIGMOTE_HOSTED) {
            return SIGMOTE_ERR_LOCKED;
        }
    }
    return SIGMOTE_OK;
}

/* Whoever takes the lock next may write a checkpoint, so the state must be whole here. */
static void check_invariants(const sigmote_outbox *outbox) {
    const sigmote_state *state = &outbox->state;
    const sigmote_log *pending = &outbox->logs[SIGMOTE_QUEUE_PENDING];
    INVARIANT(state->origin <= state->finalized.next);
    INVARIANT(state->finalized.next <= state->confirmed.head.next);
    INVARIANT(state->confirmed.head.next <= sigmote_flight_last(outbox)->head.next);
    INVARIANT(sigmote_flight_last(outbox)->head.next <= pending->next);
    INVARIANT(state->flight_count <= SIGMOTE_MAX_FLIGHTS);
    INVARIANT(state->dating_count <= SIGMOTE_MAX_DATINGS);
    INVARIANT(pending->first <= pending->next);
    INVARIANT(pending->sectors == 0 || pending->tail.serial <= pending->head.serial);
    INVARIANT(pending->head.serial <= outbox->serial && outbox->journal.serial <= outbox->serial);
    INVARIANT(pending->sectors + outbox->logs[SIGMOTE_QUEUE_ASIDE].sectors + JOURNAL_SECTORS <=
              outbox->flash->sector_count);
}

sigmote_status sigmote_outbox_unlock(const sigmote_outbox *outbox, sigmote_status status) {
    check_invariants(outbox);
    const sigmote_lock *lock = outbox->flash->lock;
    if (lock != NULL) {
        lock->give(lock->context);
    } else {
        __atomic_store_n(flag(outbox), 0, __ATOMIC_RELEASE);
    }
    return status;
}
