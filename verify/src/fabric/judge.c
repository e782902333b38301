/* From signatures to verdicts. */
#include "fabric/policy.h"
#include "fabric/run.h"
#include <stdlib.h>

/* A memory that has outgrown this is emptied before the next stretch of blocks. */
enum { MEMORY_BYTES = 48 << 20 };

struct sigmote_block_judge {
    const sigmote_block_rules *rules;
    memory signers, policies;
};

sigmote_block_judge *sigmote_block_judge_new(const sigmote_block_rules *rules) {
    sigmote_block_judge *judge = calloc(1, sizeof *judge);
    if (judge != NULL) {
        judge->rules = rules;
    }
    return judge;
}

void sigmote_block_judge_forget(sigmote_block_judge *judge, bool signers_too) {
    sigmote_memory_clear(&judge->policies);
    if (signers_too) {
        sigmote_memory_clear(&judge->signers);
    }
}

void sigmote_block_judge_free(sigmote_block_judge *judge) {
    if (judge != NULL) {
        sigmote_block_judge_forget(judge, true);
        free(judge);
    }
}

static bool identify(sigmote_block_judge *judge, sigmote_block_signature *signature) {
    const sigmote_block_rules *rules = judge->rules;
    if (signature->by_consenter) {
        rules->consenter(rules->context, &signature->identity, signature->consenter);
    }
    bool is_new;
    entry *found = sigmote_memory_find(&judge->signers, &is_new, signature->identity, (span){0});
    if (found == NULL) {
        return false;
    }
    if (is_new) {
        rules->signer(rules->context, &found->signer, &signature->identity);
    }
    signature->signer = found;
    if (found->signer.kind == SIGMOTE_SIGNER_P256) {
        memcpy(signature->item.public_key, found->signer.public_key, 65);
    } else {
        signature->state = found->signer.kind == SIGMOTE_SIGNER_UNCHECKED
                               ? SIGMOTE_SIGNATURE_UNCHECKED
                               : SIGMOTE_SIGNATURE_NO_KEY;
    }
    return true;
}

sigmote_status sigmote_block_identify(sigmote_block_judge *judge, sigmote_block_run *run,
                                      size_t first, size_t end) {
    if (judge->signers.bytes + judge->policies.bytes > MEMORY_BYTES) {
        sigmote_block_judge_forget(judge, true);
    }
    for (size_t b = first; b < end; b++) {
        for (size_t i = run->blocks[b].first_signature; i < run->blocks[b].end_signature; i++) {
            if (!identify(judge, &run->signatures[i])) {
                return SIGMOTE_ERR_SPACE;
            }
        }
    }
    return SIGMOTE_OK;
}

sigmote_status sigmote_block_verify(sigmote_verifier *verifier, sigmote_block_run *run,
                                    size_t first, size_t end) {
    if (first == end) {
        return SIGMOTE_OK;
    }
    size_t from = run->blocks[first].first_signature, to = run->blocks[end - 1].end_signature;
    sigmote_verify_item *items = sigmote_run_scratch(run, (to - from) * (sizeof *items + 1));
    if (items == NULL) {
        return SIGMOTE_ERR_SPACE;
    }
    uint8_t *verdicts = (uint8_t *)(items + (to - from));
    size_t count = 0;
    for (size_t i = from; i < to; i++) {
        if (run->signatures[i].state == SIGMOTE_SIGNATURE_PENDING) {
            items[count++] = run->signatures[i].item;
        }
    }
    sigmote_verify_batch(verifier, verdicts, items, count);
    for (size_t i = from; i < to; i++) {
        if (run->signatures[i].state == SIGMOTE_SIGNATURE_PENDING) {
            run->signatures[i].state =
                *verdicts++ ? SIGMOTE_SIGNATURE_GOOD : SIGMOTE_SIGNATURE_WRONG;
        }
    }
    return SIGMOTE_OK;
}

