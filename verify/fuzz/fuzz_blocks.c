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
static const sigmote_block_policy policy = {SIGMOTE_TX_VALID, both, sizeof both / sizeof *both, 0};

static uint8_t last_byte(const sigmote_block_bytes *bytes) {
    return bytes->size > 0 ? bytes->data[bytes->size - 1] : 0;
}

static void signer(void *context, sigmote_block_signer *out, sigmote_block_family *family,
                   const sigmote_block_bytes *identity) {
    (void)context, (void)family;
    uint8_t last = last_byte(identity);
    out->is_member = last != 0;
    out->kind = last == 0    ? SIGMOTE_SIGNER_UNREADABLE
                : last < 128 ? SIGMOTE_SIGNER_P256
                : last < 192 ? SIGMOTE_SIGNER_ED25519
                             : SIGMOTE_SIGNER_UNCHECKED;
    out->name[0] = last;
}

static void consenter(void *context, sigmote_block_bytes *identity, uint32_t number) {
    (void)context;
    *identity = (sigmote_block_bytes){(const uint8_t *)"abcd", number % 5};
}

static sigmote_signature_state verify(void *context, const sigmote_block_signer *who,
                                      const sigmote_block_signed *what) {
    (void)context, (void)who;
    return last_byte(&what->value) % 2 ? SIGMOTE_SIGNATURE_GOOD : SIGMOTE_SIGNATURE_WRONG;
}

static bool is_principal(void *context, const sigmote_block_signer *who,
                         const sigmote_block_bytes *identity, uint32_t principal) {
    (void)context, (void)who;
    return last_byte(identity) % 2 == principal % 2;
}

static void policy_of(void *context, sigmote_block_policy *out, const sigmote_block_scope *scope) {
    (void)context;
    if (last_byte(&scope->chaincode) == '?') {
        out->code = SIGMOTE_TX_UNCHECKED;
    } else if (scope->chaincode.size > 1) {
        *out = policy;
        out->lifetime = scope->collection.size;
    }
}

static void key_policy(void *context, sigmote_block_policy *out, uint32_t number) {
    (void)context;
    CHECK(number > 0);
    *out = policy;
}

/* A store whose answers follow from the question's last byte. */
static bool has_id(void *context, const uint8_t *id) {
    (void)context;
    return id[31] < 16;
}

static void add_ids(void *context, const uint8_t *ids, size_t count) {
    (void)context;
    for (size_t i = 1; i < count; i++) {
        CHECK(memcmp(ids + 32 * (i - 1), ids + 32 * i, 32) < 0);
    }
}

static void get_key(void *context, sigmote_block_key *out, const sigmote_block_bytes *name) {
    (void)context;
    *out = (sigmote_block_key){.flags = last_byte(name) % 8, .policy = last_byte(name) / 64};
}

static void put_keys(void *context, const sigmote_block_key *keys, const uint8_t *names,
                     size_t count) {
    for (size_t i = 0; i < count; names += keys[i++].name_size) {
        CHECK(keys[i].flags < 8);
        sigmote_sha256_update(context, names, keys[i].name_size); /* So that ASan sees them */
    }
}

static sigmote_block_verdict range_holds(void *context, const sigmote_block_bytes *prefix,
                                         const sigmote_block_bytes *query) {
    (void)context, (void)prefix;
    return last_byte(query) % 3;
}

static uint32_t number_policy(void *context, const sigmote_block_bytes *bytes) {
    (void)context;
    return 1U + last_byte(bytes);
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
    static sigmote_verifier *verifier;
    CHECK(verifier != NULL || sigmote_verifier_new(&verifier, SIGMOTE_P256, NULL) == SIGMOTE_OK);
    sigmote_block_rules rules = {
        {(const uint8_t *)"c", 1},
        policy,
        NULL,
        signer,
        consenter,
        verify,
        is_principal,
        policy_of,
        key_policy,
    };
    const sigmote_block *first = &run->blocks[0];
    sigmote_sha256_context names;
    sigmote_sha256_init(&names);
    sigmote_block_store store = {
        .is_resumed = true,
        .is_whole = true,
        .has_key_policies = first->number % 2,
        .height = first->number,
        .context = &names,
        has_id,
        add_ids,
        get_key,
        put_keys,
        range_holds,
        number_policy,
    };
    if (first->previous_hash.size > 0) {
        memcpy(store.last_hash, first->previous_hash.data, first->previous_hash.size);
    }
    sigmote_block_state *state = sigmote_block_state_new(&store);
    sigmote_block_judge *judge = sigmote_block_judge_new(&rules, verifier);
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
    CHECK(sigmote_block_decide(judge, state, run, 0, run->block_count) == SIGMOTE_OK);
    for (size_t i = 0; i < run->transaction_count; i++) {
        const sigmote_block_transaction *tx = &run->transactions[i];
        if (tx->code == SIGMOTE_TX_VALID) {
            CHECK(run->signatures[tx->first_signature].state == SIGMOTE_SIGNATURE_GOOD);
            CHECK(tx->is_config || (tx->signature_count >= 3 && tx->scope_count > 0));
            CHECK(sigmote_block_would_do(judge, state, run, i, 0) != SIGMOTE_BLOCK_MET);
        } else {
            CHECK(tx->why != NULL);
        }
    }
    sigmote_block_judge_free(judge);
    sigmote_block_state_free(state);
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
