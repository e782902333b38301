/* The linter runs without the peer's headers, of which this is one. */
#if __has_include(<secp256k1_silentpayments.h>)
#include "crypto/hash/sha256.h"
#include "timer.h"
#include <secp256k1_preallocated.h>
#include <secp256k1_recovery.h>

static secp256k1_context *context;
static secp256k1_pubkey public_key;
static bytes signatures[CALLS];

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
    gather(signatures, in, sign);
}

static void verify(bytes *out, const inputs *in, uint8_t number) {
    secp256k1_ecdsa_signature signature;
    uint8_t digest[32];
    vary(digest, in, number);
    require(secp256k1_ecdsa_signature_parse_compact(context, &signature, signatures[number].data));
    require(secp256k1_ecdsa_verify(context, &signature, digest, &public_key));
    out->data[0] = out->size = 1;
}

static void recover(bytes *out, const inputs *in, uint8_t number) {
    const uint8_t *given = signatures[number].data;
    secp256k1_ecdsa_recoverable_signature signature;
    secp256k1_pubkey signer;
    uint8_t digest[32];
    vary(digest, in, number);
    require(
        secp256k1_ecdsa_recoverable_signature_parse_compact(context, &signature, given, given[64]));
    require(secp256k1_ecdsa_recover(context, &signer, &signature, digest));
    out->size = 65;
    secp256k1_ec_pubkey_serialize(context, out->data, &out->size, &signer,
                                  SECP256K1_EC_UNCOMPRESSED);
}

int main(int count, char **words) {
    const operation operations[] = {{"secp256k1_sign", sign},
                                    {"secp256k1_verify", verify},
                                    {"secp256k1_recover", recover},
                                    {0}};
    return run(count, words, prepare, operations);
}
#endif
