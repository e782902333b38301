/* The linter runs without the peer's headers. */
#if __has_include(<p256-cortex-m4.h>)
#include <p256-cortex-m4.h>

void p256_open(uint32_t key[8], const uint8_t secret[32]) {
    p256_convert_endianness(key, secret, 32);
}

#if include_p256_sign
/* Like ours, it takes and gives big-endian bytes. */
void sign_with_nonce(const uint32_t key[8], uint8_t out[64], const uint8_t digest[32],
                     const uint8_t nonce[32]) {
    uint32_t k[8], r[8], s[8];
    p256_convert_endianness(k, nonce, 32);
    if (p256_sign(r, s, digest, 32, key, k)) {
        p256_convert_endianness(out, r, 32);
        p256_convert_endianness(out + 32, s, 32);
    }
}
#else
/* It checks that the key is on the curve, as ours does. */
int verify(const uint32_t key[8], const uint8_t signer[65], const uint8_t digest[32],
           const uint8_t signature[64]) {
    uint32_t x[8], y[8], r[8], s[8];
    p256_convert_endianness(x, signer + 1, 32);
    p256_convert_endianness(y, signer + 33, 32);
    p256_convert_endianness(r, signature, 32);
    p256_convert_endianness(s, signature + 32, 32);
    return p256_verify(x, y, digest, 32, r, s);
}
#endif
#endif
