/* The key schedule, and the two modes that take whole blocks. */
#include "crypto/aes/aes.h"

/* A word is a column, with row 0 in its low byte. */
static void expand(sigmote_aes *aes, const uint8_t *key, size_t words,
                   uint32_t (*sub_word)(uint32_t)) {
    uint32_t *schedule = aes->round_keys;
    uint32_t constant = 1;
    for (size_t i = 0; i < words; i++) {
        schedule[i] = load_le32(key + 4 * i);
    }
    for (size_t i = words; i <= 4 * aes->rounds; i += 4) {
        uint32_t word = sub_word(schedule[i - 1]);
        if ((i & (words - 1)) == 0) {
            word = (word >> 8 | word << 24) ^ constant;
            constant = constant == 0x80 ? 0x1b : constant << 1;
        }
        for (size_t j = i; j < i + 4; j++) {
            word ^= schedule[j - words];
            schedule[j] = word;
        }
    }
}

static void make_keys(sigmote_aes *aes, const uint8_t *key, size_t words) {
    PREFER_AESNI(aes, expand(aes, key, words, sigmote_aesni_sub_word));
    expand(aes, key, words, sigmote_aes_sliced_sub_word);
    sigmote_aes_sliced_keys(aes);
}

sigmote_status sigmote_aes_init_on(sigmote_aes *aes, sigmote_cpu cpu, const uint8_t *key,
                                   size_t size) {
    memset(aes, 0, sizeof *aes);
    if (size != 16 && size != 32) {
        return SIGMOTE_ERR_KEY;
    }
    aes->rounds = size == 16 ? 10 : 14;
    aes->cpu = cpu;
    make_keys(aes, key, size / 4);
    return SIGMOTE_OK;
}

sigmote_status sigmote_aes_init(sigmote_aes *aes, const uint8_t *key, size_t size) {
    return sigmote_aes_init_on(aes, sigmote_cpu_detect(), key, size);
}

void sigmote_aes_ecb_encrypt(const sigmote_aes *aes, uint8_t *out, const uint8_t *in,
                             size_t blocks) {
    PREFER_AESNI(aes, sigmote_aesni_encrypt(aes, out, in, blocks));
    sigmote_aes_sliced_encrypt(aes, out, in, blocks);
}

void sigmote_aes_ecb_decrypt(const sigmote_aes *aes, uint8_t *out, const uint8_t *in,
                             size_t blocks) {
    PREFER_AESNI(aes, sigmote_aesni_decrypt(aes, out, in, blocks));
    sigmote_aes_sliced_decrypt(aes, out, in, blocks);
}

void sigmote_aes_chain(const sigmote_aes *aes, uint8_t chain[16], uint8_t *out, const uint8_t *in,
                       size_t blocks) {
    PREFER_AESNI(aes, sigmote_aesni_chain(aes, chain, out, in, blocks));
    for (size_t i = 0; i < blocks; i++) {
        xor_bytes(chain, chain, in + i * BLOCK, BLOCK);
        sigmote_aes_sliced_encrypt(aes, chain, chain, 1);
        if (out != NULL) {
            memcpy(out + i * BLOCK, chain, BLOCK);
        }
    }
}

void sigmote_aes_cbc_encrypt(const sigmote_aes *aes, uint8_t iv[16], uint8_t *out,
                             const uint8_t *in, size_t blocks) {
    sigmote_aes_chain(aes, iv, out, in, blocks);
}

void sigmote_aes_cbc_decrypt(const sigmote_aes *aes, uint8_t iv[16], uint8_t *out,
                             const uint8_t *in, size_t blocks) {
    PREFER_AESNI(aes, sigmote_aesni_unchain(aes, iv, out, in, blocks));
    for (size_t at = 0; at < blocks * BLOCK; at += 2 * BLOCK) {
        size_t size = min_size(blocks * BLOCK - at, 2 * BLOCK);
        uint8_t chain[3 * BLOCK];
        memcpy(chain, iv, BLOCK);
        memcpy(chain + BLOCK, in + at, size);
        sigmote_aes_sliced_decrypt(aes, out + at, in + at, size / BLOCK);
        xor_bytes(out + at, out + at, chain, size);
        memcpy(iv, chain + size, BLOCK);
    }
}
