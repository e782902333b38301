#include "crypto/aes/aes.h"
#include "crypto/equal.h"

typedef struct gcm {
    const sigmote_aes *aes;
    uint8_t key[BLOCK]; /* The hash's. */
    uint8_t hash[BLOCK];
    uint8_t mask[BLOCK]; /* The tag's. */
    uint8_t counter[BLOCK];
} gcm;

/* A bit at a time: tables leak through the cache, and some cores multiply in variable time. */
static void multiply(uint8_t hash[BLOCK], const uint8_t key[BLOCK]) {
    uint64_t high = load_be64(key);
    uint64_t low = load_be64(key + 8);
    uint64_t sum_high = 0;
    uint64_t sum_low = 0;
    for (size_t i = 0; i < BLOCK; i += 4) {
        uint32_t word = load_be32(hash + i);
        for (size_t bit = 0; bit < 32; bit++, word <<= 1) {
            uint64_t add = (uint64_t)(int32_t)mask_of_top_bit(word);
            uint64_t reduce = mask_of_top_bit((uint32_t)low << 31) & 0xe1000000;
            sum_high ^= high & add;
            sum_low ^= low & add;
            low = low >> 1 | high << 63;
            high = high >> 1 ^ reduce << 32;
        }
    }
    store_be64(hash, sum_high);
    store_be64(hash + 8, sum_low);
}

static void hash_blocks(gcm *state, const uint8_t *in, size_t blocks) {
    PREFER_AESNI(state->aes,
                 sigmote_clmul_ghash(state->aes->cpu, state->hash, state->key, in, blocks));
    for (size_t i = 0; i < blocks; i++) {
        xor_bytes(state->hash, state->hash, in + i * BLOCK, BLOCK);
        multiply(state->hash, state->key);
    }
}

static void hash_padded(gcm *state, const uint8_t *in, size_t size) {
    size_t rest = size % BLOCK;
    if (size > rest) {
        hash_blocks(state, in, size / BLOCK);
    }
    if (rest > 0) {
        uint8_t last[BLOCK] = {0};
        memcpy(last, in + size - rest, rest);
        hash_blocks(state, last, 1);
    }
}

static void ghash(gcm *state, const uint8_t *first, size_t first_size, const uint8_t *second,
                  size_t second_size) {
    uint8_t sizes[BLOCK];
    store_be64(sizes, (uint64_t)first_size * 8);
    store_be64(sizes + 8, (uint64_t)second_size * 8);
    memset(state->hash, 0, BLOCK);
    hash_padded(state, first, first_size);
    hash_padded(state, second, second_size);
    hash_blocks(state, sizes, 1);
}

static sigmote_status start(gcm *state, const sigmote_aes *aes, size_t size,
                            const sigmote_aead *aead) {
    const uint64_t max_size = ((uint64_t)1 << 36) - 32;
    size_t tag = aead->tag_size;
    if (aead->nonce_size == 0 || size > max_size ||
        !(tag == 4 || tag == 8 || (tag >= 12 && tag <= BLOCK))) {
        return SIGMOTE_ERR_ARGUMENT;
    }
    *state = (gcm){.aes = aes, .counter[BLOCK - 1] = 1};
    sigmote_aes_ecb_encrypt(aes, state->key, state->key, 1);
    if (aead->nonce_size == 12) {
        memcpy(state->counter, aead->nonce, 12);
    } else {
        ghash(state, NULL, 0, aead->nonce, aead->nonce_size);
        memcpy(state->counter, state->hash, BLOCK);
    }
    sigmote_aes_ctr32(aes, state->counter, state->mask, state->mask, BLOCK);
    return SIGMOTE_OK;
}

/* Leaves the tag in `hash`. */
static void authenticate(gcm *state, const uint8_t *cipher, size_t size, const sigmote_aead *aead) {
    ghash(state, aead->associated, aead->associated_size, cipher, size);
    xor_bytes(state->hash, state->hash, state->mask, BLOCK);
}

static sigmote_status finish(gcm *state, uint8_t *out, size_t size, sigmote_status status) {
    if (status != SIGMOTE_OK && size > 0) {
        sigmote_wipe(out, size);
    }
    sigmote_wipe(state, sizeof *state);
    return status;
}

sigmote_status sigmote_aes_gcm_seal(const sigmote_aes *aes, uint8_t *out, const uint8_t *in,
                                    size_t size, const sigmote_aead *aead) {
    gcm state;
    sigmote_status status = start(&state, aes, size, aead);
    if (status == SIGMOTE_OK) {
        sigmote_aes_ctr32(aes, state.counter, out, in, size);
        authenticate(&state, out, size, aead);
        memcpy(out + size, state.hash, aead->tag_size);
    }
    return finish(&state, out, size, status);
}

/* Nothing is decrypted before the tag is known to be right. */
sigmote_status sigmote_aes_gcm_open(const sigmote_aes *aes, uint8_t *out, const uint8_t *in,
                                    size_t size, const sigmote_aead *aead) {
    gcm state;
    sigmote_status status = start(&state, aes, size, aead);
    if (status == SIGMOTE_OK) {
        authenticate(&state, in, size, aead);
        if (secrets_equal(state.hash, in + size, aead->tag_size)) {
            sigmote_aes_ctr32(aes, state.counter, out, in, size);
        } else {
            status = SIGMOTE_ERR_TAG;
        }
    }
    return finish(&state, out, size, status);
}
