/* One signed request to one node, and its answer. */
#ifndef SIGMOTE_LEDGER_FABRIC_LINK_EXCHANGE_H
#define SIGMOTE_LEDGER_FABRIC_LINK_EXCHANGE_H

#include <sigmote/fabric_client.h>

/* Signs `client->request` unless it has a signature, sends it, and reads `client->reply`. Repeat
 * it while it answers SIGMOTE_PENDING. */
sigmote_status sigmote_fabric_exchange(sigmote_fabric_client *client,
                                       sigmote_grpc_connection *connection);

#endif
