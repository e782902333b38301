/* The linter runs without the peer's headers, of which this is one. */
#if __has_include(<secp256k1_silentpayments.h>)
#include <secp256k1_preallocated.h>
#include <secp256k1_recovery.h>
#include <stdint.h>
#include <string.h>

typedef struct signer {
    secp256k1_context *context;
    uint8_t secret[32];
    _Alignas(16) uint8_t memory[512];
} signer;

/* In place of the library's own, which would link stdio. */
void secp256k1_default_illegal_callback_fn(const char *message, void *data) {
    __builtin_trap();
}

void secp256k1_default_error_callback_fn(const char *message, void *data) {
    __builtin_trap();
}

void secp256k1_open(signer *key, const uint8_t secret[32]) {
    key->context = secp256k1_context_preallocated_create(key->memory, SECP256K1_CONTEXT_NONE);
    memcpy(key->secret, secret, 32);
}

void sign(signer *key, uint8_t out[65], const uint8_t digest[32]) {
    secp256k1_ecdsa_recoverable_signature signature;
    int id;
    secp256k1_ecdsa_sign_recoverable(key->context, &signature, digest, key->secret, NULL, NULL);
    secp256k1_ecdsa_recoverable_signature_serialize_compact(key->context, out, &id, &signature);
    out[64] = (uint8_t)id;
}

/* It takes only a low s, and ours takes both. */
int verify(signer *key, const uint8_t point[65], const uint8_t digest[32],
           const uint8_t bytes[64]) {
    secp256k1_pubkey public_key;
    secp256k1_ecdsa_signature signature;
    if (!secp256k1_ec_pubkey_parse(key->context, &public_key, point, 65) ||
        !secp256k1_ecdsa_signature_parse_compact(key->context, &signature, bytes)) {
        return 0;
    }
    secp256k1_ecdsa_signature_normalize(key->context, &signature, &signature);
    return secp256k1_ecdsa_verify(key->context, &signature, digest, &public_key);
}
#endif
