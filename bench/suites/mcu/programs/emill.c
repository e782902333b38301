/* The linter runs without the peer's headers. */
#if __has_include(<p256-cortex-m4.h>)
#include <p256-cortex-m4.h>

void p256_open(uint32_t key[8], const uint8_t secret[32]) {
    p256_convert_endianness(key, secret, 32);
}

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
#endif
