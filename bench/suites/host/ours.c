#include "timer.h"
#include <sigmote/ecdsa.h>
#include <sigmote/eth_tx.h>

static sigmote_software_key secp256k1, p256;
static bytes secp256k1_signatures[CALLS], p256_signatures[CALLS];

static void sign(sigmote_key *key, bytes *out, const inputs *in, uint8_t number) {
    uint8_t digest[32];
    vary(digest, in, number);
    require(sigmote_sign_digest(key, (sigmote_signature *)out->data, digest) == SIGMOTE_OK);
    out->size = sizeof(sigmote_signature);
}

static void verify(const sigmote_software_key *key, bytes *out, const inputs *in, uint8_t number,
                   const bytes *signature) {
    uint8_t digest[32];
    vary(digest, in, number);
    require(sigmote_verify(key->curve, key->key.public_key, 65, digest,
                           (const sigmote_signature *)signature->data) == SIGMOTE_OK);
    out->data[0] = out->size = 1;
}

static void secp256k1_sign(bytes *out, const inputs *in, uint8_t number) {
    sign(&secp256k1.key, out, in, number);
}

static void p256_sign(bytes *out, const inputs *in, uint8_t number) {
    sign(&p256.key, out, in, number);
}

static void prepare(const inputs *in) {
    require(sigmote_software_key_init(&secp256k1, sigmote_secp256k1(), in->key.data) == SIGMOTE_OK);
    require(sigmote_software_key_init(&p256, sigmote_p256(), in->key.data) == SIGMOTE_OK);
    gather(secp256k1_signatures, in, secp256k1_sign);
    gather(p256_signatures, in, p256_sign);
}

static void secp256k1_verify(bytes *out, const inputs *in, uint8_t number) {
    verify(&secp256k1, out, in, number, &secp256k1_signatures[number]);
}

static void p256_verify(bytes *out, const inputs *in, uint8_t number) {
    verify(&p256, out, in, number, &p256_signatures[number]);
}

static void secp256k1_recover(bytes *out, const inputs *in, uint8_t number) {
    uint8_t digest[32];
    vary(digest, in, number);
    const sigmote_signature *signature = (const void *)secp256k1_signatures[number].data;
    require(sigmote_recover(secp256k1.curve, out->data, digest, signature) == SIGMOTE_OK);
    out->size = 65;
}

/* The same transaction as in __init__.py and geth.go. */
static void eip1559_transaction(bytes *out, const inputs *in, uint8_t number) {
    sigmote_eth_tx tx = {.type = SIGMOTE_ETH_TX_DYNAMIC_FEE,
                         .chain_id = 1337,
                         .nonce = number,
                         .gas = 100000,
                         .max_fee = sigmote_u256_from(30000000000),
                         .priority_fee = sigmote_u256_from(1000000000),
                         .data = sigmote_source_buffer(in->data.data, in->data.size)};
    memcpy(tx.to, in->digest.data, sizeof tx.to);
    out->size = sizeof out->data;
    require(sigmote_eth_tx_sign_into(&secp256k1.key, out->data, &out->size, &tx) == SIGMOTE_OK);
}

int main(int count, char **words) {
    const operation operations[] = {
        {"secp256k1_sign", secp256k1_sign},
        {"secp256k1_verify", secp256k1_verify},
        {"secp256k1_recover", secp256k1_recover},
        {"p256_sign", p256_sign},
        {"p256_verify", p256_verify},
        {"eip1559_transaction", eip1559_transaction},
        {0},
    };
    return run(count, words, prepare, operations);
}
