/* A transaction's way: note the lead peer's height, gather endorsements, submit, and read blocks
 * from that height on until it shows. So no two connections need be open at once. */
#include "base/bytes.h"
#include "ledger/fabric/link/exchange.h"

enum { IDLE, ASK, NOTE_HEIGHT, ENDORSE, CATCH_UP, SUBMIT, AWAIT };
enum { VALID = 0, DUPLICATE_ID = 9, POLICY_FAILURE = 10, READ_CONFLICT = 11, PHANTOM_READ = 12 };

static bool uses_gateway(const sigmote_fabric_client *client) {
    return client->config->orderer_count == 0;
}

static sigmote_grpc_connection *peer_at(const sigmote_fabric_client *client, unsigned index) {
    return &client->config->peers[index % client->config->peer_count];
}

static void say(sigmote_fabric_client *client, const char *message) {
    memcpy(client->reply.message, message, strlen(message) + 1);
}

static void go(sigmote_fabric_client *client, uint8_t step, sigmote_fabric_call call) {
    client->step = step;
    client->request = (sigmote_fabric_request){
        .call = call, .proposal = &client->proposal, .endorsed = &client->kept};
}

static void seek(sigmote_fabric_client *client, uint8_t step, uint64_t first, uint64_t last) {
    go(client, step, SIGMOTE_FABRIC_DELIVER_FILTERED);
    client->request.first_block = first;
    client->request.last_block = last;
}

/* A new proposal, with its own time and id. */
static sigmote_status draft(sigmote_fabric_client *client) {
    const sigmote_fabric_config *config = client->config;
    sigmote_fabric_proposal *proposal = &client->proposal;
    client->kept = (sigmote_fabric_kept){
        .bytes = sigmote_sink_buffer(config->workspace, config->workspace_size)};
    if (!config->clock->unix_ns(config->clock->context, &proposal->time_ns) ||
        proposal->time_ns < 0) {
        return SIGMOTE_ERR_CLOCK;
    }
    TRY(config->entropy->read(config->entropy->context, proposal->nonce, sizeof proposal->nonce));
    sigmote_fabric_set_id(proposal);
    return SIGMOTE_OK;
}

static sigmote_status begin(sigmote_fabric_client *client, unsigned peer,
                            const sigmote_fabric_invocation *invocation) {
    if (client->config == NULL) {
        return SIGMOTE_ERR_NOT_STARTED;
    }
    client->result = (sigmote_pb_input){0};
    client->reply = (sigmote_fabric_reply){0};
    client->attempts = 0;
    client->proposal.invocation = *invocation;
    return peer < client->config->peer_count ? SIGMOTE_OK : SIGMOTE_ERR_ARGUMENT;
}

static sigmote_status finish(sigmote_fabric_client *client, sigmote_status status) {
    if (status != SIGMOTE_PENDING) {
        client->step = IDLE;
    }
    return status;
}

static sigmote_status attempt(sigmote_fabric_client *client) {
    if (client->attempts == SIGMOTE_FABRIC_ATTEMPTS) {
        return SIGMOTE_ERR_BUSY;
    }
    client->attempts++;
    client->endorser = 0;
    if (uses_gateway(client)) {
        go(client, ENDORSE, SIGMOTE_FABRIC_ENDORSE);
    } else {
        seek(client, NOTE_HEIGHT, SIGMOTE_FABRIC_NEWEST, SIGMOTE_FABRIC_NEWEST);
    }
    return draft(client);
}

/* Only a commit brings the client back to an orderer: under BFT one may accept, and not order. */
static void go_to_next_orderer(sigmote_fabric_client *client) {
    go(client, SUBMIT, SIGMOTE_FABRIC_BROADCAST);
    client->orderer++;
    client->broadcasts++;
}

static bool orderer_is_overdue(const sigmote_fabric_client *client) {
    const sigmote_fabric_config *config = client->config;
    int64_t now;
    return client->broadcasts < config->orderer_count &&
           config->clock->unix_ns(config->clock->context, &now) && now > client->proposal.time_ns &&
           now - client->proposal.time_ns >
               client->broadcasts * (SIGMOTE_FABRIC_ORDERING_MS * INT64_C(1000000));
}

