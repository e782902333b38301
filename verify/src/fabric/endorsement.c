/* Which policies a transaction must meet: each written key's own if it has one, and else that of
 * the key's collection or chaincode. */
#include "fabric/judge.h"

const known_scope *sigmote_judge_scope(const hearing *h, const sigmote_block_scope *scope) {
    static const known_scope unknown = {.policy.code = SIGMOTE_TX_UNCHECKED};
    bool is_new;
    known_scope *found =
        sigmote_memory_find(&h->judge->scopes, &is_new, scope->chaincode, scope->collection);
    if (found == NULL) {
        h->state->lacks_memory = true;
        return &unknown;
    }
    if (is_new) {
        found->policy.code = SIGMOTE_TX_INVALID_CHAINCODE;
        h->judge->rules->policy(h->judge->rules->context, &found->policy, scope);
        uint8_t digest[32];
        sigmote_digest_of(digest, &scope->chaincode, 1);
        sigmote_digest_of(digest, (span[]){{digest, sizeof digest}, scope->collection}, 2);
        memcpy(found->space.prefix, digest, sizeof found->space.prefix);
        found->space.lifetime = found->policy.lifetime;
    }
    return found;
}

static sigmote_block_verdict meets_key_policy(const hearing *h, uint32_t number,
                                              const signer_set *set) {
    const sigmote_block_rules *rules = h->judge->rules;
    bool is_new;
    span key = {(const uint8_t *)&number, sizeof number};
    sigmote_block_policy *policy =
        sigmote_memory_find(&h->judge->key_policies, &is_new, key, (span){0});
    if (policy == NULL) {
        h->state->lacks_memory = true;
        return SIGMOTE_BLOCK_UNSURE;
    }
    if (is_new) {
        policy->code = SIGMOTE_TX_UNCHECKED;
        rules->key_policy(rules->context, policy, number);
    }
    return sigmote_policy_verdict(rules, policy, set);
}

typedef struct ruling {
    sigmote_block_verdict verdict;
    sigmote_tx_code code;
    const char *why;
    const sigmote_block_scope *culprit;
} ruling;

static void weigh(ruling *so_far, sigmote_block_verdict verdict, const char *unmet,
                  const char *unsure) {
    if (verdict < so_far->verdict) {
        so_far->verdict = verdict;
        so_far->why = verdict == SIGMOTE_BLOCK_UNMET ? unmet : unsure;
    }
}

/* Returns whether the scope's own policy is needed too. */
static bool weigh_keys(const hearing *h, ruling *out, const sigmote_block_scope *scope,
                       const key_space *space, const signer_set *set) {
    const char *unsure = "a key's own endorsement policy is not checked";
    bool needs_scope = scope->set.size == 0;
    uint32_t last = 0;
    for (write_walk walk = walk_writes(scope); sigmote_next_write(&walk);) {
        const key_state *key = sigmote_state_key(h->state, space, walk.fields.bytes[1]);
        if (key->policy_written == h->state->now) {
            weigh(out,
                  key->policy_writer == SIGMOTE_BLOCK_MET ? SIGMOTE_BLOCK_UNMET
                                                          : SIGMOTE_BLOCK_UNSURE,
                  "an earlier transaction of its block changes a key's endorsement policy", unsure);
        }
        if (key->kept.flags & SIGMOTE_BLOCK_KEY_POLICY_UNSURE) {
            weigh(out, SIGMOTE_BLOCK_UNSURE, NULL, unsure);
        } else if (key->kept.policy == 0) {
            needs_scope = true;
        } else if (key->kept.policy != last) {
            last = key->kept.policy;
            weigh(out, meets_key_policy(h, last, set), "a key's own endorsement policy is not met",
                  unsure);
        }
    }
    return needs_scope;
}

static ruling rule_on(const hearing *h, const sigmote_block_scope *scope, const signer_set *set) {
    const known_scope *known = sigmote_judge_scope(h, scope);
    if (known->policy.code == SIGMOTE_TX_INVALID_CHAINCODE) {
        return (ruling){SIGMOTE_BLOCK_UNMET, SIGMOTE_TX_INVALID_CHAINCODE,
                        "the channel defines no such chaincode", scope};
    }
    ruling out = {SIGMOTE_BLOCK_MET, SIGMOTE_TX_ENDORSEMENT_POLICY_FAILURE, NULL, scope};
    bool by_key = h->state->store->has_key_policies && known->policy.code == SIGMOTE_TX_VALID;
    if (!by_key || weigh_keys(h, &out, scope, &known->space, set)) {
        weigh(&out, sigmote_policy_verdict(h->judge->rules, &known->policy, set),
              "its endorsement policy is not met", "its endorsement policy is not checked");
    }
    return out;
}

