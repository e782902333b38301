/* The operations that are measured. Each peer's file has the same functions, as far as it can.
 * A curve's `open` runs first, is not counted, and fills a context that the caller keeps. */
#include "crypto/ec/nonce.h"
#include <sigmote/eth_tx.h>

void secp256k1_open(sigmote_software_key *key, const uint8_t secret[32]) {
    sigmote_software_key_init_sign_only(key, sigmote_secp256k1(), secret);
}

void p256_open(sigmote_software_key *key, const uint8_t secret[32]) {
    sigmote_software_key_init_sign_only(key, sigmote_p256(), secret);
}

void sign(sigmote_software_key *key, sigmote_signature *out, const uint8_t digest[32]) {
    (void)sigmote_sign_digest(&key->key, out, digest);
}

void sign_with_nonce(sigmote_software_key *key, sigmote_signature *out, const uint8_t digest[32],
                     const uint8_t nonce[32]) {
    sigmote_sign_with_nonce(key, out, digest, nonce);
}

void public_key(sigmote_software_key *key, uint8_t out[65]) {
    sigmote_software_key whole;
    sigmote_software_key_init(&whole, key->curve, key->secret);
    for (size_t i = 0; i < sizeof whole.key.public_key; i++) {
        out[i] = whole.key.public_key[i];
    }
}

int verify(sigmote_software_key *key, const uint8_t signer[65], const uint8_t digest[32],
           const sigmote_signature *signature) {
    return sigmote_verify(key->curve, signer, 65, digest, signature) == SIGMOTE_OK;
}

/* Returns the size of the signed transaction. `out` has room for 256 bytes more than the data. */
size_t transaction(sigmote_software_key *key, uint8_t *out, const uint8_t *data, size_t size) {
    const sigmote_eth_tx tx = {
        .type = SIGMOTE_ETH_TX_DYNAMIC_FEE,
        .chain_id = 1337,
        .nonce = 7,
        .gas = 200000,
        .max_fee = sigmote_u256_from(2000000000),
        .priority_fee = sigmote_u256_from(1000000000),
        .to = {0x11},
        .data = sigmote_source_buffer(data, size),
    };
    size_t room = size + 256;
    return sigmote_eth_tx_sign_into(&key->key, out, &room, &tx) == SIGMOTE_OK ? room : 0;
}
