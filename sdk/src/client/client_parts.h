/* The parts of the client, for each other. client.c runs the phases; the rest decide. */
#ifndef SIGMOTE_CLIENT_CLIENT_PARTS_H
#define SIGMOTE_CLIENT_CLIENT_PARTS_H

#include <sigmote/client.h>

/* client_seal.c: which rows go into a batch, and when. */

/* The ticks at which a batch is due; UINT64_MAX while none can be made. */
uint64_t sigmote_client_seal_at(sigmote_client *client, uint64_t now);

/* Adds one flight. SIGMOTE_END if it has to wait for earlier ones after all. */
sigmote_status sigmote_client_seal(sigmote_client *client, uint64_t now);

/* client_view.c: what follows from a node's view. */

/* Why nothing can be concluded from `view`, if so. */
sigmote_status sigmote_client_check_view(const sigmote_client *client, const sigmote_view *view);

/* Whether `head` is that of a batch which is not confirmed yet. */
bool sigmote_client_awaits(const sigmote_client *client, const sigmote_head *head);

/* How far two settled heads agree. */
const sigmote_head *sigmote_client_agreed(const sigmote_client *client, const sigmote_head *a,
                                          const sigmote_head *b);

sigmote_status sigmote_client_confirm(sigmote_client *client, const sigmote_head *settled,
                                      uint64_t now);

/* Notes which flights have landed. False if an abandoned batch has, which leaves nothing to send.
 */
bool sigmote_client_track(sigmote_client *client, uint64_t now);

/* Whether the first flight that has not landed should have. */
bool sigmote_client_overdue(const sigmote_client *client, uint64_t now);

/* Sets the nonces and fees of what has not landed. A failure is a reason to back off. */
sigmote_status sigmote_client_plan(sigmote_client *client, uint64_t now);

/* client_recover.c: what follows from a failure. */

/* Backs off, and moves to the next node. */
void sigmote_client_fail(sigmote_client *client, sigmote_status status, uint64_t now);

/* Takes the action for a refusal of one flight. */
void sigmote_client_react(sigmote_client *client, size_t flight, sigmote_status status);

void sigmote_client_unsign(sigmote_client *client, size_t flight);
void sigmote_client_abandon(sigmote_client *client, size_t first);
void sigmote_client_next_node(sigmote_client *client);

static inline uint8_t at_most(uint8_t count, size_t limit) {
    return count < limit ? count : (uint8_t)limit;
}

#endif
