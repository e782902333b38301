/* A counter in flash that never gives a number twice, wherever the power is cut. It keeps nothing
 * in RAM, so there is no state to go stale. docs/reference/formats/counter.md has the format. */
#ifndef SIGMOTE_STORE_COUNTER_H
#define SIGMOTE_STORE_COUNTER_H

#include <sigmote/ahead.h>

bool sigmote_counter_fits(const sigmote_flash *flash);

/* A number above all before it. It is in flash when this returns. */
sigmote_status sigmote_counter_take(const sigmote_flash *flash, sigmote_ticket *out);

/* SIGMOTE_OK at most once for a ticket, then SIGMOTE_ERR_STALE. Programs one unit; never erases. */
sigmote_status sigmote_counter_spend(const sigmote_flash *flash, const sigmote_ticket *ticket);

#endif
