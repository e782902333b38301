/* Keeps two tasks out of one outbox. Public functions take the lock; all others expect it held. */
#ifndef SIGMOTE_STORE_LOCK_H
#define SIGMOTE_STORE_LOCK_H

#include <sigmote/outbox.h>

/* SIGMOTE_ERR_NOT_STARTED if the outbox is not open. SIGMOTE_ERR_LOCKED if another task has it and
 * there is no way to wait. */
sigmote_status sigmote_outbox_lock(const sigmote_outbox *outbox);

/* Returns `status`. */
sigmote_status sigmote_outbox_unlock(const sigmote_outbox *outbox, sigmote_status status);

#endif
