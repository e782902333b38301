/* The SDK knows nothing of stages, so the key's functions are wrapped here, and the linker's --wrap
 * does the same for the hashes. Bytes that are encoded straight into a hash count as hashing. */
#include "workload.h"
#include <sigmote/keccak.h>
#include <sigmote/sha2.h>

static sigmote_key inner;
static bool hashing;

static sigmote_status sign_digest(sigmote_key *key, sigmote_signature *out,
                                  const uint8_t digest[32]) {
    sigmote_stage before = sigmote_guest_stage(SIGMOTE_STAGE_SIGN);
    sigmote_status status = inner.sign_digest(key, out, digest);
    sigmote_guest_stage(before);
    return status;
}

/* The tile does both in one job. Elsewhere the provider hashes, and then calls `sign_digest`. */
static sigmote_status sign_message(sigmote_key *key, sigmote_signature *out,
                                   sigmote_message_hash hash, const sigmote_source *message) {
    bool one_job = ((sigmote_linux_key *)key)->slot >= 0;
    sigmote_stage before = sigmote_guest_stage(one_job ? SIGMOTE_STAGE_SIGN : SIGMOTE_STAGE_HASH);
    sigmote_status status = inner.sign_message(key, out, hash, message);
    sigmote_guest_stage(before);
    return status;
}

static sigmote_status sha512(sigmote_key *key, uint8_t out[64], const sigmote_source *message) {
    sigmote_stage before = sigmote_guest_stage(SIGMOTE_STAGE_HASH);
    sigmote_status status = inner.sha512(key, out, message);
    sigmote_guest_stage(before);
    return status;
}

void watch_stages(sigmote_key *key) {
    inner = *key;
    key->sign_digest = sign_digest;
    key->sign_message = key->sign_message != NULL ? sign_message : NULL;
    key->sha512 = key->sha512 != NULL ? sha512 : NULL;
}

static void begin_hash(void) {
    if (sigmote_guest_current_stage() == SIGMOTE_STAGE_ENCODE) {
        hashing = true;
        sigmote_guest_stage(SIGMOTE_STAGE_HASH);
    }
}

static void end_hash(void) {
    if (hashing) {
        hashing = false;
        sigmote_guest_stage(SIGMOTE_STAGE_ENCODE);
    }
}

/* NOLINTBEGIN(bugprone-macro-parentheses): a type takes none. */
#define WRAP(name, context_type)                                              \
    void __real_sigmote_##name##_init(context_type *context);                 \
    void __real_sigmote_##name##_final(context_type *context, uint8_t *out);  \
    void __real_sigmote_##name(uint8_t *out, const void *data, size_t size);  \
    void __wrap_sigmote_##name##_init(context_type *context) {                \
        begin_hash();                                                         \
        __real_sigmote_##name##_init(context);                                \
    }                                                                         \
    void __wrap_sigmote_##name##_final(context_type *context, uint8_t *out) { \
        __real_sigmote_##name##_final(context, out);                          \
        end_hash();                                                           \
    }                                                                         \
    void __wrap_sigmote_##name(uint8_t *out, const void *data, size_t size) { \
        begin_hash();                                                         \
        __real_sigmote_##name(out, data, size);                               \
        end_hash();                                                           \
    }

WRAP(sha256, sigmote_sha256_context)
WRAP(sha512, sigmote_sha512_context)
WRAP(keccak256, sigmote_keccak_context)
/* NOLINTEND(bugprone-macro-parentheses) */
