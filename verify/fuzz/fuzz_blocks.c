/* Any bytes as a block, in either format, through every step but the curve's arithmetic. Digests
 * must be those of the plain hash, and a valid transaction must have what validity needs. */
#include "support/check.h"
#include <sigmote/blocks.h>
#include <sigmote/sha2.h>
#include <string.h>

static const sigmote_block_rule both[] = {
    {SIGMOTE_RULE_IMPLICIT, 1, 2},    {SIGMOTE_RULE_OUT_OF, 2, 2}, {SIGMOTE_RULE_SIGNED_BY, 0, 0},
    {SIGMOTE_RULE_SIGNED_BY, 999, 0}, {SIGMOTE_RULE_OUT_OF, 1, 0},
};
static const sigmote_block_policy policy = {SIGMOTE_TX_VALID, both, sizeof both / sizeof *both};

static uint8_t last_byte(const sigmote_block_bytes *bytes) {
    return bytes->size > 0 ? bytes->data[bytes->size - 1] : 0;
}

static void signer(void *context, sigmote_block_signer *out, const sigmote_block_bytes *identity) {
    (void)context;
    uint8_t last = last_byte(identity);
    out->is_member = last != 0;
    out->kind = last == 0    ? SIGMOTE_SIGNER_UNREADABLE
                : last < 128 ? SIGMOTE_SIGNER_P256
                             : SIGMOTE_SIGNER_UNCHECKED;
    out->name[0] = last;
}

static void consenter(void *context, sigmote_block_bytes *identity, uint32_t number) {
    (void)context;
    *identity = (sigmote_block_bytes){(const uint8_t *)"abcd", number % 5};
}

static bool is_principal(void *context, const sigmote_block_bytes *identity, uint32_t principal) {
    (void)context;
    return last_byte(identity) % 2 == principal % 2;
}

static void policy_of(void *context, sigmote_block_policy *out, const sigmote_block_scope *scope) {
    if (*(bool *)context) {
        out->code = SIGMOTE_TX_UNCHECKED;
    } else if (scope->chaincode.size > 1) {
        *out = policy;
    }
}

static void key_policy_set(void *context, const sigmote_block_scope *scope) {
    CHECK(scope->sets_key_policy);
    *(bool *)context = true;
}

static void absorb(sigmote_sha256_context *hash, sigmote_block_bytes part) {
    if (part.size > 0) {
        sigmote_sha256_update(hash, part.data, part.size);
    }
}

static void check_digests(const sigmote_block_run *run, const sigmote_block *block) {
    sigmote_sha256_context hash;
    uint8_t digest[32];
    sigmote_sha256_init(&hash);
    for (size_t i = 0; i < block->transaction_count; i++) {
        absorb(&hash, run->transactions[block->first_transaction + i].envelope);
    }
    sigmote_sha256_final(&hash, digest);
    CHECK(block->fault != NULL || memcmp(digest, block->data_hash.data, 32) == 0);
    for (size_t i = block->first_signature; i < block->end_signature; i++) {
        sigmote_sha256_init(&hash);
        absorb(&hash, run->signatures[i].message[0]);
        absorb(&hash, run->signatures[i].message[1]);
        if (i < block->first_signature + block->signature_count) {
            absorb(&hash, (sigmote_block_bytes){block->header, block->header_size});
        }
        sigmote_sha256_final(&hash, digest);
        CHECK(memcmp(digest, run->signatures[i].item.digest, 32) == 0);
    }
}

static void judge_run(sigmote_block_run *run) {
    bool has_key_policies = false;
    sigmote_block_rules rules = {
        {(const uint8_t *)"c", 1},
        policy,
        &has_key_policies,
        signer,
        consenter,
        is_principal,
        policy_of,
        key_policy_set,
    };
    sigmote_block_judge *judge = sigmote_block_judge_new(&rules);
    CHECK(sigmote_block_identify(judge, run, 0, run->block_count) == SIGMOTE_OK);
    for (size_t i = 0; i < run->signature_count; i++) {
        sigmote_block_signature *each = &run->signatures[i];
        if (each->state == SIGMOTE_SIGNATURE_PENDING) {
            each->state =
                each->item.signature[31] % 2 ? SIGMOTE_SIGNATURE_GOOD : SIGMOTE_SIGNATURE_WRONG;
        }
    }
    /* A fuzzer cannot find these hashes, and would never get past them. */
    for (size_t i = 0; i < run->transaction_count; i++) {
        sigmote_block_transaction *tx = &run->transactions[i];
        if (tx->code == SIGMOTE_TX_BAD_PROPOSAL_TXID && tx->signature_count > 1) {
            tx->code = SIGMOTE_TX_VALID;
        }
    }
    CHECK(sigmote_block_decide(judge, run, 0, run->block_count) == SIGMOTE_OK);
    for (size_t i = 0; i < run->transaction_count; i++) {
        const sigmote_block_transaction *tx = &run->transactions[i];
        if (tx->code == SIGMOTE_TX_VALID) {
            CHECK(run->signatures[tx->first_signature].state == SIGMOTE_SIGNATURE_GOOD);
            CHECK(tx->is_config || (tx->signature_count >= 3 && tx->scope_count > 0));
            CHECK(sigmote_block_would_do(judge, run, i, 0) != SIGMOTE_BLOCK_MET);
        } else {
            CHECK(tx->why != NULL);
        }
    }
    sigmote_block_judge_free(judge);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    static sigmote_block_run run; /* Its scratch memory is slow to get under the sanitizers. */
    sigmote_block_run_clear(&run);
    sigmote_block_run_add(&run, data, size, SIGMOTE_BLOCK_MESSAGE);
    sigmote_block_run_add(&run, data, size, SIGMOTE_BLOCK_STORED);
    if (run.block_count == 0) {
        CHECK(run.transaction_count == 0 && run.signature_count == 0 && run.scope_count == 0);
        return 0;
    }
    CHECK(sigmote_block_run_hash(&run, sigmote_cpu_detect()) == SIGMOTE_OK);
    for (size_t i = 0; i < run.block_count; i++) {
        check_digests(&run, &run.blocks[i]);
    }
    judge_run(&run);
    return 0;
}
