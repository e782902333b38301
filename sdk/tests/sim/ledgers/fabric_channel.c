#include "fabric_channel.h"

enum { MAX_TRANSACTIONS = 8 * MAX_ROWS, DUPLICATE_ID = 9, READ_CONFLICT = 11 };

static struct {
    channel_transaction transactions[MAX_TRANSACTIONS];
    size_t count, ordered;
    /* Of the device's key record, which the admin rewrites in a `foreign_transaction`. */
    uint64_t versions[KEPT_BLOCKS];
    bool rewrite;
} channel;

void channel_reset(void) {
    channel.count = channel.ordered = 0;
    channel.rewrite = false;
    memset(channel.versions, 0, sizeof channel.versions);
}

const char *channel_endorse(channel_transaction *transaction, unsigned peer) {
    uint64_t height = chain_height_at(peer);
    transaction->outcome.version = channel.versions[height % KEPT_BLOCKS];
    switch (chain_check(height, transaction->key, transaction->batch, transaction->size)) {
    case SIGMOTE_OK:
        return NULL;
    case SIGMOTE_ERR_NOT_REGISTERED:
        return "NotRegistered()";
    case SIGMOTE_ERR_REVOKED:
        return "Revoked()";
    case SIGMOTE_ERR_STALE:
        return "OutOfOrder(1, 00)";
    default:
        return "BadBatch()";
    }
}

unsigned channel_order(const channel_transaction *transaction, unsigned orderer) {
    if (fault_lasts_at(FAULT_pool_full, orderer)) {
        return 503;
    }
    if (transaction->size > world.size_limit) {
        return 413;
    }
    CHECK(channel.count < MAX_TRANSACTIONS);
    channel_transaction *kept = &channel.transactions[channel.count++];
    *kept = *transaction;
    kept->batch = chain_keep(transaction->batch, transaction->size);
    kept->orderer = orderer;
    kept->dropped = !chain_node_keeps(orderer, kept->batch, kept->size);
    kept->invented = kept->dropped && fault_lasts_at(FAULT_node_lies, orderer);
    return 200;
}

static uint32_t validate(const channel_transaction *transaction, uint64_t version) {
    for (const channel_transaction *other = channel.transactions; other < transaction; other++) {
        if (!other->dropped &&
            memcmp(other->outcome.id, transaction->outcome.id, sizeof other->outcome.id) == 0) {
            return DUPLICATE_ID;
        }
    }
    /* Whatever would now make the chaincode refuse has changed something that it read. */
    bool holds =
        transaction->outcome.version == version &&
        chain_commit(transaction->key, transaction->batch, transaction->size) == SIGMOTE_OK;
    return holds ? 0 : READ_CONFLICT;
}

void channel_fill_block(void) {
    uint64_t version = channel.versions[(world.height - 1) % KEPT_BLOCKS] + channel.rewrite;
    channel.versions[world.height % KEPT_BLOCKS] = version;
    channel.rewrite = false;
    for (; channel.ordered < channel.count; channel.ordered++) {
        channel_transaction *transaction = &channel.transactions[channel.ordered];
        transaction->block = world.height;
        transaction->validation = transaction->dropped ? 0 : validate(transaction, version);
    }
}

void channel_suffer(fault kind) {
    channel.rewrite |= kind == FAULT_foreign_transaction;
    for (size_t i = channel.ordered; i < channel.count && kind == FAULT_node_forgets; i++) {
        channel.transactions[i].dropped = true;
    }
}

const channel_transaction *channel_next(size_t *index, unsigned peer) {
    uint64_t height = chain_height_at(peer);
    while (*index < channel.ordered && channel.transactions[*index].block <= height) {
        const channel_transaction *found = &channel.transactions[(*index)++];
        if (!found->dropped || (found->invented && found->orderer == peer)) {
            return found;
        }
    }
    return NULL;
}
