/* The kernel's Crypto API, through libkcapi. Each message pays for its own sockets. */
#include "workload.h"
#include <errno.h>
#include <kcapi.h>
#include <string.h>

static void check(long result, const char *doing) {
    if (result < 0) {
        sigmote_guest_fail("libkcapi failed in %s: %s", doing, strerror((int)-result));
    }
}

static size_t next_part(size_t left, size_t chunk) {
    return chunk > 0 && left > chunk ? chunk : left;
}

/* The plain name gets the implementation of highest priority, which is the driver's. */
const char *crypto_api_name(const job_context *job, char out[64], const algorithm *chosen) {
    const char *generic = job->offload == OFFLOAD_ALWAYS ? "" : "-generic";
    const char *mode = chosen->name + strlen("aes-128-");
    if (chosen->function <= SIGMOTE_LINUX_KECCAK256) {
        stpcpy(stpcpy(out, chosen->name), generic);
    } else if (chosen->function == SIGMOTE_LINUX_AES_GCM && generic[0] != '\0') {
        return "gcm_base(ctr(aes-generic),ghash-generic)";
    } else {
        stpcpy(stpcpy(stpcpy(stpcpy(out, mode), "(aes"), generic), ")");
    }
    return out;
}

static void hash(job_context *job, uint8_t *out, const algorithm *hash, const uint8_t *in,
                 size_t size) {
    struct kcapi_handle *handle;
    char name[64];
    sigmote_guest_stage(SIGMOTE_STAGE_SETUP);
    check(kcapi_md_init(&handle, crypto_api_name(job, name, hash), 0), name);
    sigmote_guest_stage(SIGMOTE_STAGE_HASH);
    if (job->chunk == 0) {
        check(kcapi_md_digest(handle, in, size, out, hash->size), "hashing");
    } else {
        for (size_t at = 0; at < size; at += job->chunk) {
            check(kcapi_md_update(handle, in + at, next_part(size - at, job->chunk)), "hashing");
        }
        check(kcapi_md_final(handle, out, hash->size), "hashing");
    }
    sigmote_guest_stage(SIGMOTE_STAGE_SETUP);
    kcapi_md_destroy(handle);
}

static void seal(const char *name, uint8_t *out, const algorithm *cipher, const uint8_t *in,
                 size_t size) {
    struct kcapi_handle *handle;
    check(kcapi_aead_init(&handle, name, 0), name);
    check(kcapi_aead_setkey(handle, test_key, (uint32_t)cipher->size), "setting the key");
    check(kcapi_aead_settaglen(handle, 16), "setting the tag's size");
    sigmote_guest_stage(SIGMOTE_STAGE_CIPHER);
    check(kcapi_aead_encrypt(handle, in, size, test_iv, out, size + 16, KCAPI_ACCESS_HEURISTIC),
          "encrypting");
    sigmote_guest_stage(SIGMOTE_STAGE_SETUP);
    kcapi_aead_destroy(handle);
}

static void encrypt(job_context *job, uint8_t *out, const algorithm *cipher, const uint8_t *in,
                    size_t size) {
    struct kcapi_handle *handle;
    char name[64];
    sigmote_guest_stage(SIGMOTE_STAGE_SETUP);
    if (cipher->function == SIGMOTE_LINUX_AES_GCM) {
        seal(crypto_api_name(job, name, cipher), out, cipher, in, size);
        return;
    }
    check(kcapi_cipher_init(&handle, crypto_api_name(job, name, cipher), 0), name);
    check(kcapi_cipher_setkey(handle, test_key, (uint32_t)cipher->size), "setting the key");
    sigmote_guest_stage(SIGMOTE_STAGE_CIPHER);
    const uint8_t *iv = cipher->function == SIGMOTE_LINUX_AES_ECB ? NULL : test_iv;
    check(kcapi_cipher_stream_init_enc(handle, iv, NULL, 0), "starting");
    size_t chunk = next_part(CIPHER_CHUNK_MAX, job->chunk);
    for (size_t at = 0; at < size; at += chunk) {
        struct iovec from = {(void *)(in + at), next_part(size - at, chunk)};
        struct iovec to = {out + at, from.iov_len};
        check(at + chunk < size ? kcapi_cipher_stream_update(handle, &from, 1)
                                : kcapi_cipher_stream_update_last(handle, &from, 1),
              "sending");
        while (to.iov_len > 0) {
            ssize_t got = kcapi_cipher_stream_op(handle, &to, 1);
            check(got == 0 ? -EIO : got, "encrypting");
            to = (struct iovec){(uint8_t *)to.iov_base + got, to.iov_len - (size_t)got};
        }
    }
    sigmote_guest_stage(SIGMOTE_STAGE_SETUP);
    kcapi_cipher_destroy(handle);
}

const software kernel_software = {"kernel", hash, encrypt, verify_by_sdk};
