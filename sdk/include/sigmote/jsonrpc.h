/* JSON-RPC 2.0 over HTTP: one call or a batch in a round trip, with the reply read as a stream. */
#ifndef SIGMOTE_JSONRPC_H
#define SIGMOTE_JSONRPC_H

#include <sigmote/http.h>
#include <sigmote/json.h>

#ifdef __cplusplus
extern "C" {
#endif

#define SIGMOTE_JSONRPC_BATCH_MAX 32
/* The index of an answer that names no call, such as one error for a whole batch. */
#define SIGMOTE_JSONRPC_NO_CALL 255

typedef enum sigmote_jsonrpc_part {
    SIGMOTE_JSONRPC_RESULT,
    SIGMOTE_JSONRPC_ERROR_CODE,
    SIGMOTE_JSONRPC_ERROR_MESSAGE,
    SIGMOTE_JSONRPC_ERROR_DATA
} sigmote_jsonrpc_part;

typedef struct sigmote_jsonrpc_handler {
    const char *(*method)(void *context, unsigned index);
    /* Writes what stands between the brackets of "params":[], the same each time. */
    void (*write_params)(void *context, sigmote_window *out, unsigned index);
    /* Each token of an answer, with `depth` counted from its part. An id may come last, so only
     * `answered` tells whose tokens they were. */
    void (*token)(void *context, sigmote_jsonrpc_part part, const sigmote_json_token *token);
    /* Answers come in any order, each call's once. Returns whether this one's error message is
     * worth keeping over those that follow. */
    bool (*answered)(void *context, unsigned index, bool failed);
} sigmote_jsonrpc_handler;

typedef struct sigmote_jsonrpc {
    /* The start of an error's message, or of a page that came in place of JSON; printable ASCII. */
    char message[SIGMOTE_JSON_PIECE + 1];
    /* Private */
    uint8_t message_size, count, index, answer_depth, field, error_field, body;
    bool message_kept, has_result, has_error, in_tag;
    uint32_t unanswered;
    sigmote_http *http;
    const sigmote_jsonrpc_handler *handler;
    void *context;
    sigmote_json_reader reader;
} sigmote_jsonrpc;

/* Begins `count` calls, 1 to SIGMOTE_JSONRPC_BATCH_MAX. `rpc` needs no other set-up. */
sigmote_status sigmote_jsonrpc_start(sigmote_jsonrpc *rpc, sigmote_http *http,
                                     const sigmote_jsonrpc_handler *handler, void *context,
                                     size_t count);

/* SIGMOTE_PENDING, then SIGMOTE_OK once every call has its answer, good or bad.
 * SIGMOTE_ERR_TRUNCATED if the reply left some out; SIGMOTE_ERR_HTTP if a page came instead. */
sigmote_status sigmote_jsonrpc_poll(sigmote_jsonrpc *rpc);

#ifdef __cplusplus
}
#endif
#endif