static sigmote_status note_height(sigmote_fabric_client *client, unsigned lead) {
    TRY(sigmote_fabric_exchange(client, peer_at(client, lead)));
    client->height = client->reply.block;
    go(client, ENDORSE, SIGMOTE_FABRIC_PROPOSE);
    return SIGMOTE_OK;
}

static sigmote_status endorse(sigmote_fabric_client *client, unsigned lead) {
    const sigmote_fabric_config *config = client->config;
    sigmote_status status =
        sigmote_fabric_exchange(client, peer_at(client, lead + client->endorser));
    client->had_endorsers |= status == SIGMOTE_OK || status == SIGMOTE_ERR_BUSY;
    /* The lead has endorsed, so this peer most likely lacks a block that the lead has. */
    if (client->endorser > 0 && (status == SIGMOTE_ERR_STALE || status == SIGMOTE_ERR_REFUSED)) {
        if (status == SIGMOTE_ERR_STALE) {
            say(client, "the endorsers' outcomes differ");
        }
        seek(client, CATCH_UP, client->height, client->height);
        return client->attempts < SIGMOTE_FABRIC_ATTEMPTS ? SIGMOTE_OK : SIGMOTE_ERR_BUSY;
    }
    TRY(status);
    if (uses_gateway(client)) {
        go(client, SUBMIT, SIGMOTE_FABRIC_SUBMIT);
    } else if (++client->endorser == (config->endorsers ? config->endorsers : config->peer_count)) {
        client->broadcasts = 0;
        client->accepted = false;
        go_to_next_orderer(client);
    }
    return SIGMOTE_OK;
}

static sigmote_status catch_up(sigmote_fabric_client *client, unsigned lead) {
    TRY(sigmote_fabric_exchange(client, peer_at(client, lead + client->endorser)));
    return attempt(client);
}

static bool is_unavailable(sigmote_status status) {
    return (status >= SIGMOTE_ERR_CONNECT && status < SIGMOTE_ERR_CLOCK) ||
           status == SIGMOTE_ERR_BUSY;
}

static sigmote_status submit(sigmote_fabric_client *client, unsigned lead) {
    const sigmote_fabric_config *config = client->config;
    if (uses_gateway(client)) {
        TRY(sigmote_fabric_exchange(client, peer_at(client, lead)));
        go(client, AWAIT, SIGMOTE_FABRIC_COMMIT_STATUS);
        return SIGMOTE_OK;
    }
    unsigned orderer = (client->orderer - 1) % config->orderer_count;
    sigmote_status status = sigmote_fabric_exchange(client, &config->orderers[orderer]);
    if (!client->accepted && is_unavailable(status) && client->broadcasts < config->orderer_count) {
        go_to_next_orderer(client);
        return SIGMOTE_OK;
    }
    /* Whatever a later orderer answers, the one that accepted may still order the transaction. */
    TRY(!client->accepted || status == SIGMOTE_PENDING ? status : SIGMOTE_OK);
    client->accepted = true;
    seek(client, AWAIT, client->height + 1, SIGMOTE_FABRIC_FOR_EVER);
    return SIGMOTE_OK;
}

static sigmote_status await_commit(sigmote_fabric_client *client, unsigned lead) {
    sigmote_status status = sigmote_fabric_exchange(client, peer_at(client, lead));
    /* The copies share one id, so peers take only the first as valid. */
    if (status == SIGMOTE_PENDING && orderer_is_overdue(client)) {
        sigmote_grpc_close(client->connection);
        client->calling = false;
        go_to_next_orderer(client);
        return SIGMOTE_OK;
    }
    TRY(status);
    if (!client->reply.found) {
        return SIGMOTE_ERR_TRUNCATED;
    }
    client->orderer -= !uses_gateway(client);
    switch (client->reply.validation) {
    case VALID:
        client->step = IDLE;
        return sigmote_fabric_result(&client->result, &client->kept);
    case READ_CONFLICT:
    case PHANTOM_READ:
        say(client, "a read conflict: other transactions keep changing what this one reads");
        return attempt(client);
    case DUPLICATE_ID:
        say(client, "the transaction was ordered twice; its first copy may be valid");
        return SIGMOTE_ERR_STALE;
    case POLICY_FAILURE:
        say(client, "the endorsement policy is not met; list a peer of each organisation it names");
        return SIGMOTE_ERR_REFUSED;
    default:
        say(client, "the peers marked the transaction invalid; their logs say why");
        return SIGMOTE_ERR_REFUSED;
    }
}