static sigmote_block_policy policy_of(sigmote_block_judge *judge,
                                      const sigmote_block_scope *scope) {
    bool is_new;
    entry *found =
        sigmote_memory_find(&judge->policies, &is_new, scope->chaincode, scope->collection);
    if (found != NULL && !is_new) {
        return found->policy;
    }
    sigmote_block_policy policy = {.code = SIGMOTE_TX_INVALID_CHAINCODE};
    judge->rules->policy(judge->rules->context, &policy, scope);
    if (found != NULL) {
        found->policy = policy;
    }
    return policy;
}

/* The worst verdict of its scopes, and the first scope that has it. */
static sigmote_block_verdict endorsed(sigmote_block_judge *judge,
                                      const sigmote_block_scope **culprit,
                                      const sigmote_block_scope *scopes, size_t count,
                                      const signer_set *set) {
    sigmote_block_verdict worst = SIGMOTE_BLOCK_MET;
    for (size_t i = 0; i < count && worst != SIGMOTE_BLOCK_UNMET; i++) {
        sigmote_block_policy policy = policy_of(judge, &scopes[i]);
        sigmote_block_verdict verdict = sigmote_policy_verdict(judge->rules, &policy, set);
        if (verdict < worst) {
            worst = verdict;
            *culprit = &scopes[i];
        }
    }
    return worst;
}

static signer_set endorsers_of(const sigmote_block_run *run, const sigmote_block_transaction *tx) {
    return sigmote_signer_set(run->signatures + tx->first_signature + 1, tx->signature_count - 1);
}

sigmote_block_verdict sigmote_block_would_do(sigmote_block_judge *judge,
                                             const sigmote_block_run *run, size_t transaction,
                                             uint64_t good) {
    const sigmote_block_transaction *tx = &run->transactions[transaction];
    if (tx->code != SIGMOTE_TX_VALID || !tx->is_call) {
        return SIGMOTE_BLOCK_UNSURE;
    }
    const sigmote_block_scope *culprit;
    signer_set set = endorsers_of(run, tx);
    set.good = good;
    return endorsed(judge, &culprit, run->scopes + tx->first_scope, tx->scope_count, &set);
}

static bool may_hold(const sigmote_block_signature *signature) {
    return signature->signer->signer.is_member && (signature->state == SIGMOTE_SIGNATURE_GOOD ||
                                                   signature->state == SIGMOTE_SIGNATURE_UNCHECKED);
}

static void check_endorsements(sigmote_block_judge *judge, const sigmote_block_run *run,
                               sigmote_block_transaction *tx) {
    signer_set set = endorsers_of(run, tx);
    sigmote_block_verdict verdict =
        endorsed(judge, &tx->culprit, run->scopes + tx->first_scope, tx->scope_count, &set);
    if (verdict == SIGMOTE_BLOCK_UNSURE) {
        settle(tx, SIGMOTE_TX_UNCHECKED, "its endorsement policy is not checked");
    } else if (verdict == SIGMOTE_BLOCK_UNMET) {
        if (policy_of(judge, tx->culprit).code == SIGMOTE_TX_VALID) {
            settle(tx, SIGMOTE_TX_ENDORSEMENT_POLICY_FAILURE, "its endorsement policy is not met");
        } else {
            settle(tx, SIGMOTE_TX_INVALID_CHAINCODE, "the channel defines no such chaincode");
        }
    }
}

static void note_key_policies(sigmote_block_judge *judge, const sigmote_block_run *run,
                              const sigmote_block_transaction *tx) {
    for (size_t i = 0; i < tx->scope_count; i++) {
        const sigmote_block_scope *scope = &run->scopes[tx->first_scope + i];
        if (scope->sets_key_policy && policy_of(judge, scope).code != SIGMOTE_TX_UNCHECKED) {
            judge->rules->key_policy_set(judge->rules->context, scope);
            sigmote_memory_clear(&judge->policies);
        }
    }
}

