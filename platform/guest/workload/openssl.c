/* OpenSSL at its best: algorithms and keys are fetched once, and a message is one chunk. */
#include "workload.h"
#include <openssl/core_names.h>
#include <openssl/evp.h>
#include <sigmote/der.h>

static void check(bool holds, const char *doing) {
    if (!holds) {
        sigmote_guest_fail("OpenSSL failed in %s", doing);
    }
}

static void hash(job_context *job, uint8_t *out, const algorithm *hash, const uint8_t *in,
                 size_t size) {
    static EVP_MD *fetched;
    (void)job;
    if (fetched == NULL) {
        check((fetched = EVP_MD_fetch(NULL, hash->name, NULL)) != NULL, hash->name);
    }
    check(EVP_Digest(in, size, out, NULL, fetched, NULL) == 1, "hashing");
}

static void encrypt(job_context *job, uint8_t *out, const algorithm *cipher, const uint8_t *in,
                    size_t size) {
    static EVP_CIPHER *fetched;
    (void)job;
    if (fetched == NULL) {
        check((fetched = EVP_CIPHER_fetch(NULL, cipher->name, NULL)) != NULL, cipher->name);
    }
    int written;
    EVP_CIPHER_CTX *context = EVP_CIPHER_CTX_new();
    check(context != NULL && EVP_EncryptInit_ex2(context, fetched, test_key, test_iv, NULL) == 1 &&
              EVP_EncryptUpdate(context, out, &written, in, (int)size) == 1,
          "encrypting");
    if (cipher->function == SIGMOTE_LINUX_AES_GCM) {
        check(EVP_EncryptFinal_ex(context, out + size, &written) == 1 &&
                  EVP_CIPHER_CTX_ctrl(context, EVP_CTRL_AEAD_GET_TAG, 16, out + size) == 1,
              "making the tag");
    }
    EVP_CIPHER_CTX_free(context);
}

static EVP_PKEY_CTX *verifier(uint8_t public_key[65]) {
    OSSL_PARAM parameters[] = {OSSL_PARAM_utf8_string(OSSL_PKEY_PARAM_GROUP_NAME, "P-256", 5),
                               OSSL_PARAM_octet_string(OSSL_PKEY_PARAM_PUB_KEY, public_key, 65),
                               OSSL_PARAM_END};
    EVP_PKEY *key = NULL;
    EVP_PKEY_CTX *context = EVP_PKEY_CTX_new_from_name(NULL, "EC", NULL);
    check(context != NULL && EVP_PKEY_fromdata_init(context) == 1 &&
              EVP_PKEY_fromdata(context, &key, EVP_PKEY_PUBLIC_KEY, parameters) == 1,
          "reading the key");
    EVP_PKEY_CTX_free(context);
    context = EVP_PKEY_CTX_new_from_pkey(NULL, key, NULL);
    check(context != NULL && EVP_PKEY_verify_init(context) == 1, "starting to verify");
    return context;
}

static bool verify(job_context *job, const uint8_t digest[32], const sigmote_signature *signature) {
    static EVP_PKEY_CTX *context;
    if (context == NULL) {
        context = verifier(job->signer->public_key);
    }
    uint8_t der[SIGMOTE_DER_SIGNATURE_MAX];
    size_t size = sigmote_der_encode_signature(der, signature);
    return EVP_PKEY_verify(context, der, size, digest, 32) == 1;
}

const software openssl_software = {"openssl", hash, encrypt, verify};
