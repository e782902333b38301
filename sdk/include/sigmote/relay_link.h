/* The client's link to `sigmote relay`, for a device with no funds or a thin link. See
 * docs/operate/relay.md. */
#ifndef SIGMOTE_RELAY_LINK_H
#define SIGMOTE_RELAY_LINK_H

#include <sigmote/http.h>
#include <sigmote/key.h>
#include <sigmote/link.h>

#ifdef __cplusplus
extern "C" {
#endif

#define SIGMOTE_RELAY_VERSION 1
#define SIGMOTE_RELAY_REPLY_MAX 160

enum {
    SIGMOTE_RELAY_SUBMIT = 1,
    SIGMOTE_RELAY_OBSERVE = 2,
    SIGMOTE_RELAY_OBSERVE_FINAL = 3,
    SIGMOTE_RELAY_SEALED = 4,
    SIGMOTE_RELAY_HAS_ROWS = 5
};

typedef struct sigmote_relay_link_config {
    sigmote_key *key;
    uint64_t chain_id; /* With `contract`, the only place where its signatures count. */
    uint8_t contract[20];
    const sigmote_endpoint *endpoints; /* Of relays */
    unsigned endpoint_count;
    uint8_t *buffer; /* For HTTP; 256 bytes is plenty. */
    size_t buffer_size;
} sigmote_relay_link_config;

typedef struct sigmote_relay_link {
    sigmote_link link;
    sigmote_http http; /* Its `counters` may be read. */
    /* Private */
    sigmote_relay_link_config config;
    sigmote_source request;
    uint8_t domain[32];
    uint8_t question[42];
    uint8_t reply[SIGMOTE_RELAY_REPLY_MAX + 1];
    uint8_t reply_size;
    bool running;
} sigmote_relay_link;

/* `config` is copied; what it points to is not. Give the client `&link->link`.
 * SIGMOTE_ERR_ARGUMENT if a member is missing, SIGMOTE_ERR_ENDPOINT if an endpoint was never set
 * up, SIGMOTE_ERR_KEY for another curve than secp256k1. */
sigmote_status sigmote_relay_link_init(sigmote_relay_link *link,
                                       const sigmote_relay_link_config *config);

#ifdef __cplusplus
}
#endif
#endif
