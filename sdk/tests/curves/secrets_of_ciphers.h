/* The part of secrets.c that runs AES, the random generator and HPKE. */
#ifndef SIGMOTE_TESTS_SECRETS_OF_CIPHERS_H
#define SIGMOTE_TESTS_SECRETS_OF_CIPHERS_H

#include "support/check.h"
#include <sigmote/hpke.h>
#include <sigmote/random.h>
#include <valgrind/memcheck.h>

enum { MESSAGE_BLOCKS = 13, MESSAGE_SIZE = MESSAGE_BLOCKS * SIGMOTE_AES_BLOCK + 5 };

static sigmote_status read_noise(void *context, uint8_t *out, size_t size) {
    random_fill(context, out, size);
    VALGRIND_MAKE_MEM_UNDEFINED(out, size);
    return SIGMOTE_OK;
}

static void use_plain_modes(const sigmote_aes *aes, const uint8_t *secret) {
    uint8_t out[MESSAGE_SIZE], iv[16] = {0};
    sigmote_aes_ctr ctr;
    sigmote_aes_cmac cmac;
    sigmote_aes_ctr_init(&ctr, aes, iv);
    sigmote_aes_ctr_update(&ctr, out, secret, MESSAGE_SIZE);
    sigmote_aes_ecb_encrypt(aes, out, secret, MESSAGE_BLOCKS);
    sigmote_aes_ecb_decrypt(aes, out, secret, MESSAGE_BLOCKS);
    sigmote_aes_cbc_encrypt(aes, iv, out, secret, MESSAGE_BLOCKS);
    sigmote_aes_cbc_decrypt(aes, iv, out, secret, MESSAGE_BLOCKS);
    sigmote_aes_cmac_init(&cmac, aes);
    sigmote_aes_cmac_update(&cmac, secret, MESSAGE_SIZE);
    CHECK_STATUS(sigmote_aes_cmac_verify(&cmac, secret, 16), SIGMOTE_ERR_TAG);
}

/* With a nonce of 13 bytes, even GCM's counter depends on the key. */
static void use_aead(const sigmote_aes *aes, const uint8_t *secret) {
    uint8_t out[MESSAGE_SIZE + 16];
    const sigmote_aead aead = {secret, 13, secret, 21, 16};
    CHECK_OK(sigmote_aes_gcm_seal(aes, out, secret, MESSAGE_SIZE, &aead));
    CHECK_OK(sigmote_aes_gcm_open(aes, out, out, MESSAGE_SIZE, &aead));
    CHECK_STATUS(sigmote_aes_gcm_open(aes, out, secret, MESSAGE_SIZE, &aead), SIGMOTE_ERR_TAG);
    CHECK_OK(sigmote_aes_ccm_seal(aes, out, secret, MESSAGE_SIZE, &aead));
    CHECK_OK(sigmote_aes_ccm_open(aes, out, out, MESSAGE_SIZE, &aead));
    CHECK_STATUS(sigmote_aes_ccm_open(aes, out, secret, MESSAGE_SIZE, &aead), SIGMOTE_ERR_TAG);
}

static void use_hpke(const uint8_t *secret) {
    uint8_t enc[65], out[MESSAGE_SIZE + 16];
    sigmote_software_key key;
    sigmote_hpke hpke;
    CHECK_OK(sigmote_software_key_init(&key, sigmote_p256(), secret));
    CHECK_OK(sigmote_hpke_sender(&hpke, enc, key.key.public_key, secret + 32, NULL, 0));
    CHECK_OK(sigmote_hpke_seal(&hpke, out, secret, MESSAGE_SIZE, NULL, 0));
    CHECK_OK(sigmote_hpke_recipient(&hpke, &key, enc, NULL, 0));
    CHECK_OK(sigmote_hpke_open(&hpke, out, out, MESSAGE_SIZE, NULL, 0));
}

static void use_random(void) {
    uint8_t out[40];
    uint64_t noise = 1;
    sigmote_random random;
    CHECK_OK(sigmote_random_init(&random, &(sigmote_entropy){&noise, read_noise}, 2));
    random.reseed_interval = 1;
    CHECK_OK(sigmote_random_read(&random, out, sizeof out));
    CHECK_OK(sigmote_random_read(&random, out, sizeof out));
}

/* `secret` has at least MESSAGE_SIZE + 16 bytes. */
static void use_ciphers(sigmote_cpu cpu, const uint8_t *secret) {
    for (size_t size = 16; size <= 32; size += 16) {
        uint8_t out[MESSAGE_SIZE];
        sigmote_aes_xts xts;
        CHECK_OK(sigmote_aes_xts_init_on(&xts, cpu, secret, 2 * size));
        CHECK_OK(sigmote_aes_xts_encrypt(&xts, out, secret, MESSAGE_SIZE, secret));
        CHECK_OK(sigmote_aes_xts_decrypt(&xts, out, secret, MESSAGE_SIZE, secret));
        use_plain_modes(&xts.data, secret);
        use_aead(&xts.data, secret);
    }
    use_random();
    use_hpke(secret);
}

#endif
