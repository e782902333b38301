/* The client's link to the readings family on Sawtooth. See docs/operate/ledgers.md. */
#ifndef SIGMOTE_SAWTOOTH_LINK_H
#define SIGMOTE_SAWTOOTH_LINK_H

#include <sigmote/link.h>
#include <sigmote/sawtooth_rest.h>

#ifdef __cplusplus
extern "C" {
#endif

#define SIGMOTE_SAWTOOTH_REGISTRY_SIZE 8

/* Keys, endpoints and the buffer are kept by reference. */
typedef struct sigmote_sawtooth_link_config {
    sigmote_key *key;
    sigmote_key *batcher; /* Signs the batches, where the validators want that; or NULL. */
    uint8_t registry[SIGMOTE_SAWTOOTH_REGISTRY_SIZE];
    const sigmote_endpoint *endpoints; /* REST APIs */
    unsigned endpoint_count;
    uint8_t *buffer; /* For HTTP, as in `sigmote_http_init`. */
    size_t buffer_size;
} sigmote_sawtooth_link_config;

/* Give the client `&link`. It refers to itself, so it must stay where it is. */
typedef struct sigmote_sawtooth_link {
    sigmote_link link;
    sigmote_http http;
    /* Private */
    const sigmote_endpoint *endpoints;
    sigmote_sawtooth_rest rest;
    sigmote_sawtooth_batch batch;
    sigmote_sawtooth_tx tx;
    const sigmote_source *rows;
    size_t rows_at;
    const char *addresses[2];
    char key_address[SIGMOTE_SAWTOOTH_ADDRESS_SIZE];
    char address[SIGMOTE_SAWTOOTH_ADDRESS_SIZE];
    char nonce[9];
    uint8_t registry[SIGMOTE_SAWTOOTH_REGISTRY_SIZE];
    uint8_t record[68];
    uint8_t front[26]; /* Of the payload, up to the rows. */
    uint8_t front_size;
    uint8_t step;
    bool unsent; /* `batch` is newly signed. */
} sigmote_sawtooth_link;

sigmote_status sigmote_sawtooth_link_init(sigmote_sawtooth_link *sawtooth,
                                          const sigmote_sawtooth_link_config *config);

#ifdef __cplusplus
}
#endif
#endif