/* The worst ruling on its scopes, or on those of one chaincode. A peer takes chaincodes in a random
 * order, so of two faults it may have flagged either. */
static ruling endorsed(const hearing *h, const sigmote_block_transaction *tx, const span *chaincode,
                       const signer_set *set) {
    ruling worst = {.verdict = SIGMOTE_BLOCK_MET};
    for (size_t i = 0; i < tx->scope_count; i++) {
        const sigmote_block_scope *scope = &h->run->scopes[tx->first_scope + i];
        if (chaincode == NULL || span_equals(*chaincode, scope->chaincode)) {
            ruling each = rule_on(h, scope, set);
            if (each.verdict < worst.verdict ||
                (each.verdict == SIGMOTE_BLOCK_UNMET && worst.code != each.code &&
                 each.code == tx->peer_flag)) {
                worst = each;
            }
        }
    }
    return worst;
}

static signer_set endorsers_of(const sigmote_block_run *run, const sigmote_block_transaction *tx) {
    return sigmote_signer_set(run->signatures + tx->first_signature + 1, tx->signature_count - 1);
}

sigmote_block_verdict sigmote_block_would_do(sigmote_block_judge *judge, sigmote_block_state *state,
                                             const sigmote_block_run *run, size_t transaction,
                                             uint64_t good) {
    const sigmote_block_transaction *tx = &run->transactions[transaction];
    if (tx->code != SIGMOTE_TX_VALID || !tx->is_call || run->sets_key_policy ||
        state->store->has_key_policies) {
        return SIGMOTE_BLOCK_UNSURE;
    }
    signer_set set = endorsers_of(run, tx);
    set.good = good;
    return endorsed(&(hearing){judge, state, run}, tx, NULL, &set).verdict;
}

static void announce(const hearing *h, const sigmote_block_scope *scope,
                     sigmote_block_verdict verdict) {
    const key_space *space = &sigmote_judge_scope(h, scope)->space;
    for (write_walk walk = walk_writes(scope); sigmote_next_write(&walk);) {
        key_state *key = sigmote_state_key(h->state, space, walk.fields.bytes[1]);
        if (walk.in_metadata &&
            (key->policy_written != h->state->now || key->policy_writer < verdict)) {
            key->policy_written = h->state->now, key->policy_writer = verdict;
        }
    }
    h->state->store->has_key_policies = true;
}

/* Once a chaincode's policies are met, the keys whose metadata it writes are closed to the rest of
 * the block, even if the transaction fails a later check. */
static void announce_all(const hearing *h, const sigmote_block_transaction *tx,
                         const signer_set *set) {
    const sigmote_block_scope *scopes = h->run->scopes + tx->first_scope;
    const span *chaincode = NULL;
    sigmote_block_verdict verdict = standing(tx);
    for (size_t i = 0; i < tx->scope_count; i++) {
        if (!scopes[i].sets_key_policy) {
            continue;
        }
        if (tx->code == SIGMOTE_TX_VALID &&
            (chaincode == NULL || !span_equals(*chaincode, scopes[i].chaincode))) {
            chaincode = &scopes[i].chaincode;
            verdict = endorsed(h, tx, chaincode, set).verdict;
        }
        bool is_proven = h->run->signatures[tx->first_signature].state == SIGMOTE_SIGNATURE_GOOD;
        if (verdict != SIGMOTE_BLOCK_UNMET) {
            announce(h, &scopes[i],
                     is_proven && h->state->store->is_whole ? verdict : SIGMOTE_BLOCK_UNSURE);
        }
    }
}

void sigmote_check_endorsements(const hearing *h, sigmote_block_transaction *tx) {
    signer_set set = endorsers_of(h->run, tx);
    ruling worst = {.verdict = SIGMOTE_BLOCK_MET};
    if (tx->code == SIGMOTE_TX_VALID) {
        worst = endorsed(h, tx, NULL, &set);
    }
    announce_all(h, tx, &set);
    if (worst.verdict != SIGMOTE_BLOCK_MET) {
        settle(tx, worst.verdict == SIGMOTE_BLOCK_UNMET ? worst.code : SIGMOTE_TX_UNCHECKED,
               worst.why);
        tx->culprit = worst.culprit;
    }
}
