/* Each back end against the other, at every size, in buffers that have no spare byte. */
#include "support/unhex.h"
#include <sigmote/aes.h>

enum { LONGEST = 300 };

typedef sigmote_status (*aead_function)(const sigmote_aes *, uint8_t *, const uint8_t *, size_t,
                                        const sigmote_aead *);

static const uint8_t zeros[LONGEST];
static uint64_t seed = 1;

static uint8_t *random_buffer(size_t size) {
    uint8_t *buffer = malloc(size + (size == 0));
    CHECK(buffer != NULL);
    random_fill(&seed, buffer, size);
    return buffer;
}

/* FIPS 197, appendix C. */
static void test_known_blocks(sigmote_cpu cpu) {
    uint8_t key[32], block[16];
    sigmote_aes aes;
    unhex(key, "000102030405060708090a0b0c0d0e0f101112131415161718191a1b1c1d1e1f");
    unhex(block, "00112233445566778899aabbccddeeff");
    CHECK_OK(sigmote_aes_init_on(&aes, cpu, key, 16));
    sigmote_aes_ecb_encrypt(&aes, block, block, 1);
    CHECK_HEX(block, 16, "69c4e0d86a7b0430d8cdb78070b4c55a");
    sigmote_aes_ecb_decrypt(&aes, block, block, 1);
    CHECK_OK(sigmote_aes_init_on(&aes, cpu, key, 32));
    sigmote_aes_ecb_encrypt(&aes, block, block, 1);
    CHECK_HEX(block, 16, "8ea2b7ca516745bfeafc49904b496089");
    CHECK_STATUS(sigmote_aes_init_on(&aes, cpu, key, 24), SIGMOTE_ERR_KEY);
    CHECK_BYTES(&aes, zeros, sizeof aes);
}

static void test_unauthenticated(const sigmote_aes_xts *one, const sigmote_aes_xts *other,
                                 size_t size) {
    uint8_t *plain = random_buffer(size), *out = random_buffer(size), ivs[2][16] = {{1}, {1}};
    size_t blocks = size / 16;
    sigmote_aes_ecb_encrypt(&one->data, out, plain, blocks);
    sigmote_aes_cbc_encrypt(&one->data, ivs[0], out, out, blocks);
    sigmote_aes_cbc_decrypt(&other->data, ivs[1], out, out, blocks);
    sigmote_aes_ecb_decrypt(&other->data, out, out, blocks);
    CHECK_BYTES(out, plain, 16 * blocks);
    CHECK_BYTES(ivs[0], ivs[1], 16);

    sigmote_aes_ctr ctr;
    size_t split = random_below(&seed, (uint32_t)size + 1);
    memset(ivs[0] + 3, 0xff, 12);
    sigmote_aes_ctr_init(&ctr, &one->data, ivs[0]);
    sigmote_aes_ctr_update(&ctr, out, plain, size);
    sigmote_aes_ctr_init(&ctr, &other->data, ivs[0]);
    sigmote_aes_ctr_update(&ctr, out, out, split);
    sigmote_aes_ctr_update(&ctr, out + split, out + split, size - split);
    CHECK_BYTES(out, plain, size);

    sigmote_status expected = size < 16 ? SIGMOTE_ERR_ARGUMENT : SIGMOTE_OK;
    CHECK_STATUS(sigmote_aes_xts_encrypt(one, out, plain, size, ivs[0]), expected);
    CHECK_STATUS(sigmote_aes_xts_decrypt(other, out, out, size, ivs[0]), expected);
    CHECK_BYTES(out, size < 16 ? zeros : plain, size);
    free(plain);
    free(out);
}

static void test_cmac(const sigmote_aes *one, const sigmote_aes *other, size_t size) {
    uint8_t *message = random_buffer(size), tag[16];
    sigmote_aes_cmac cmac;
    sigmote_aes_cmac_init(&cmac, one);
    sigmote_aes_cmac_update(&cmac, message, size);
    sigmote_aes_cmac_final(&cmac, tag);
    sigmote_aes_cmac_init(&cmac, other);
    sigmote_aes_cmac_update(&cmac, message, size);
    bool allowed = size % 18 >= 4 && size % 18 <= 16;
    CHECK_STATUS(sigmote_aes_cmac_verify(&cmac, tag, size % 18),
                 allowed ? SIGMOTE_OK : SIGMOTE_ERR_ARGUMENT);
    CHECK_BYTES(&cmac, zeros, sizeof cmac);
    free(message);
}

static void test_aead(const sigmote_aes *one, const sigmote_aes *other, size_t size,
                      aead_function seal, aead_function open) {
    uint8_t *plain = random_buffer(size), *out = random_buffer(size);
    uint8_t *sealed = random_buffer(size + 12), *nonce = random_buffer(7 + size % 7);
    sigmote_aead aead = {nonce, 7 + size % 7, size % 2 ? plain : NULL, size % 2 * size, 12};
    CHECK_OK(seal(one, sealed, plain, size, &aead));
    size_t altered = random_below(&seed, (uint32_t)size + 12);
    sealed[altered] ^= 4;
    CHECK_STATUS(open(other, out, sealed, size, &aead), SIGMOTE_ERR_TAG);
    CHECK_BYTES(out, zeros, size);
    sealed[altered] ^= 4;
    CHECK_OK(open(other, sealed, sealed, size, &aead));
    CHECK_BYTES(sealed, plain, size);
    aead.tag_size = 0;
    CHECK_STATUS(open(other, sealed, sealed, size, &aead), SIGMOTE_ERR_ARGUMENT);
    CHECK_BYTES(sealed, zeros, size);
    free(plain);
    free(out);
    free(sealed);
    free(nonce);
}

int main(void) {
    const sigmote_cpu cpus[2] = {0, sigmote_cpu_detect()};
    test_known_blocks(cpus[0]);
    test_known_blocks(cpus[1]);
    for (size_t size = 0; size <= LONGEST; size++) {
        uint8_t key[64];
        sigmote_aes_xts keys[2];
        size_t key_size = 32U << random_below(&seed, 2);
        random_fill(&seed, key, sizeof key);
        CHECK_STATUS(sigmote_aes_xts_init(keys, zeros, key_size), SIGMOTE_ERR_KEY);
        CHECK_OK(sigmote_aes_xts_init_on(&keys[0], cpus[0], key, key_size));
        CHECK_OK(sigmote_aes_xts_init_on(&keys[1], cpus[1], key, key_size));
        for (size_t i = 0; i < 2; i++) {
            const sigmote_aes *one = &keys[i].data, *other = &keys[1 - i].data;
            test_unauthenticated(&keys[i], &keys[1 - i], size);
            test_cmac(one, other, size);
            test_aead(one, other, size, sigmote_aes_gcm_seal, sigmote_aes_gcm_open);
            test_aead(one, other, size, sigmote_aes_ccm_seal, sigmote_aes_ccm_open);
        }
    }
}
