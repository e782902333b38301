/* The same work as aes_ours.c. The cipher is fetched and keyed once; a message only sets its IV. */
#define OPENSSL_SUPPRESS_DEPRECATED
#include "timer.h"
#include <openssl/cmac.h>
#include <openssl/evp.h>

static EVP_CIPHER_CTX *context;

static void start(const char *name, const uint8_t *data, int encrypt) {
    if (context == NULL) {
        context = EVP_CIPHER_CTX_new();
        EVP_CipherInit_ex(context, EVP_CIPHER_fetch(NULL, name, NULL), NULL, NULL, NULL, encrypt);
        if (EVP_CIPHER_CTX_get_mode(context) == EVP_CIPH_CCM_MODE) {
            EVP_CIPHER_CTX_ctrl(context, EVP_CTRL_AEAD_SET_IVLEN, 12, NULL);
            EVP_CIPHER_CTX_ctrl(context, EVP_CTRL_AEAD_SET_TAG, 16, NULL);
        }
        EVP_CipherInit_ex(context, NULL, NULL, data, NULL, encrypt);
    }
    EVP_CipherInit_ex(context, NULL, NULL, NULL, data, encrypt);
}

#define PLAIN(function, name, encrypt)                                     \
    static void function(uint8_t *out, const uint8_t *data, size_t size) { \
        int written;                                                       \
        start(name, data, encrypt);                                        \
        EVP_CipherUpdate(context, out, &written, data, (int)size);         \
    }

#define WITH_TAG(function, name)                                           \
    static void function(uint8_t *out, const uint8_t *data, size_t size) { \
        int written;                                                       \
        start(name, data, 1);                                              \
        EVP_CipherUpdate(context, out, &written, data, (int)size);         \
        EVP_CipherFinal_ex(context, out + written, &written);              \
        EVP_CIPHER_CTX_ctrl(context, EVP_CTRL_AEAD_GET_TAG, 16, out);      \
    }

PLAIN(ecb, "AES-128-ECB", 1)
PLAIN(cbc, "AES-128-CBC", 1)
PLAIN(cbc_decrypt, "AES-128-CBC", 0)
PLAIN(ctr, "AES-128-CTR", 1)
PLAIN(xts, "AES-128-XTS", 1)
WITH_TAG(ccm, "AES-128-CCM")
WITH_TAG(gcm, "AES-128-GCM")
WITH_TAG(gcm256, "AES-256-GCM")

static void cmac(uint8_t *out, const uint8_t *data, size_t size) {
    static CMAC_CTX *mac;
    size_t written;
    if (mac == NULL) {
        mac = CMAC_CTX_new();
        CMAC_Init(mac, data, 16, EVP_aes_128_cbc(), NULL);
    }
    CMAC_Init(mac, NULL, 0, NULL, NULL);
    CMAC_Update(mac, data, size);
    CMAC_Final(mac, out, &written);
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
    {0},
};
