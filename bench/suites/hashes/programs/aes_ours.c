/* The message also serves as key and nonce. A tag is moved to the front, where it is checked. */
#include "timer.h"
#include <sigmote/aes.h>
#include <string.h>

/* A process runs one operation, so it needs one key. */
static const sigmote_aes *key(const uint8_t *data, size_t size, bool portable) {
    static sigmote_aes aes;
    if (aes.rounds == 0) {
        sigmote_aes_init_on(&aes, portable ? 0 : sigmote_cpu_detect(), data, size);
    }
    return &aes;
}

static void ecb(uint8_t *out, const uint8_t *data, size_t size) {
    sigmote_aes_ecb_encrypt(key(data, 16, false), out, data, size / 16);
}

static void cbc(uint8_t *out, const uint8_t *data, size_t size) {
    uint8_t iv[16];
    sigmote_aes_cbc_encrypt(key(data, 16, false), memcpy(iv, data, 16), out, data, size / 16);
}

static void cbc_decrypt(uint8_t *out, const uint8_t *data, size_t size) {
    uint8_t iv[16];
    sigmote_aes_cbc_decrypt(key(data, 16, false), memcpy(iv, data, 16), out, data, size / 16);
}

static void ctr(uint8_t *out, const uint8_t *data, size_t size) {
    sigmote_aes_ctr context;
    sigmote_aes_ctr_init(&context, key(data, 16, false), data);
    sigmote_aes_ctr_update(&context, out, data, size);
}

static void cmac(uint8_t *out, const uint8_t *data, size_t size) {
    sigmote_aes_cmac context;
    sigmote_aes_cmac_init(&context, key(data, 16, false));
    sigmote_aes_cmac_update(&context, data, size);
    sigmote_aes_cmac_final(&context, out);
}

static void ccm(uint8_t *out, const uint8_t *data, size_t size) {
    const sigmote_aead aead = {data, 12, NULL, 0, 16};
    sigmote_aes_ccm_seal(key(data, 16, false), out, data, size, &aead);
    memcpy(out, out + size, 16);
}

static void gcm(uint8_t *out, const uint8_t *data, size_t size) {
    const sigmote_aead aead = {data, 12, NULL, 0, 16};
    sigmote_aes_gcm_seal(key(data, 16, false), out, data, size, &aead);
    memcpy(out, out + size, 16);
}

static void xts(uint8_t *out, const uint8_t *data, size_t size) {
    static sigmote_aes_xts keys;
    if (keys.data.rounds == 0) {
        sigmote_aes_xts_init(&keys, data, 32);
    }
    sigmote_aes_xts_encrypt(&keys, out, data, size, data);
}

static void gcm256(uint8_t *out, const uint8_t *data, size_t size) {
    key(data, 32, false);
    gcm(out, data, size);
}

static void ctr_portable(uint8_t *out, const uint8_t *data, size_t size) {
    key(data, 16, true);
    ctr(out, data, size);
}

static void gcm_portable(uint8_t *out, const uint8_t *data, size_t size) {
    key(data, 16, true);
    gcm(out, data, size);
}

const operation operations[] = {
    {"aes128_ecb", ecb, 1},
    {"aes128_cbc", cbc, 1},
    {"aes128_cbc_decrypt", cbc_decrypt, 1},
    {"aes128_ctr", ctr, 1},
    {"aes128_cmac", cmac, 1},
    {"aes128_ccm", ccm, 1},
    {"aes128_gcm", gcm, 1},
    {"aes128_xts", xts, 1},
    {"aes256_gcm", gcm256, 1},
    {"aes128_ctr_portable", ctr_portable, 1},
    {"aes128_gcm_portable", gcm_portable, 1},
    {0},
};
