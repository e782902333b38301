#include "base/bytes.h"
#include <sigmote/fabric_link.h>
#include <sigmote/hex.h>
#include <sigmote/sha2.h>

/* What `standing` returns: the device's id, the key's state, and the head. */
enum { STATE_AT = 16, NEXT_AT = 17, HASH_AT = 25, STANDING_SIZE = 49 };
enum { FIRST_LOOK, HEIGHT, SECOND_LOOK };

static const struct {
    const char *name;
    sigmote_status status;
} chaincode_errors[] = {{"NotRegistered()", SIGMOTE_ERR_NOT_REGISTERED},
                        {"Revoked()", SIGMOTE_ERR_REVOKED},
                        {"BadBatch()", SIGMOTE_ERR_REVERTED},
                        {"OutOfOrder(", SIGMOTE_ERR_STALE},
                        {"NoRegistry()", SIGMOTE_ERR_NO_CONTRACT}};

static sigmote_status translate(sigmote_fabric_link *fabric, sigmote_status status) {
    const char *message = fabric->client.reply.message;
    fabric->link.message = message[0] != '\0' ? message : NULL;
    fabric->link.signing = status == SIGMOTE_PENDING && !fabric->client.calling;
    for (size_t i = 0; i < sizeof chaincode_errors / sizeof *chaincode_errors; i++) {
        if (status == SIGMOTE_ERR_REFUSED &&
            sigmote_fabric_says(message, chaincode_errors[i].name)) {
            return chaincode_errors[i].status;
        }
    }
    return status;
}

static sigmote_fabric_invocation invocation_of(sigmote_fabric_link *fabric, const char *function,
                                               const sigmote_source *argument) {
    fabric->args[0] = sigmote_source_buffer((const uint8_t *)function, strlen(function));
    fabric->args[1] =
        sigmote_source_buffer((const uint8_t *)fabric->registry, sizeof fabric->registry);
    fabric->args[2] = *argument;
    return (sigmote_fabric_invocation){fabric->chaincode, fabric->args, 3};
}

/* A proposal holds the time, and its endorsements the state that they read, so neither would keep
 * in an outbox. The batch stands for its transaction, and `submit` signs. */
static sigmote_status sign(sigmote_link *link, sigmote_sink *out, const sigmote_terms *terms,
                           const sigmote_source *batch) {
    (void)link;
    (void)terms;
    sigmote_sink_copy(out, batch);
    return out->status;
}

static sigmote_status submit(sigmote_link *link, unsigned node, const sigmote_source *transaction) {
    sigmote_fabric_link *fabric = (sigmote_fabric_link *)link;
    sigmote_fabric_invocation invocation = invocation_of(fabric, "submit", transaction);
    sigmote_status status = sigmote_fabric_invoke(&fabric->client, node, &invocation);
    fabric->committed_in = status == SIGMOTE_OK ? fabric->client.reply.block : 0;
    return translate(fabric, status);
}

/* Of the registry's place, and of the bytes that name a key or a device. */
static void digest_of(uint8_t out[32], const sigmote_fabric_link *fabric, const uint8_t *who,
                      size_t size) {
    sigmote_sha256_context hash;
    sigmote_sha256_init(&hash);
    sigmote_sink sink = sigmote_sha256_sink(&hash);
    sigmote_pb_write_bytes(&sink, 1, who, size);
    sigmote_pb_write_text(&sink, 2, fabric->client.config->channel);
    sigmote_pb_write_text(&sink, 3, fabric->chaincode);
    sigmote_pb_write_bytes(&sink, 4, fabric->registry, sizeof fabric->registry);
    sigmote_sha256_final(&hash, out);
}

