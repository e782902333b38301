/* The work of Leonardi et al., by any software, and the SDK as one of those. */
#include "workload.h"
#include <sigmote/hex.h>
#include <string.h>

size_t bulk_hash(job_context *job) {
    sigmote_guest_stage(SIGMOTE_STAGE_HASH);
    job->software->hash(job, job->out, job->algorithm, job->payload, job->size);
    return job->algorithm->size;
}

size_t bulk_aes(job_context *job) {
    sigmote_guest_stage(SIGMOTE_STAGE_CIPHER);
    job->software->encrypt(job, job->out, job->algorithm, job->payload, job->size);
    return job->size + (job->algorithm->function == SIGMOTE_LINUX_AES_GCM ? 16 : 0);
}

static void pad_key(uint8_t block[64], uint8_t pad) {
    memset(block, pad, 64);
    for (size_t i = 0; i < 16; i++) {
        block[i] ^= test_key[16 + i];
    }
}

/* AES-128-CTR, then HMAC-SHA-256 of the IV and the ciphertext under the key's other half. */
size_t sensor_message(job_context *job) {
    static const algorithm *cipher, *hash;
    if (cipher == NULL) {
        cipher = find_algorithm("aes-128-ctr");
        hash = find_algorithm("sha256");
    }
    sigmote_guest_stage(SIGMOTE_STAGE_CIPHER);
    job->software->encrypt(job, job->out, cipher, job->payload, job->size);

    sigmote_guest_stage(SIGMOTE_STAGE_HASH);
    uint8_t *inner = job->out - 64 - sizeof test_iv;
    uint8_t outer[64 + 32];
    pad_key(inner, 0x36);
    memcpy(inner + 64, test_iv, sizeof test_iv);
    job->software->hash(job, outer + 64, hash, inner, 64 + sizeof test_iv + job->size);
    pad_key(outer, 0x5c);
    job->software->hash(job, job->out + job->size, hash, outer, sizeof outer);
    return job->size + 32;
}

/* The image's digest, and whether its P-256 signature holds. */
size_t firmware_update(job_context *job) {
    sigmote_signature signature = {0};
    sigmote_guest_check(sigmote_hex_decode((uint8_t *)&signature, 64, job->context, 128),
                        "reading the signature");
    sigmote_guest_stage(SIGMOTE_STAGE_HASH);
    job->software->hash(job, job->out, job->algorithm, job->payload, job->size);
    sigmote_guest_stage(SIGMOTE_STAGE_VERIFY);
    job->out[32] = job->software->verify(job, job->out, &signature);
    return 33;
}

static void hash(job_context *job, uint8_t *out, const algorithm *hash, const uint8_t *in,
                 size_t size) {
    sigmote_source message = sigmote_source_buffer(in, size);
    sigmote_guest_check(sigmote_linux_hash(&job->hardware, out, hash->function, &message),
                        "hashing");
}

static void encrypt(job_context *job, uint8_t *out, const algorithm *cipher, const uint8_t *in,
                    size_t size) {
    sigmote_linux_cipher how = {.mode = cipher->function,
                                .key = test_key,
                                .key_size = cipher->size,
                                .iv = test_iv,
                                .aead = {.nonce = test_iv, .nonce_size = 12, .tag_size = 16}};
    sigmote_guest_check(sigmote_linux_aes(&job->hardware, out, in, size, &how), "encrypting");
}

bool verify_by_sdk(job_context *job, const uint8_t digest[32], const sigmote_signature *signature) {
    return sigmote_linux_verify(&job->hardware, sigmote_p256(), job->signer->public_key, digest,
                                signature) == SIGMOTE_OK;
}

const software tuned_software = {"tuned", hash, encrypt, verify_by_sdk};
