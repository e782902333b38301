/* The linter runs without the peer's source, which is included for a static function. */
#if __has_include(<uECC.c>)
#include <string.h>
#include <uECC.c>

void secp256k1_open(uint8_t key[32], const uint8_t secret[32]) {
    memcpy(key, secret, 32);
}

void sign_with_nonce(const uint8_t key[32], uint8_t out[64], const uint8_t digest[32],
                     const uint8_t nonce[32]) {
    uECC_word_t k[uECC_MAX_WORDS];
    uECC_vli_bytesToNative(k, nonce, 32);
    uECC_sign_with_k(key, digest, 32, k, out, uECC_secp256k1());
}
#endif
