/* The parts of the client, for each other. client.c runs the phases; the rest decide. */
#ifndef SIGMOTE_CLIENT_CLIENT_PARTS_H
#define SIGMOTE_CLIENT_CLIENT_PARTS_H

#include "client/form.h"
#include "store/lock.h"
#include "store/pending.h"

/* client_form.c: when a batch joins the flights. */

/* The ticks at which a batch is due; UINT64_MAX while none can be made. */
uint64_t sigmote_client_form_at(sigmote_client *client, uint64_t now);

/* Adds one flight. SIGMOTE_END if it has to wait for earlier ones after all. */
sigmote_status sigmote_client_form(sigmote_client *client, uint64_t now);

/* client_view.c: what follows from a node's heads. */

/* SIGMOTE_OK if the view's latest head is one of this stream's, and not earlier than the confirmed
 * one. Else it steps back to that head or starts a sequel, once it believes the node: the view is
 * then spent, and the answer is SIGMOTE_END or a reason to back off. */
sigmote_status sigmote_client_locate(sigmote_client *client, uint64_t now);

/* Whether the view would confirm or free any row. */
bool sigmote_client_gains(const sigmote_client *client);

/* Cuts the view back to what a second node, or NULL for none, agrees with. */
void sigmote_client_agree(sigmote_client *client, const sigmote_view *witness);

/* Confirms what the view has settled, and frees what it has finalized. */
sigmote_status sigmote_client_confirm(sigmote_client *client, uint64_t now);

/* Notes which flights have landed. False if a withdrawn batch has, which leaves nothing to send.
 */
bool sigmote_client_track(sigmote_client *client, uint64_t now);

/* client_terms.c: patience, nonces and fees. */

void sigmote_client_wait_anew(sigmote_client *client, uint64_t now);

/* Goes on with the wait that a reset or deep sleep broke off. */
void sigmote_client_resume_waiting(sigmote_client *client, uint64_t now);

/* Whether the first flight that has not landed should have. */
bool sigmote_client_overdue(const sigmote_client *client, uint64_t now);

/* Sets the nonces and fees of what has not landed. A failure is a reason to back off. */
sigmote_status sigmote_client_plan(sigmote_client *client, uint64_t now);

/* client_recover.c: what follows from a failure. */

/* Backs off, and moves to the next node. */
void sigmote_client_fail(sigmote_client *client, sigmote_status status, uint64_t now);

/* Takes the action for a refusal of one flight. */
void sigmote_client_react(sigmote_client *client, size_t flight, sigmote_status status);

/* Signs what has not landed again, with the gas limit doubled at least that often. */
void sigmote_client_raise_gas(sigmote_client *client, unsigned more_gas);

void sigmote_client_unsign(sigmote_client *client, size_t flight);
void sigmote_client_abandon(sigmote_client *client, size_t first);
void sigmote_client_next_node(sigmote_client *client);

/* A signature or a network may take long, so the outbox is free for other tasks meanwhile. They
 * may append rows, write notes and move the journal, but leave the flights as they are. */
static inline void sigmote_client_unlock(sigmote_client *client) {
    client->locked = false;
    (void)sigmote_outbox_unlock(client->config.outbox, SIGMOTE_OK);
}

static inline sigmote_status sigmote_client_lock(sigmote_client *client) {
    sigmote_status status = sigmote_outbox_lock(client->config.outbox);
    client->locked = status == SIGMOTE_OK;
    return status;
}

static inline uint64_t sigmote_client_ticks(const sigmote_client *client) {
    return sigmote_dating_ticks(client->config.outbox, client->config.clock);
}

/* The rows stored so far are due. */
static inline void sigmote_client_hurry(sigmote_client *client) {
    client->gathering.flush_until = sigmote_pending_next(client->config.outbox);
}

static inline uint8_t at_most(uint8_t count, size_t limit) {
    return count < limit ? count : (uint8_t)limit;
}

#endif
