/* The client's link to the readings chaincode on a Fabric channel. */
#ifndef SIGMOTE_FABRIC_LINK_H
#define SIGMOTE_FABRIC_LINK_H

#include <sigmote/fabric_client.h>
#include <sigmote/link.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef struct sigmote_fabric_link {
    sigmote_link link;
    sigmote_fabric_client client;

    /* Private */
    sigmote_source args[3];
    const char *chaincode;
    uint64_t committed_in; /* The block of the latest batch, if this link saw it land. */
    uint8_t step;
    char registry[40];
    char stream[2 * SIGMOTE_STREAM_ID_SIZE];
} sigmote_fabric_link;

/* `registry` is the id that `sigmote deploy` printed. The link's nodes are the peers. `config` and
 * `chaincode` must outlive it, and it must stay where it is. */
sigmote_status sigmote_fabric_link_init(sigmote_fabric_link *fabric,
                                        const sigmote_fabric_config *config, const char *chaincode,
                                        const uint8_t registry[20]);

#ifdef __cplusplus
}
#endif
#endif
