#include "crypto.h"
#include "block.h"
#include <sigmote/aes.h>

#define MAX_MESSAGE ((16 << 20) + 4096)
#define GCM_NONCE_BYTES 12

static const sigmote_hash_algorithm *const hashes[] = {
    &sigmote_hash_sha224,   &sigmote_hash_sha256,   &sigmote_hash_sha384,
    &sigmote_hash_sha512,   &sigmote_hash_sha3_224, &sigmote_hash_sha3_256,
    &sigmote_hash_sha3_384, &sigmote_hash_sha3_512, &sigmote_hash_keccak256};
static const uint32_t zeros[4];

static sigmote_software_key software;
static sigmote_aes aes;

static const board_device *block_for(uint32_t function) {
    bool allowed = job.offload == OFFLOAD_ALWAYS ||
                   (job.offload == OFFLOAD_ECPM && function == SIGMOTE_BLOCK_ECPM);
    return allowed && function < SIGMOTE_BLOCK_FUNCTION_COUNT ? block_find(function) : NULL;
}

size_t crypto_hash(uint32_t function, void *digest, const void *data, size_t size) {
    enum board_stage before = board_enter(STAGE_HASH);
    const board_device *device = block_for(function);
    bool good = true;
    if (device != NULL) {
        good = block_hash(device, function, hashes[function], digest, data, size);
    } else {
        sigmote_hash_digest(hashes[function], digest, data, size);
    }
    board_enter(before);
    return good ? hashes[function]->digest_size : 0;
}

static bool encrypt_in_software(uint32_t function, uint8_t *out, const uint8_t *data, size_t size) {
    uint8_t iv[16] = {0};
    sigmote_aes_ctr counter;
    switch (function) {
    case SIGMOTE_BLOCK_AES_ECB:
        sigmote_aes_ecb_encrypt(&aes, out, data, size / 16);
        return true;
    case SIGMOTE_BLOCK_AES_CBC:
        sigmote_aes_cbc_encrypt(&aes, iv, out, data, size / 16);
        return true;
    case SIGMOTE_BLOCK_AES_CTR:
        sigmote_aes_ctr_init(&counter, &aes, iv);
        sigmote_aes_ctr_update(&counter, out, data, size);
        return true;
    default:
        return sigmote_aes_gcm_seal(&aes, out, data, size,
                                    &(sigmote_aead){iv, GCM_NONCE_BYTES, NULL, 0, 16}) ==
               SIGMOTE_OK;
    }
}

bool crypto_encrypt(uint32_t function, void *out, const void *data, size_t size) {
    enum board_stage before = board_enter(STAGE_CIPHER);
    const board_device *device = block_for(function);
    bool good = device != NULL ? block_encrypt(device, function, zeros, out, data, size)
                               : encrypt_in_software(function, out, data, size);
    board_enter(before);
    return good;
}

bool crypto_verify(const uint8_t public_key[65], const uint8_t digest[32],
                   const sigmote_signature *signature) {
    enum board_stage before = board_enter(STAGE_VERIFY);
    bool good = sigmote_verify(software.curve, public_key, 65, digest, signature) == SIGMOTE_OK;
    board_enter(before);
    return good;
}

static sigmote_status sign_digest(sigmote_key *key, sigmote_signature *out,
                                  const uint8_t digest[32]) {
    (void)key;
    enum board_stage before = board_enter(STAGE_SIGN);
    const board_device *device = block_for(SIGMOTE_BLOCK_ECPM);
    bool good = device != NULL ? block_sign(device, &software, out, digest)
                               : sigmote_sign_digest(&software.key, out, digest) == SIGMOTE_OK;
    board_enter(before);
    return good ? SIGMOTE_OK : SIGMOTE_ERR_PROVIDER;
}

static bool hash_source(uint32_t function, void *digest, const sigmote_source *source) {
    static __attribute__((section(".noinit"))) uint32_t message[MAX_MESSAGE / 4];
    return source->size <= sizeof message &&
           sigmote_source_read(source, (uint8_t *)message, 0, source->size) == SIGMOTE_OK &&
           crypto_hash(function, digest, message, source->size) != 0;
}

static sigmote_status sign_message(sigmote_key *key, sigmote_signature *out,
                                   sigmote_message_hash hash, const sigmote_source *message) {
    uint32_t digest[8];
    uint32_t function =
        hash == SIGMOTE_MESSAGE_SHA256 ? SIGMOTE_BLOCK_SHA256 : SIGMOTE_BLOCK_KECCAK256;
    return hash_source(function, digest, message) ? sign_digest(key, out, (uint8_t *)digest)
                                                  : SIGMOTE_ERR_PROVIDER;
}

sigmote_key *crypto_prepare(const sigmote_curve *curve, const uint8_t secret[32]) {
    static sigmote_key key;
    for (uint32_t function = 0; function < SIGMOTE_BLOCK_FUNCTION_COUNT; function++) {
        block_find(function);
    }
    if (block_find(SIGMOTE_BLOCK_ECPM) != NULL) {
        block_select_curve(block_find(SIGMOTE_BLOCK_ECPM), curve);
    }
    sigmote_aes_init(&aes, (const uint8_t *)zeros, sizeof zeros);
    sigmote_software_key_init(&software, curve, secret);
    key = software.key;
    key.sign_digest = sign_digest;
    key.sign_message = sign_message;
    return &key;
}
