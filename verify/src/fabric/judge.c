/* From signatures to verdicts, in the order of a peer's checks. */
#include "fabric/judge.h"
#include <stdlib.h>

/* Certificates differ in their last lines, which hold the CA's signature. */
enum { CERTIFICATE_TAIL = 96 };

sigmote_block_judge *sigmote_block_judge_new(const sigmote_block_rules *rules,
                                             sigmote_verifier *verifier) {
    sigmote_block_judge *judge = calloc(1, sizeof *judge);
    if (judge != NULL) {
        judge->rules = rules, judge->verifier = verifier;
        sigmote_memory_init(&judge->members, sizeof(member), CERTIFICATE_TAIL);
        sigmote_memory_init(&judge->families, sizeof(sigmote_block_family), SIZE_MAX);
        sigmote_memory_init(&judge->scopes, sizeof(known_scope), SIZE_MAX);
        sigmote_memory_init(&judge->key_policies, sizeof(sigmote_block_policy), SIZE_MAX);
    }
    return judge;
}

void sigmote_block_judge_forget(sigmote_block_judge *judge) {
    sigmote_memory_clear(&judge->scopes);
    sigmote_memory_clear(&judge->key_policies);
}

void sigmote_block_judge_free(sigmote_block_judge *judge) {
    if (judge != NULL) {
        sigmote_block_judge_forget(judge);
        sigmote_memory_clear(&judge->members);
        sigmote_memory_clear(&judge->families);
        free(judge);
    }
}

static bool may_hold(const sigmote_block_signature *signature) {
    return signature->member->signer.is_member && (signature->state == SIGMOTE_SIGNATURE_GOOD ||
                                                   signature->state == SIGMOTE_SIGNATURE_UNCHECKED);
}

static void check_call(const hearing *h, sigmote_block_transaction *tx, const id_state *id) {
    if (tx->code == SIGMOTE_TX_BAD_PROPOSAL_TXID ||
        tx->code == SIGMOTE_TX_INVALID_ENDORSER_TRANSACTION) {
        return;
    }
    if (id->first_seen != h->state->now) {
        settle(tx, SIGMOTE_TX_DUPLICATE_TXID, "a transaction of an earlier block has its id");
        return;
    }
    tx->is_in_doubt |= !h->state->store->is_whole && tx->peer_flag == SIGMOTE_TX_DUPLICATE_TXID;
    if (standing(tx) != SIGMOTE_BLOCK_UNMET) {
        sigmote_check_endorsements(h, tx);
    }
}

/* Within a block, only a transaction that has passed the checks so far takes its id. */
static void check_repeat(sigmote_block_transaction *tx, id_state *id) {
    sigmote_block_verdict earlier = id->endorsed;
    if (standing(tx) > earlier) {
        id->endorsed = standing(tx);
    }
    if (earlier == SIGMOTE_BLOCK_MET) {
        refuse(tx, SIGMOTE_TX_DUPLICATE_TXID, "an earlier transaction of its block has its id");
    } else if (earlier == SIGMOTE_BLOCK_UNSURE) {
        doubt(tx, "an unchecked transaction of its block has its id");
    }
}

/* All that is checked against the state as it was before the block. */
static void validate(const hearing *h, sigmote_block_transaction *tx) {
    uint8_t digest[32];
    id_state *id = sigmote_transaction_id(digest, tx) ? sigmote_state_id(h->state, digest) : NULL;
    if (tx->signature_count == 0) {
        return;
    }
    const sigmote_block_signature *creator = &h->run->signatures[tx->first_signature];
    if (!may_hold(creator)) {
        settle(tx, SIGMOTE_TX_BAD_CREATOR_SIGNATURE, "its creator is not proven");
        tx->blames_creator = true;
        return;
    }
    tx->is_in_doubt = creator->state == SIGMOTE_SIGNATURE_UNCHECKED;
    if (tx->code == SIGMOTE_TX_VALID && !span_equals(tx->channel, h->judge->rules->channel)) {
        settle(tx, SIGMOTE_TX_TARGET_CHAIN_NOT_FOUND, "it is for another channel");
        return;
    }
    if (tx->is_call && id != NULL) {
        check_call(h, tx, id);
    }
    if (tx->code == SIGMOTE_TX_VALID && creator->state == SIGMOTE_SIGNATURE_UNCHECKED) {
        settle(tx, SIGMOTE_TX_UNCHECKED, "its creator is not checked");
        tx->blames_creator = true;
    }
    tx->is_endorsed = tx->code == SIGMOTE_TX_VALID;
    if (tx->is_call && id != NULL && standing(tx) != SIGMOTE_BLOCK_UNMET) {
        check_repeat(tx, id);
    }
}

/* Nothing signs the peer's flags, so they change no state, and no other verdict. */
static void weigh_flag(sigmote_block_transaction *tx) {
    switch (tx->peer_flag) {
    case SIGMOTE_TX_VALID:
    case SIGMOTE_TX_NO_FLAG:
        return;
    case SIGMOTE_TX_DUPLICATE_TXID:
    case SIGMOTE_TX_MVCC_READ_CONFLICT:
    case SIGMOTE_TX_PHANTOM_READ_CONFLICT:
    case SIGMOTE_TX_INVALID_WRITESET:
        if (tx->code == SIGMOTE_TX_UNCHECKED) {
            return;
        }
        break;
    default:
        break;
    }
    if (tx->is_endorsed && tx->took_effect != SIGMOTE_BLOCK_UNMET) {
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

sigmote_status sigmote_block_decide(sigmote_block_judge *judge, sigmote_block_state *state,
                                    sigmote_block_run *run, size_t first, size_t end) {
    const hearing h = {judge, state, run};
    for (size_t b = first; b < end && !state->lacks_memory; b++) {
        sigmote_block *block = &run->blocks[b];
        check_orderers(judge, run, block);
        sigmote_state_open_block(state, block);
        for (size_t i = 0; i < block->transaction_count; i++) {
            validate(&h, &run->transactions[block->first_transaction + i]);
        }
        for (size_t i = 0; i < block->transaction_count; i++) {
            sigmote_block_transaction *tx = &run->transactions[block->first_transaction + i];
            if (tx->is_call && standing(tx) != SIGMOTE_BLOCK_UNMET) {
                sigmote_commit(&h, tx, (uint32_t)i);
            }
            tx->took_effect = standing(tx);
            weigh_flag(tx);
            block->valid_count += tx->code == SIGMOTE_TX_VALID;
        }
        sigmote_state_close_block(state, block);
    }
    return state->lacks_memory ? SIGMOTE_ERR_SPACE : SIGMOTE_OK;
}
