/* Every digest of a run, through the multi-buffer SHA-256. Most messages are made of parts, which
 * are first joined in scratch memory. */
#include "fabric/run.h"
#include <sigmote/hex.h>
#include <sigmote/sha2.h>

enum { QUEUE_MESSAGES = 4096, QUEUE_BYTES = 6 << 20, DIGEST = 32, FEW_BLOCKS = 7 };

typedef struct queue {
    sigmote_cpu cpu;
    size_t count, used;
    sigmote_hash_message messages[QUEUE_MESSAGES];
    uint8_t *targets[QUEUE_MESSAGES];
    uint8_t digests[QUEUE_MESSAGES][DIGEST];
    uint8_t joined[QUEUE_BYTES];
} queue;

static void flush(queue *q) {
    sigmote_sha256_many(q->cpu, q->digests[0], q->messages, q->count);
    for (size_t i = 0; i < q->count; i++) {
        memcpy(q->targets[i], q->digests[i], DIGEST);
    }
    q->count = q->used = 0;
}

static void push_whole(queue *q, uint8_t *target, span message) {
    q->messages[q->count] = message;
    q->targets[q->count++] = target;
    if (q->count == QUEUE_MESSAGES) {
        flush(q);
    }
}

/* The parts of a message: these spans, or else these transactions' envelopes. */
typedef struct parts {
    union {
        const span *spans;
        const sigmote_block_transaction *transactions;
    };
    size_t count;
    bool are_envelopes;
} parts;

static span part_at(parts all, size_t index) {
    return all.are_envelopes ? all.transactions[index].envelope : all.spans[index];
}

static void hash_alone(sigmote_cpu cpu, uint8_t *target, parts all) {
    sigmote_sha256_context context;
    sigmote_sha256_init(&context);
    context.cpu = cpu;
    for (size_t i = 0; i < all.count; i++) {
        span part = part_at(all, i);
        if (part.size > 0) {
            sigmote_sha256_update(&context, part.data, part.size);
        }
    }
    sigmote_sha256_final(&context, target);
}

void sigmote_digest_of(uint8_t out[32], const span *spans, size_t count) {
    hash_alone(sigmote_cpu_detect(), out, (parts){{spans}, count, false});
}

static void push(queue *q, uint8_t *target, parts all) {
    size_t size = 0;
    for (size_t i = 0; i < all.count; i++) {
        size += part_at(all, i).size;
    }
    if (size > QUEUE_BYTES) {
        hash_alone(q->cpu, target, all);
        return;
    }
    if (size > QUEUE_BYTES - q->used) {
        flush(q);
    }
    span message = {q->joined + q->used, size};
    for (size_t i = 0; i < all.count; i++) {
        span part = part_at(all, i);
        if (part.size > 0) {
            memcpy(q->joined + q->used, part.data, part.size);
            q->used += part.size;
        }
    }
    push_whole(q, target, message);
}

static void push_data(queue *q, sigmote_block_run *run, sigmote_block *block) {
    if (block->transaction_count > 0) {
        const sigmote_block_transaction *first = &run->transactions[block->first_transaction];
        push(q, block->data_digest,
             (parts){{.transactions = first}, block->transaction_count, true});
    }
}

static void push_header(queue *q, sigmote_block_run *run, sigmote_block *block) {
    span header = {block->header, block->header_size};
    push_whole(q, block->hash, header);
    for (size_t i = 0; i < block->signature_count; i++) {
        sigmote_block_signature *signature = &run->signatures[block->first_signature + i];
        span spans[] = {signature->message[0], signature->message[1], header};
        push(q, signature->item.digest, (parts){{spans}, 3, false});
    }
}

static void push_transaction(queue *q, sigmote_block_transaction *tx,
                             sigmote_block_signature *signatures) {
    push_whole(q, signatures[0].item.digest, signatures[0].message[0]);
    for (size_t i = 1; i < tx->signature_count; i++) {
        push(q, signatures[i].item.digest, (parts){{signatures[i].message}, 2, false});
    }
    if (tx->is_call) {
        span spans[] = {tx->nonce, signatures[0].identity};
        push(q, tx->id_digest, (parts){{spans}, 2, false});
        push(q, tx->proposal_digest, (parts){{tx->proposal}, 3, false});
    }
}

/* The peer makes these two checks before it looks into the endorsers' response. */
static void compare(sigmote_block_transaction *tx) {
    char id[2 * DIGEST];
    sigmote_hex_encode(id, tx->id_digest, DIGEST);
    if (!span_equals(tx->id, (span){(const uint8_t *)id, sizeof id})) {
        settle(tx, SIGMOTE_TX_BAD_PROPOSAL_TXID, "its id is not the hash of its nonce and creator");
    } else if (tx->proposal[0].size > 0 &&
               !span_equals(tx->proposal_hash, (span){tx->proposal_digest, DIGEST})) {
        settle(tx, SIGMOTE_TX_INVALID_ENDORSER_TRANSACTION,
               "the endorsers answered another proposal");
    }
}

sigmote_status sigmote_block_run_hash(sigmote_block_run *run, sigmote_cpu cpu) {
    queue *q = sigmote_run_scratch(run, sizeof *q);
    if (q == NULL) {
        return SIGMOTE_ERR_SPACE;
    }
    q->cpu = cpu;
    q->count = q->used = 0;
    /* The long messages go first, so that the short ones fill the lanes beside them. A few long
     * ones would outlast all the others in half-empty vectors, so the SHA extensions take those. */
    for (size_t i = 0; i < run->block_count; i++) {
        push_data(q, run, &run->blocks[i]);
    }
    if (cpu & SIGMOTE_CPU_SHA && run->block_count <= FEW_BLOCKS) {
        flush(q);
    }
    for (size_t i = 0; i < run->block_count; i++) {
        push_header(q, run, &run->blocks[i]);
    }
    for (size_t i = 0; i < run->transaction_count; i++) {
        sigmote_block_transaction *tx = &run->transactions[i];
        if (tx->signature_count > 0) {
            push_transaction(q, tx, run->signatures + tx->first_signature);
        }
    }
    flush(q);
    for (size_t i = 0; i < run->block_count; i++) {
        sigmote_block *block = &run->blocks[i];
        if (block->transaction_count > 0 &&
            !span_equals(block->data_hash, (span){block->data_digest, DIGEST})) {
            block->fault = "its transactions do not match the data hash in its header";
        }
    }
    for (size_t i = 0; i < run->transaction_count; i++) {
        if (run->transactions[i].is_call) {
            compare(&run->transactions[i]);
        }
    }
    return SIGMOTE_OK;
}
