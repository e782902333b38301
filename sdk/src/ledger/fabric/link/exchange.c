#include "ledger/fabric/link/exchange.h"
#include "base/bytes.h"

/* A peer with many blocks to deliver must not keep the caller from its other work. */
enum { MAX_PIECES = 4096 };

static sigmote_status start(sigmote_fabric_client *client) {
    if (client->request.signature_size == 0) {
        TRY(sigmote_fabric_sign(&client->request));
    }
    sigmote_fabric_reply_start(&client->reply, &client->kept, &client->request);
    client->details = sigmote_fabric_details_sink(&client->reply);
    client->answer = SIGMOTE_PENDING;
    sigmote_grpc_request request = {.method = sigmote_fabric_method(client->request.call),
                                    .message = sigmote_fabric_source(&client->request),
                                    .details = &client->details,
                                    .buffer = client->config->buffer,
                                    .buffer_size = client->config->buffer_size};
    return sigmote_grpc_start(&client->call, client->connection, &request);
}

static void take(sigmote_fabric_client *client, const sigmote_grpc_piece *piece) {
    sigmote_status status = sigmote_fabric_reply_read(&client->reply, piece->data, piece->size);
    if (status != SIGMOTE_OK || piece->last) {
        client->answer = status != SIGMOTE_OK ? status : sigmote_fabric_reply_end(&client->reply);
    }
    /* Every other call ends by itself, and its trailers are about to come. */
    if (status != SIGMOTE_OK || (client->answer != SIGMOTE_PENDING && client->reply.found &&
                                 client->request.call == SIGMOTE_FABRIC_DELIVER_FILTERED)) {
        sigmote_grpc_cancel(&client->call);
    }
}

static sigmote_status verdict(sigmote_fabric_client *client, sigmote_status ending) {
    char *message = client->reply.message;
    const char *summary = client->call.outcome.message;
    if (client->answer != SIGMOTE_PENDING) {
        return client->answer;
    }
    if (ending == SIGMOTE_END) {
        return SIGMOTE_ERR_TRUNCATED;
    }
    if (message[0] == '\0') {
        _Static_assert(SIGMOTE_FABRIC_MESSAGE_SIZE == SIGMOTE_GRPC_MESSAGE_SIZE,
                       "one fits the other");
        memcpy(message, summary, SIGMOTE_FABRIC_MESSAGE_SIZE);
    }
    sigmote_status status =
        sigmote_fabric_classify(message, sigmote_fabric_classify(summary, ending));
    if (status != SIGMOTE_ERR_REFUSED || !sigmote_fabric_says(summary, "no combination of peers")) {
        return status;
    }
    /* A Gateway says the same of a peer that has stopped as of one that it never heard of. It
     * learns of other organisations' peers only through their anchor peers. */
    static const char advice[] =
        "no combination of peers meets the endorsement policy; check that each organisation's "
        "peers are up and run the chaincode, and that the channel names an anchor peer of each";
    _Static_assert(sizeof advice <= SIGMOTE_FABRIC_MESSAGE_SIZE, "it replaces the node's words");
    memcpy(message, advice, sizeof advice);
    return client->had_endorsers ? SIGMOTE_ERR_BUSY : status;
}

static sigmote_status run(sigmote_fabric_client *client) {
    for (int i = 0; i < MAX_PIECES; i++) {
        sigmote_grpc_piece piece;
        sigmote_status status = sigmote_grpc_read(&client->call, &piece);
        if (status != SIGMOTE_OK) {
            return status == SIGMOTE_PENDING ? status : verdict(client, status);
        }
        if (client->answer == SIGMOTE_PENDING) {
            take(client, &piece);
        }
    }
    return SIGMOTE_PENDING;
}

sigmote_status sigmote_fabric_exchange(sigmote_fabric_client *client,
                                       sigmote_grpc_connection *connection) {
    if (!client->calling) {
        if (client->config->one_connection && client->connection != NULL &&
            client->connection != connection) {
            sigmote_grpc_close(client->connection);
        }
        client->connection = connection;
        TRY(start(client));
    }
    sigmote_status status = run(client);
    client->calling = status == SIGMOTE_PENDING;
    return status;
}
