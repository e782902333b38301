/* The linter runs without the peer's headers, of which this is one. */
#if __has_include(<secp256k1_silentpayments.h>)
#include "crypto/hash/sha256.h"
#include "timer.h"
#include <secp256k1_preallocated.h>
#include <secp256k1_recovery.h>

static secp256k1_context *context;
static secp256k1_pubkey public_key;

static void prepare(const inputs *in) {
    void *memory = malloc(secp256k1_context_preallocated_size(SECP256K1_CONTEXT_NONE));
    require(memory != NULL);
    context = secp256k1_context_preallocated_create(memory, SECP256K1_CONTEXT_NONE);
#ifdef __x86_64__
    if (sigmote_cpu_detect() & SIGMOTE_CPU_SHA) {
        secp256k1_context_set_sha256_compression(context, sigmote_sha256_blocks_shani);
    }
#endif
    require(secp256k1_ec_pubkey_create(context, &public_key, in->key.data));
}

static void sign(bytes *out, const inputs *in, uint8_t number) {
    secp256k1_ecdsa_recoverable_signature signature;
    uint8_t digest[32];
    int id;
    vary(digest, in, number);
    require(
        secp256k1_ecdsa_sign_recoverable(context, &signature, digest, in->key.data, NULL, NULL));
    secp256k1_ecdsa_recoverable_signature_serialize_compact(context, out->data, &id, &signature);
    out->data[64] = (uint8_t)id;
    out->size = 65;
}

static void verify(bytes *out, const inputs *in, uint8_t number) {
    (void)number;
    secp256k1_ecdsa_signature signature;
    require(secp256k1_ecdsa_signature_parse_compact(context, &signature, in->data.data));
    out->data[0] =
        (uint8_t)secp256k1_ecdsa_verify(context, &signature, in->digest.data, &public_key);
    out->size = 1;
}

int main(int count, char **words) {
    const operation operations[] = {{"secp256k1_sign", sign}, {"secp256k1_verify", verify}, {0}};
    return run(count, words, prepare, operations);
}
#endif
