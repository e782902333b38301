/* A transaction's way: note the lead peer's height, gather endorsements, submit, and read blocks
 * from that height on until it shows. So no two connections need be open at once. */
#include "base/bytes.h"
#include "client/fabric/exchange.h"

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
        go(client, SUBMIT, SIGMOTE_FABRIC_BROADCAST);
        client->orderer++; /* Unless this one serves, the next call tries another. */
    }
    return SIGMOTE_OK;
}

static sigmote_status catch_up(sigmote_fabric_client *client, unsigned lead) {
    TRY(sigmote_fabric_exchange(client, peer_at(client, lead + client->endorser)));
    return attempt(client);
}

static sigmote_status submit(sigmote_fabric_client *client, unsigned lead) {
    const sigmote_fabric_config *config = client->config;
    if (uses_gateway(client)) {
        TRY(sigmote_fabric_exchange(client, peer_at(client, lead)));
        go(client, AWAIT, SIGMOTE_FABRIC_COMMIT_STATUS);
        return SIGMOTE_OK;
    }
    unsigned orderer = (client->orderer - 1) % config->orderer_count;
    TRY(sigmote_fabric_exchange(client, &config->orderers[orderer]));
    client->orderer = orderer;
    seek(client, AWAIT, client->height + 1, SIGMOTE_FABRIC_FOR_EVER);
    return SIGMOTE_OK;
}

static sigmote_status await_commit(sigmote_fabric_client *client, unsigned lead) {
    TRY(sigmote_fabric_exchange(client, peer_at(client, lead)));
    if (!client->reply.found) {
        return SIGMOTE_ERR_TRUNCATED;
    }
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
    for (unsigned i = 0; i < client->config->peer_count; i++) {
        sigmote_grpc_close(&client->config->peers[i]);
    }
    for (unsigned i = 0; i < client->config->orderer_count; i++) {
        sigmote_grpc_close(&client->config->orderers[i]);
    }
    client->step = IDLE;
    client->calling = false;
}

sigmote_status sigmote_fabric_client_init(sigmote_fabric_client *client,
                                          const sigmote_fabric_config *config) {
    *client = (sigmote_fabric_client){
        .config = config, .proposal = {.identity = &config->identity, .channel = config->channel}};
    if (config->peer_count == 0 || config->endorsers > config->peer_count ||
        config->buffer_size < SIGMOTE_GRPC_MIN_BUFFER) {
        return SIGMOTE_ERR_ARGUMENT;
    }
    return config->identity.key->curve == SIGMOTE_P256 ? SIGMOTE_OK : SIGMOTE_ERR_KEY;
}
