#include "base/bytes.h"
#include <sigmote/keccak.h>
#include <sigmote/key.h>
#include <sigmote/sha2.h>

static sigmote_status zero_unless_signed(sigmote_signature *out, sigmote_status status) {
    if (status != SIGMOTE_OK) {
        memset(out, 0, sizeof *out);
    }
    return status;
}

sigmote_status sigmote_sign_digest(sigmote_key *key, sigmote_signature *out,
                                   const uint8_t digest[32]) {
    if (key->sign_digest == NULL) {
        return zero_unless_signed(out, SIGMOTE_ERR_UNSUPPORTED);
    }
    return zero_unless_signed(out, key->sign_digest(key, out, digest));
}

static sigmote_status sha256_of_source(uint8_t digest[32], const sigmote_source *message) {
    sigmote_sha256_context context;
    sigmote_sha256_init(&context);
    sigmote_sink sink = sigmote_sha256_sink(&context);
    sigmote_sink_copy(&sink, message);
    sigmote_sha256_final(&context, digest);
    return sink.status;
}

static sigmote_status keccak256_of_source(uint8_t digest[32], const sigmote_source *message) {
    sigmote_keccak_context context;
    sigmote_keccak256_init(&context);
    sigmote_sink sink = sigmote_keccak256_sink(&context);
    sigmote_sink_copy(&sink, message);
    sigmote_keccak256_final(&context, digest);
    return sink.status;
}

/* The hash comes as a function too, so that a firmware links only the one that it uses. */
static sigmote_status sign_message(sigmote_key *key, sigmote_signature *out,
                                   const sigmote_source *message, sigmote_message_hash name,
                                   sigmote_status (*hash)(uint8_t[32], const sigmote_source *)) {
    if (key->sign_message != NULL) {
        sigmote_status status = key->sign_message(key, out, name, message);
        if (status != SIGMOTE_ERR_UNSUPPORTED) {
            return status;
        }
    }
    uint8_t digest[32];
    TRY(hash(digest, message));
    return sigmote_sign_digest(key, out, digest);
}

sigmote_status sigmote_sign_sha256(sigmote_key *key, sigmote_signature *out,
                                   const sigmote_source *message) {
    return zero_unless_signed(
        out, sign_message(key, out, message, SIGMOTE_MESSAGE_SHA256, sha256_of_source));
}

sigmote_status sigmote_sign_keccak256(sigmote_key *key, sigmote_signature *out,
                                      const sigmote_source *message) {
    return zero_unless_signed(
        out, sign_message(key, out, message, SIGMOTE_MESSAGE_KECCAK256, keccak256_of_source));
}
