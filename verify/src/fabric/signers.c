/* Who made each signature, and whether it holds. The rules are asked about the first certificate of
 * each family, and about any that is unusual or fails here; the rest are verified in batches. */
#include "fabric/certificate.h"
#include "fabric/judge.h"
#include <sigmote/der.h>
#include <stdlib.h>

/* Memories that have outgrown this are emptied before the next stretch of blocks. */
enum { MEMORY_BYTES = 48 << 20, BATCH = 256 };

typedef struct newcomers {
    size_t count;
    member *members[BATCH];
    span identities[BATCH];
    sigmote_verify_item items[BATCH];
    certificate read;
} newcomers;

static void ask(const sigmote_block_rules *rules, member *who, sigmote_block_family *family,
                span identity) {
    who->signer = (sigmote_block_signer){0};
    rules->signer(rules->context, &who->signer, family, &identity);
}

static void verify_newcomers(sigmote_block_judge *judge, newcomers *new) {
    uint8_t verdicts[BATCH];
    sigmote_verify_batch(judge->verifier, verdicts, new->items, new->count);
    for (size_t i = 0; i < new->count; i++) {
        if (verdicts[i]) {
            new->members[i]->signer.is_member = true;
        } else {
            ask(judge->rules, new->members[i], NULL, new->identities[i]);
        }
    }
    new->count = 0;
}

static int compare_serials(const void *a, const void *b) {
    return memcmp(a, b, SERIAL_SIZE);
}

static bool fits(const sigmote_block_family *family, const certificate *own) {
    size_t revoked = family->revoked.size / SERIAL_SIZE;
    return own->start < own->end && own->start >= family->first_start &&
           own->start <= family->last_start &&
           (revoked == 0 ||
            !bsearch(own->serial, family->revoked.data, revoked, SERIAL_SIZE, compare_serials));
}

/* False if the rules must decide. */
static bool join(sigmote_block_judge *judge, newcomers *new, member *who,
                 const sigmote_block_family *family, span identity) {
    const certificate *own = &new->read;
    uint8_t digest[32];
    span unique = own->signature;
    sigmote_signature signature;
    sigmote_digest_of(digest, &own->signed_part, 1);
    if (family->issuer.kind == SIGMOTE_SIGNER_P256) {
        if (sigmote_der_decode_signature(&signature, unique.data, unique.size) != SIGMOTE_OK) {
            return false;
        }
        unique = (span){signature.r, 32}; /* Anybody can negate s. */
        sigmote_verify_item *item = &new->items[new->count];
        memcpy(item->public_key, family->issuer.public_key, sizeof item->public_key);
        memcpy(item->digest, digest, sizeof digest);
        span_copy(span_copy(item->signature, unique), (span){signature.s, 32});
        new->members[new->count] = who, new->identities[new->count++] = identity;
    } else {
        sigmote_block_signed what = {.message = {own->signed_part}, .value = own->signature};
        if (judge->rules->verify(judge->rules->context, &family->issuer, &what) !=
            SIGMOTE_SIGNATURE_GOOD) {
            return false;
        }
        who->signer.is_member = true;
    }
    who->signer.kind = own->kind, who->signer.family = family->number;
    span_copy(who->signer.public_key, own->key);
    sigmote_digest_of(who->signer.name, (span[]){{digest, sizeof digest}, unique, own->msp}, 3);
    return true;
}

static void meet(sigmote_block_judge *judge, newcomers *new, member *who, span identity) {
    sigmote_block_family *family = NULL;
    bool is_new;
    if (sigmote_certificate_read(&new->read, identity)) {
        span shape = {new->read.shape, new->read.shape_size};
        family = sigmote_memory_find(&judge->families, &is_new, new->read.msp, shape);
    }
    if (family == NULL || family->number == 0) {
        ask(judge->rules, who, family, identity);
    } else if (!fits(family, &new->read) || !join(judge, new, who, family, identity)) {
        ask(judge->rules, who, NULL, identity);
    }
    if (new->count == BATCH) {
        verify_newcomers(judge, new);
    }
}