static void decide(sigmote_block_judge *judge, const sigmote_block_run *run,
                   sigmote_block_transaction *tx) {
    if (tx->signature_count == 0) {
        return;
    }
    const sigmote_block_signature *creator = &run->signatures[tx->first_signature];
    if (!may_hold(creator)) {
        settle(tx, SIGMOTE_TX_BAD_CREATOR_SIGNATURE, "its creator is not proven");
        tx->blames_creator = true;
        return;
    }
    if (tx->code == SIGMOTE_TX_VALID && !span_equals(tx->channel, judge->rules->channel)) {
        settle(tx, SIGMOTE_TX_TARGET_CHAIN_NOT_FOUND, "it is for another channel");
    }
    if (tx->code == SIGMOTE_TX_VALID && tx->is_call) {
        check_endorsements(judge, run, tx);
    }
    if (tx->code == SIGMOTE_TX_VALID && creator->state == SIGMOTE_SIGNATURE_UNCHECKED) {
        settle(tx, SIGMOTE_TX_UNCHECKED, "its creator is not checked");
        tx->blames_creator = true;
    }
    if (tx->code == SIGMOTE_TX_VALID || tx->code == SIGMOTE_TX_UNCHECKED) {
        note_key_policies(judge, run, tx);
    }
}

/* `seen` is an open hash table of the block's valid transactions so far. */
static void check_repeat(sigmote_block_transaction *tx, const sigmote_block_transaction **seen,
                         size_t slots) {
    size_t at;
    memcpy(&at, tx->id_digest, sizeof at);
    for (at %= slots; seen[at] != NULL; at = (at + 1) % slots) {
        if (span_equals(seen[at]->id, tx->id)) {
            settle(tx, SIGMOTE_TX_DUPLICATE_TXID, "an earlier transaction of its block has its id");
            return;
        }
    }
    seen[at] = tx;
}

/* Nothing signs the peer's flags, so they can only take a transaction out of the valid ones. */
static void weigh_flag(sigmote_block_transaction *tx) {
    switch (tx->peer_flag) {
    case SIGMOTE_TX_VALID:
    case SIGMOTE_TX_NOT_VALIDATED:
        break;
    case SIGMOTE_TX_DUPLICATE_TXID:
    case SIGMOTE_TX_MVCC_READ_CONFLICT:
    case SIGMOTE_TX_PHANTOM_READ_CONFLICT:
    case SIGMOTE_TX_INVALID_WRITESET:
        settle(tx, SIGMOTE_TX_UNCHECKED, "the peer set it aside for a reason that needs its state");
        break;
    default:
        settle(tx, SIGMOTE_TX_FLAG_MISMATCH,
               "it passes the check that the peer's flag says failed");
    }
}

static void check_orderers(sigmote_block_judge *judge, const sigmote_block_run *run,
                           sigmote_block *block) {
    size_t count = block->signature_count;
    signer_set set =
        sigmote_signer_set(count > 0 ? run->signatures + block->first_signature : NULL, count);
    block->ordered = sigmote_policy_verdict(judge->rules, &judge->rules->ordering, &set);
    block->signatures_hold = true;
    for (size_t i = 0; i < count; i++) {
        block->signatures_hold &= may_hold(&set.signatures[i]);
    }
    for (size_t i = block->first_signature; i < block->end_signature; i++) {
        block->checked_signatures += run->signatures[i].state != SIGMOTE_SIGNATURE_UNCHECKED &&
                                     run->signatures[i].state != SIGMOTE_SIGNATURE_PENDING;
    }
}

sigmote_status sigmote_block_decide(sigmote_block_judge *judge, sigmote_block_run *run,
                                    size_t first, size_t end) {
    for (size_t b = first; b < end; b++) {
        sigmote_block *block = &run->blocks[b];
        size_t slots = 2 * block->transaction_count;
        void *seen = sigmote_run_scratch(run, slots * sizeof(void *));
        if (seen == NULL) {
            return SIGMOTE_ERR_SPACE;
        }
        memset(seen, 0, slots * sizeof(void *));
        check_orderers(judge, run, block);
        for (size_t i = 0; i < block->transaction_count; i++) {
            sigmote_block_transaction *tx = &run->transactions[block->first_transaction + i];
            decide(judge, run, tx);
            if (tx->code == SIGMOTE_TX_VALID && tx->is_call) {
                check_repeat(tx, (const sigmote_block_transaction **)seen, slots);
            }
            if (tx->code == SIGMOTE_TX_VALID) {
                weigh_flag(tx);
            }
            block->valid_count += tx->code == SIGMOTE_TX_VALID;
        }
    }
    return SIGMOTE_OK;
}
