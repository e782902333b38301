/* Fabric's evaluation is greedy: a rule takes the first signer that fits and never gives it back
 * for a later rule's sake, and goes on taking signers after it has enough. So does this one. */
#include "fabric/policy.h"

typedef struct gate {
    sigmote_block_rule rule; /* Its `value` and `below` count down. */
    uint64_t free;
} gate;

signer_set sigmote_signer_set(const sigmote_block_signature *signatures, size_t count) {
    signer_set set = {.signatures = signatures, .count = count};
    for (size_t i = 0; i < count; i++) {
        set.good |= (uint64_t)(signatures[i].state == SIGMOTE_SIGNATURE_GOOD) << i;
        set.unsure |= (uint64_t)(signatures[i].state == SIGMOTE_SIGNATURE_UNCHECKED) << i;
    }
    return set;
}

static bool is_principal(const sigmote_block_rules *rules, const sigmote_block_signature *signature,
                         uint32_t principal) {
    member *who = signature->member;
    if (principal >= KEPT_PRINCIPALS) {
        return rules->is_principal(rules->context, &who->signer, &signature->identity, principal);
    }
    uint64_t bit = (uint64_t)1 << principal % 64;
    if (!(who->asked[principal / 64] & bit)) {
        who->asked[principal / 64] |= bit;
        if (rules->is_principal(rules->context, &who->signer, &signature->identity, principal)) {
            who->is[principal / 64] |= bit;
        }
    }
    return who->is[principal / 64] & bit;
}

static uint64_t without_repeats(const signer_set *set, uint64_t mask) {
    for (size_t i = 1; i < set->count; i++) {
        const uint8_t *name = set->signatures[i].member->signer.name;
        for (size_t j = 0; j < i; j++) {
            if (mask >> j & 1 && memcmp(name, set->signatures[j].member->signer.name, 32) == 0) {
                mask &= ~((uint64_t)1 << i);
            }
        }
    }
    return mask;
}

static bool take_signer(const sigmote_block_rules *rules, const signer_set *set, uint64_t *free,
                        uint32_t principal) {
    for (size_t i = 0; i < set->count; i++) {
        if (*free >> i & 1 && is_principal(rules, &set->signatures[i], principal)) {
            *free &= ~((uint64_t)1 << i);
            return true;
        }
    }
    return false;
}

static bool is_met(const sigmote_block_rules *rules, const sigmote_block_policy *policy,
                   const signer_set *set, uint64_t mask) {
    gate open[SIGMOTE_BLOCK_MAX_RULE_DEPTH + 1];
    size_t depth = 0, next = 0;
    open[0] = (gate){{SIGMOTE_RULE_OUT_OF, 1, 1}, without_repeats(set, mask)};
    for (;;) {
        bool met = open[depth].rule.value == 0;
        uint64_t free = open[depth].free;
        if (open[depth].rule.below == 0) {
            if (depth-- == 0) {
                return met;
            }
        } else if (next == policy->rule_count || depth == SIGMOTE_BLOCK_MAX_RULE_DEPTH) {
            return false;
        } else if (policy->rules[next].kind == SIGMOTE_RULE_SIGNED_BY) {
            met = take_signer(rules, set, &free, policy->rules[next++].value);
        } else {
            open[++depth] = (gate){policy->rules[next++], free};
            continue;
        }
        gate *parent = &open[depth];
        parent->rule.below--;
        parent->rule.value -= met && parent->rule.value > 0;
        if (met && parent->rule.kind == SIGMOTE_RULE_OUT_OF) {
            parent->free = free;
        }
    }
}

sigmote_block_verdict sigmote_policy_verdict(const sigmote_block_rules *rules,
                                             const sigmote_block_policy *policy,
                                             const signer_set *set) {
    if (policy->code != SIGMOTE_TX_VALID) {
        return policy->code == SIGMOTE_TX_UNCHECKED ? SIGMOTE_BLOCK_UNSURE : SIGMOTE_BLOCK_UNMET;
    }
    bool met = is_met(rules, policy, set, set->good);
    if (set->unsure != 0 && is_met(rules, policy, set, set->good | set->unsure) != met) {
        return SIGMOTE_BLOCK_UNSURE;
    }
    return met ? SIGMOTE_BLOCK_MET : SIGMOTE_BLOCK_UNMET;
}