static sigmote_status ask_standing(sigmote_fabric_link *fabric, sigmote_view *view, unsigned node) {
    static const sigmote_status standings[] = {SIGMOTE_ERR_NOT_REGISTERED, SIGMOTE_OK,
                                               SIGMOTE_ERR_REVOKED};
    sigmote_source id = sigmote_source_buffer((uint8_t *)fabric->stream, sizeof fabric->stream);
    sigmote_fabric_invocation invocation = invocation_of(fabric, "standing", &id);
    TRY(sigmote_fabric_query(&fabric->client, node, &invocation));

    const uint8_t *result = fabric->client.result.data;
    if (fabric->client.result.size != STANDING_SIZE ||
        result[STATE_AT] >= sizeof standings / sizeof *standings) {
        return SIGMOTE_ERR_NO_CONTRACT;
    }
    view->standing = standings[result[STATE_AT]];
    view->latest.next = load_be64(result + NEXT_AT);
    memcpy(view->latest.hash, result + HASH_AT, sizeof view->latest.hash);
    view->settled = view->latest;
    uint8_t digest[32];
    digest_of(digest, fabric, result, STATE_AT);
    view->owner = view->standing == SIGMOTE_ERR_NOT_REGISTERED ? 0 : load_le32(digest) | 1;
    return SIGMOTE_OK;
}

/* Heights are how the client tells a peer that lags from a ledger that has lost rows. One costs a
 * request, so it is asked for only when the head is not where our own last commit left it. */
static sigmote_status look(sigmote_fabric_link *fabric, sigmote_view *view, unsigned node,
                           const sigmote_head *confirmed) {
    if (fabric->step == FIRST_LOOK) {
        TRY(ask_standing(fabric, view, node));
        view->height = fabric->committed_in;
        if (view->latest.next == confirmed->next ||
            (view->latest.next > confirmed->next && view->height != 0)) {
            return SIGMOTE_OK;
        }
        fabric->step = HEIGHT;
    }
    if (fabric->step == HEIGHT) {
        TRY(sigmote_fabric_newest(&fabric->client, node));
        view->height = fabric->client.reply.block;
        fabric->step = SECOND_LOOK;
    }
    /* A head that is still too old was too old at that height as well. */
    return view->latest.next < confirmed->next ? ask_standing(fabric, view, node) : SIGMOTE_OK;
}

static sigmote_status observe(sigmote_link *link, sigmote_view *view, unsigned node,
                              const uint8_t stream[SIGMOTE_STREAM_ID_SIZE],
                              const sigmote_head *confirmed) {
    sigmote_fabric_link *fabric = (sigmote_fabric_link *)link;
    sigmote_hex_encode(fabric->stream, stream, SIGMOTE_STREAM_ID_SIZE);
    sigmote_status status = look(fabric, view, node, confirmed);
    if (status != SIGMOTE_PENDING) {
        fabric->step = FIRST_LOOK;
    }
    return translate(fabric, status);
}

static void cancel(sigmote_link *link) {
    sigmote_fabric_link *fabric = (sigmote_fabric_link *)link;
    sigmote_fabric_cancel(&fabric->client);
    fabric->step = FIRST_LOOK;
    fabric->committed_in = 0;
}

sigmote_status sigmote_fabric_link_init(sigmote_fabric_link *fabric,
                                        const sigmote_fabric_config *config, const char *chaincode,
                                        const uint8_t registry[20]) {
    static const sigmote_link_ops ops = {
        .sign = sign, .submit = submit, .observe = observe, .cancel = cancel};
    if (fabric == NULL) {
        return SIGMOTE_ERR_ARGUMENT;
    }
    *fabric = (sigmote_fabric_link){.chaincode = chaincode};
    if (chaincode == NULL || registry == NULL) {
        return SIGMOTE_ERR_ARGUMENT;
    }
    TRY(sigmote_fabric_client_init(&fabric->client, config));
    fabric->link = (sigmote_link){.ops = &ops, .nodes = config->peer_count};
    sigmote_hex_encode(fabric->registry, registry, sizeof fabric->registry / 2);
    uint8_t digest[32];
    digest_of(digest, fabric, config->identity.key->public_key, 65);
    memcpy(fabric->link.identity, digest, sizeof fabric->link.identity);
    return SIGMOTE_OK;
}
