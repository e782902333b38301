/* The HMAC that firmware needs, without the weight of the general hash interface. */
#include "base/bytes.h"
#include <sigmote/hmac.h>

enum { BLOCK = 64, INNER_PAD = 0x36, OUTER_PAD = 0x5c };

static void start_keyed(sigmote_sha256_context *hash, uint8_t key[BLOCK], uint8_t flip) {
    for (size_t i = 0; i < BLOCK; i++) {
        key[i] ^= flip;
    }
    sigmote_sha256_init(hash);
    sigmote_sha256_update(hash, key, BLOCK);
}

void sigmote_hmac_sha256_init(sigmote_hmac_sha256_context *context, const void *key,
                              size_t key_size) {
    uint8_t block[BLOCK] = {0};
    if (key_size > BLOCK) {
        sigmote_sha256(block, key, key_size);
    } else if (key_size > 0) {
        memcpy(block, key, key_size);
    }
    start_keyed(&context->inner, block, OUTER_PAD);
    memcpy(context->outer, context->inner.state, sizeof context->outer);
    start_keyed(&context->inner, block, OUTER_PAD ^ INNER_PAD);
    sigmote_wipe(block, sizeof block);
}

void sigmote_hmac_sha256_update(sigmote_hmac_sha256_context *context, const void *data,
                                size_t size) {
    sigmote_sha256_update(&context->inner, data, size);
}

void sigmote_hmac_sha256_final(sigmote_hmac_sha256_context *context, uint8_t out[32]) {
    sigmote_sha256_context *hash = &context->inner;
    sigmote_cpu cpu = hash->cpu;
    sigmote_sha256_final(hash, out);
    memcpy(hash->state, context->outer, sizeof hash->state);
    hash->size = BLOCK;
    hash->cpu = cpu;
    sigmote_sha256_update(hash, out, 32);
    sigmote_sha256_final(hash, out);
    sigmote_wipe(context->outer, sizeof context->outer);
}

void sigmote_hmac_sha256(uint8_t out[32], const void *key, size_t key_size, const void *data,
                         size_t size) {
    sigmote_hmac_sha256_context context;
    sigmote_hmac_sha256_init(&context, key, key_size);
    sigmote_hmac_sha256_update(&context, data, size);
    sigmote_hmac_sha256_final(&context, out);
}