static bool identify(sigmote_block_judge *judge, sigmote_block_run *run, size_t from, size_t to) {
    if (judge->members.bytes + judge->families.bytes + judge->scopes.bytes +
            judge->key_policies.bytes >
        MEMORY_BYTES) {
        sigmote_block_judge_forget(judge);
        sigmote_memory_clear(&judge->members);
        sigmote_memory_clear(&judge->families);
    }
    newcomers *new = sigmote_run_scratch(run, sizeof *new);
    if (new == NULL) {
        return false;
    }
    for (new->count = 0; from < to; from++) {
        sigmote_block_signature *each = &run->signatures[from];
        if (each->by_consenter) {
            judge->rules->consenter(judge->rules->context, &each->identity, each->consenter);
        }
        bool is_new;
        each->member = sigmote_memory_find(&judge->members, &is_new, each->identity, (span){0});
        if (each->member == NULL) {
            break;
        }
        if (is_new) {
            meet(judge, new, each->member, each->identity);
        }
    }
    verify_newcomers(judge, new);
    return from == to;
}

/* Leaves it pending only if it is for the batch verifier. */
static void give_key(const sigmote_block_rules *rules, sigmote_block_signature *each, span tail) {
    const sigmote_block_signer *signer = &each->member->signer;
    if (signer->kind == SIGMOTE_SIGNER_P256) {
        memcpy(each->item.public_key, signer->public_key, sizeof signer->public_key);
    } else if (signer->kind == SIGMOTE_SIGNER_UNREADABLE) {
        each->state = SIGMOTE_SIGNATURE_NO_KEY;
    } else if (signer->kind == SIGMOTE_SIGNER_UNCHECKED) {
        each->state = SIGMOTE_SIGNATURE_UNCHECKED;
    } else {
        sigmote_block_signed what = {
            each->identity, {each->message[0], each->message[1], tail}, each->value};
        each->state = rules->verify(rules->context, signer, &what);
    }
}

sigmote_status sigmote_block_identify(sigmote_block_judge *judge, sigmote_block_run *run,
                                      size_t first, size_t end) {
    if (first < end && !identify(judge, run, run->blocks[first].first_signature,
                                 run->blocks[end - 1].end_signature)) {
        return SIGMOTE_ERR_SPACE;
    }
    for (; first < end; first++) {
        const sigmote_block *block = &run->blocks[first];
        for (size_t i = block->first_signature; i < block->end_signature; i++) {
            bool is_orderers = i < block->first_signature + block->signature_count;
            give_key(judge->rules, &run->signatures[i],
                     (span){block->header, is_orderers ? block->header_size : 0});
        }
    }
    return SIGMOTE_OK;
}

static bool verify(sigmote_verifier *verifier, sigmote_block_run *run, size_t from, size_t to) {
    sigmote_verify_item *items = sigmote_run_scratch(run, (to - from) * (sizeof *items + 1));
    if (items == NULL) {
        return false;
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
    return true;
}

sigmote_status sigmote_block_verify(sigmote_verifier *verifier, sigmote_block_run *run,
                                    size_t first, size_t end) {
    return first == end || verify(verifier, run, run->blocks[first].first_signature,
                                  run->blocks[end - 1].end_signature)
               ? SIGMOTE_OK
               : SIGMOTE_ERR_SPACE;
}

sigmote_status sigmote_block_approves(sigmote_block_judge *judge, sigmote_block_verdict *out,
                                      const sigmote_block_policy *policy,
                                      const sigmote_block_signed *signatures, size_t count) {
    *out = SIGMOTE_BLOCK_UNSURE;
    if (count > SIGMOTE_BLOCK_MAX_SIGNERS) {
        return SIGMOTE_OK;
    }
    sigmote_block_run run = {0};
    block_reader reader = {.run = &run};
    for (const sigmote_block_signed *each = signatures; run.signature_count < count; each++) {
        sigmote_block_signature *added = sigmote_run_add_signature(
            &reader, each->identity, each->value, each->message[0], each->message[1]);
        if (added == NULL) {
            break;
        }
        sigmote_digest_of(added->item.digest, each->message, 3);
    }
    bool has_memory = reader.status == SIGMOTE_OK && identify(judge, &run, 0, count);
    for (size_t i = 0; has_memory && i < count; i++) {
        give_key(judge->rules, &run.signatures[i], signatures[i].message[2]);
    }
    has_memory = has_memory && verify(judge->verifier, &run, 0, count);
    if (has_memory) {
        signer_set set = sigmote_signer_set(run.signatures, count);
        *out = sigmote_policy_verdict(judge->rules, policy, &set);
    }
    sigmote_block_run_free(&run);
    return has_memory ? SIGMOTE_OK : SIGMOTE_ERR_SPACE;
}
