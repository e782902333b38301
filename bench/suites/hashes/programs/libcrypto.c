/* AWS-LC or OpenSSL through their fastest calls: no look-up, allocation or wipe for each message.
 */
#define OPENSSL_SUPPRESS_DEPRECATED
#include "timer.h"
#include <openssl/evp.h>
#include <openssl/sha.h>

static void sha256(uint8_t *out, const uint8_t *data, size_t size) {
    SHA256_CTX context;
    SHA256_Init(&context);
    SHA256_Update(&context, data, size);
    SHA256_Final(out, &context);
}

static void sha512(uint8_t *out, const uint8_t *data, size_t size) {
    SHA512_CTX context;
    SHA512_Init(&context);
    SHA512_Update(&context, data, size);
    SHA512_Final(out, &context);
}

#ifdef OPENSSL_IS_AWSLC
#define SPONGE_NAME "keccak256"
#define SPONGE EVP_keccak256()
#else
#define SPONGE_NAME "sha3_256"
#define SPONGE EVP_MD_fetch(NULL, "SHA3-256", NULL)
#endif

static void sponge(uint8_t *out, const uint8_t *data, size_t size) {
    static EVP_MD_CTX *context;
    static const EVP_MD *algorithm;
    if (context == NULL) {
        context = EVP_MD_CTX_new();
        algorithm = SPONGE;
    }
    EVP_DigestInit_ex(context, algorithm, NULL);
    EVP_DigestUpdate(context, data, size);
    EVP_DigestFinal_ex(context, out, NULL);
}

const operation operations[] = {
    {"sha256", sha256, 1}, {"sha512", sha512, 1}, {SPONGE_NAME, sponge, 1}, {0}};