static sigmote_status advance(sigmote_fabric_client *client, unsigned lead) {
    switch (client->step) {
    case NOTE_HEIGHT:
        return note_height(client, lead);
    case ENDORSE:
        return endorse(client, lead);
    case CATCH_UP:
        return catch_up(client, lead);
    case SUBMIT:
        return submit(client, lead);
    case AWAIT:
        return await_commit(client, lead);
    default:
        return SIGMOTE_ERR_ARGUMENT;
    }
}

sigmote_status sigmote_fabric_invoke(sigmote_fabric_client *client, unsigned peer,
                                     const sigmote_fabric_invocation *invocation) {
    sigmote_status status = SIGMOTE_OK;
    if (client->step == IDLE) {
        TRY(begin(client, peer, invocation));
        status = attempt(client);
    }
    while (status == SIGMOTE_OK && client->step != IDLE) {
        status = advance(client, peer);
    }
    return finish(client, status);
}

sigmote_status sigmote_fabric_query(sigmote_fabric_client *client, unsigned peer,
                                    const sigmote_fabric_invocation *invocation) {
    if (client->step == IDLE) {
        TRY(begin(client, peer, invocation));
        TRY(draft(client));
        go(client, ASK, uses_gateway(client) ? SIGMOTE_FABRIC_EVALUATE : SIGMOTE_FABRIC_QUERY);
    }
    TRY(finish(client, sigmote_fabric_exchange(client, peer_at(client, peer))));
    client->result = (sigmote_pb_input){client->config->workspace, client->kept.bytes.size};
    return SIGMOTE_OK;
}

sigmote_status sigmote_fabric_newest(sigmote_fabric_client *client, unsigned peer) {
    if (client->step == IDLE) {
        TRY(begin(client, peer, &(sigmote_fabric_invocation){0}));
        TRY(draft(client));
        seek(client, ASK, SIGMOTE_FABRIC_NEWEST, SIGMOTE_FABRIC_NEWEST);
    }
    return finish(client, sigmote_fabric_exchange(client, peer_at(client, peer)));
}

void sigmote_fabric_cancel(sigmote_fabric_client *client) {
    if (client->config == NULL) {
        return;
    }
    for (unsigned i = 0; i < client->config->peer_count; i++) {
        sigmote_grpc_close(&client->config->peers[i]);
    }
    for (unsigned i = 0; i < client->config->orderer_count; i++) {
        sigmote_grpc_close(&client->config->orderers[i]);
    }
    client->step = IDLE;
    client->calling = false;
}

static sigmote_status check_nodes(const sigmote_grpc_connection *nodes, unsigned count) {
    if (nodes == NULL && count > 0) {
        return SIGMOTE_ERR_ARGUMENT;
    }
    for (unsigned i = 0; i < count; i++) {
        TRY(sigmote_grpc_check(&nodes[i]));
    }
    return SIGMOTE_OK;
}

static bool is_whole(const sigmote_fabric_config *config) {
    const sigmote_fabric_identity *identity = &config->identity;
    return identity->key != NULL && identity->msp_id != NULL && identity->certificate != NULL &&
           config->channel != NULL && config->clock != NULL && config->clock->unix_ns != NULL &&
           config->entropy != NULL && config->entropy->read != NULL && config->buffer != NULL &&
           config->workspace != NULL;
}

sigmote_status sigmote_fabric_client_init(sigmote_fabric_client *client,
                                          const sigmote_fabric_config *config) {
    if (client == NULL) {
        return SIGMOTE_ERR_ARGUMENT;
    }
    *client = (sigmote_fabric_client){0};
    if (config == NULL || !is_whole(config) || config->peer_count == 0 ||
        config->endorsers > config->peer_count || config->buffer_size < SIGMOTE_GRPC_MIN_BUFFER) {
        return SIGMOTE_ERR_ARGUMENT;
    }
    TRY(check_nodes(config->peers, config->peer_count));
    TRY(check_nodes(config->orderers, config->orderer_count));
    if (config->identity.key->curve != SIGMOTE_P256) {
        return SIGMOTE_ERR_KEY;
    }
    client->config = config;
    client->proposal.identity = &config->identity;
    client->proposal.channel = config->channel;
    return SIGMOTE_OK;
}
