/* Whether a set of signers meets a policy. */
#ifndef SIGMOTE_FABRIC_POLICY_H
#define SIGMOTE_FABRIC_POLICY_H

#include "fabric/wire.h"

enum { KEPT_PRINCIPALS = 512 };

/* What the rules have said of an identity. */
typedef struct sigmote_block_member {
    sigmote_block_signer signer;
    uint64_t asked[KEPT_PRINCIPALS / 64], is[KEPT_PRINCIPALS / 64];
} member;

/* The signatures in the mask `good` hold, and those in `unsure` may. */
typedef struct signer_set {
    const sigmote_block_signature *signatures;
    size_t count;
    uint64_t good, unsure;
} signer_set;

signer_set sigmote_signer_set(const sigmote_block_signature *signatures, size_t count);

sigmote_block_verdict sigmote_policy_verdict(const sigmote_block_rules *rules,
                                             const sigmote_block_policy *policy,
                                             const signer_set *set);

#endif
