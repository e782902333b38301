/* Signatures for the tests. */
#ifndef SIGMOTE_VERIFY_TESTS_ITEMS_H
#define SIGMOTE_VERIFY_TESTS_ITEMS_H

#include "support/check.h"
#include <sigmote/verifier.h>

/* A valid one, by the P-256 key of this number. */
static inline sigmote_verify_item signed_item(uint64_t key_number, const uint8_t digest[32]) {
    uint8_t secret[32];
    sigmote_software_key key;
    sigmote_signature signature;
    sigmote_verify_item item;
    random_fill(&key_number, secret, sizeof secret);
    CHECK_OK(sigmote_software_key_init(&key, sigmote_p256(), secret));
    CHECK_OK(sigmote_sign_digest(&key.key, &signature, digest));
    memcpy(item.public_key, key.key.public_key, 65);
    memcpy(item.digest, digest, 32);
    memcpy(item.signature, &signature, 64);
    return item;
}

static inline sigmote_verify_item item_of(uint64_t key_number) {
    uint8_t digest[32];
    uint64_t seed = ~key_number;
    random_fill(&seed, digest, sizeof digest);
    return signed_item(key_number, digest);
}

static inline sigmote_verifier *verifier_with(unsigned threads, size_t cache_bytes) {
    sigmote_verifier *verifier;
    const sigmote_verifier_options options = {sigmote_cpu_detect(), threads, cache_bytes};
    CHECK_OK(sigmote_verifier_new(&verifier, SIGMOTE_P256, &options));
    return verifier;
}

#endif
