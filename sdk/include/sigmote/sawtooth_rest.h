/* Sawtooth's REST API: submit a batch, ask for its status, read state. Start one request, then
 * poll. Replies are read as they arrive, and never held whole. */
#ifndef SIGMOTE_SAWTOOTH_REST_H
#define SIGMOTE_SAWTOOTH_REST_H

#include <sigmote/http.h>
#include <sigmote/json.h>
#include <sigmote/sawtooth.h>

#ifdef __cplusplus
extern "C" {
#endif

#define SIGMOTE_SAWTOOTH_REPLY_LIMIT 16777216

typedef enum sigmote_sawtooth_verdict {
    SIGMOTE_SAWTOOTH_NO_VERDICT,
    SIGMOTE_SAWTOOTH_UNKNOWN, /* Never seen, not queued yet, or forgotten. */
    SIGMOTE_SAWTOOTH_PENDING,
    SIGMOTE_SAWTOOTH_INVALID, /* For good: the same bytes sent again are dropped unseen. */
    SIGMOTE_SAWTOOTH_COMMITTED
} sigmote_sawtooth_verdict;

/* Each `start` sets it up. It must stay where it is until the request has ended. */
typedef struct sigmote_sawtooth_rest {
    sigmote_sawtooth_verdict verdict;     /* After a status request. */
    sigmote_sink state;                   /* After a state request, `size` counts the bytes. */
    uint16_t error;                       /* The API's own code for a refusal, or 0. */
    char message[SIGMOTE_JSON_PIECE + 4]; /* The start of a refusal's words, or a processor's. */
    /* Private */
    sigmote_http *http;
    const sigmote_sawtooth_batch *batch;
    sigmote_json_reader reader;
    uint16_t bits;
    uint8_t bit_count, kind, section, field;
    bool answered, padded;
    char path[160];
} sigmote_sawtooth_rest;

/* SIGMOTE_OK from `poll` means queued, not committed. `batch` is signed, and kept by reference. */
sigmote_status sigmote_sawtooth_submit_start(sigmote_sawtooth_rest *rest, sigmote_http *http,
                                             const sigmote_sawtooth_batch *batch);

/* The node holds back a pending batch's answer for up to `wait_s` seconds. */
sigmote_status sigmote_sawtooth_status_start(sigmote_sawtooth_rest *rest, sigmote_http *http,
                                             const char *batch_id, uint16_t wait_s);

/* `poll` gives SIGMOTE_ERR_NOT_FOUND for an empty address, and SIGMOTE_ERR_SPACE past `capacity`.
 */
sigmote_status sigmote_sawtooth_state_start(sigmote_sawtooth_rest *rest, uint8_t *out,
                                            size_t capacity, sigmote_http *http,
                                            const char *address);

/* SIGMOTE_PENDING until the reply has come. A full queue is SIGMOTE_ERR_POOL_FULL. A batch that is
 * not admitted is SIGMOTE_ERR_NOT_PERMITTED: the API does not say whether the validator's policy or
 * a signature was the cause. */
sigmote_status sigmote_sawtooth_poll(sigmote_sawtooth_rest *rest);

#ifdef __cplusplus
}
#endif
#endif
