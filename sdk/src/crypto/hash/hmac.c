#include "base/bytes.h"
#include <sigmote/hmac.h>

static void start_keyed(sigmote_hash *hash, uint8_t *key, uint8_t flip) {
    size_t size = hash->algorithm->block_size;
    for (size_t i = 0; i < size; i++) {
        key[i] ^= flip;
    }
    sigmote_hash_update(hash, key, size);
}

sigmote_status sigmote_hmac_init(sigmote_hmac *hmac, const sigmote_hash_algorithm *algorithm,
                                 sigmote_cpu cpu, const void *key, size_t key_size) {
    enum { INNER_PAD = 0x36, OUTER_PAD = 0x5c };
    memset(hmac, 0, sizeof *hmac);
    if (algorithm->block_size < algorithm->digest_size) {
        return SIGMOTE_ERR_UNSUPPORTED;
    }
    uint8_t block[SIGMOTE_HASH_MAX_BLOCK] = {0};
    if (key_size > algorithm->block_size) {
        sigmote_hash_init(&hmac->inner, algorithm, cpu);
        sigmote_hash_update(&hmac->inner, key, key_size);
        sigmote_hash_final(&hmac->inner, block);
    } else if (key_size > 0) {
        memcpy(block, key, key_size);
    }
    sigmote_hash_init(&hmac->inner, algorithm, cpu);
    hmac->outer = hmac->inner;
    start_keyed(&hmac->inner, block, INNER_PAD);
    start_keyed(&hmac->outer, block, INNER_PAD ^ OUTER_PAD);
    sigmote_wipe(block, sizeof block);
    return SIGMOTE_OK;
}

void sigmote_hmac_update(sigmote_hmac *hmac, const void *data, size_t size) {
    sigmote_hash_update(&hmac->inner, data, size);
}

void sigmote_hmac_final(sigmote_hmac *hmac, uint8_t *out) {
    sigmote_hash_final(&hmac->inner, out);
    sigmote_hash_update(&hmac->outer, out, hmac->outer.algorithm->digest_size);
    sigmote_hash_final(&hmac->outer, out);
}
