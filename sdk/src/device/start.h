/* How a device starts, whatever its ledger and whichever struct holds it. */
#ifndef SIGMOTE_DEVICE_START_H
#define SIGMOTE_DEVICE_START_H

#include <sigmote/device.h>

struct sigmote_ledger {
    /* `link` is the first member of that ledger's own link. The config has a contract, a key, a
     * clock and a `node_count`. */
    sigmote_status (*start_link)(sigmote_link *link, sigmote_device_memory *memory,
                                 const sigmote_device_config *config);
};

/* `config->client` names the outbox and the link, which are zeroed. Fills in its defaults. */
sigmote_status sigmote_device_start_parts(sigmote_client *client, sigmote_device_memory *memory,
                                          sigmote_device_config *config);

#endif
