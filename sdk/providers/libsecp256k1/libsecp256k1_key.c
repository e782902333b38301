#include <secp256k1_recovery.h>
#include <sigmote/libsecp256k1_key.h>
#include <string.h>

static sigmote_status sign_digest(sigmote_key *handle, sigmote_signature *out,
                                  const uint8_t digest[32]) {
    const sigmote_libsecp256k1_key *key = (const sigmote_libsecp256k1_key *)handle;
    secp256k1_ecdsa_recoverable_signature signature;
    if (!secp256k1_ecdsa_sign_recoverable(key->context, &signature, digest, key->secret, NULL,
                                          NULL)) {
        return SIGMOTE_ERR_PROVIDER;
    }
    uint8_t compact[64];
    int id;
    secp256k1_ecdsa_recoverable_signature_serialize_compact(key->context, compact, &id, &signature);
    memcpy(out->r, compact, 32);
    memcpy(out->s, compact + 32, 32);
    out->recovery_id = (uint8_t)id;
    return SIGMOTE_OK;
}

sigmote_status sigmote_libsecp256k1_key_init(sigmote_libsecp256k1_key *key,
                                             const secp256k1_context *context,
                                             const uint8_t secret[32]) {
    memset(key, 0, sizeof *key);
    if (context == NULL) {
        return SIGMOTE_ERR_ARGUMENT;
    }
    secp256k1_pubkey point;
    if (!secp256k1_ec_pubkey_create(context, &point, secret)) {
        return SIGMOTE_ERR_KEY;
    }
    size_t size = sizeof key->key.public_key;
    secp256k1_ec_pubkey_serialize(context, key->key.public_key, &size, &point,
                                  SECP256K1_EC_UNCOMPRESSED);
    key->key.curve = SIGMOTE_SECP256K1;
    key->key.sign_digest = sign_digest;
    key->context = context;
    memcpy(key->secret, secret, sizeof key->secret);
    return SIGMOTE_OK;
}
