/* Each part of the SDK that handles a secret. In a request, all but the name, the curve and the
 * peer is secret. */
#include "work.h"
#include "crypto/ec/curve.h"
#include <sigmote/aes.h>
#include <sigmote/hardened.h>
#include <sigmote/hex.h>
#include <sigmote/hmac.h>
#include <sigmote/hpke.h>
#include <sigmote/random.h>
#include <string.h>

#define MUST(call)              \
    if ((call) != SIGMOTE_OK) { \
        return __LINE__;        \
    }

static const sigmote_curve *curve_of(const request *asked) {
    return asked->is_p256 ? sigmote_p256() : sigmote_secp256k1();
}

/* An endless source: each block is the hash of the last. */
static sigmote_status read_noise(void *state, uint8_t *out, size_t size) {
    for (size_t at = 0; at < size; at += 32) {
        sigmote_sha256(state, state, 32);
        memcpy(out + at, state, min_size(size - at, 32));
    }
    return SIGMOTE_OK;
}

/* The samples of start-up are thrown away, and are no secret: here they are always the same. */
typedef struct source {
    size_t given;
    uint8_t thrown_away[32], kept[32];
} source;

static sigmote_status read_source(void *context, uint8_t *out, size_t size) {
    source *from = context;
    from->given += size;
    return read_noise(from->given > SIGMOTE_STARTUP_SAMPLES ? from->kept : from->thrown_away, out,
                      size);
}

static uint32_t sign(uint8_t *out, const request *asked) {
    sigmote_software_key key;
    MUST(sigmote_software_key_init_sign_only(&key, curve_of(asked), asked->key))
    MUST(sigmote_sign_digest(&key.key, (sigmote_signature *)out, asked->digest))
    return 0;
}

/* Signing ahead takes the same two halves as `sign` or this does. */
static uint32_t blinded(uint8_t *out, const request *asked) {
    request copy = *asked;
    sigmote_software_key key;
    MUST(sigmote_software_key_init_sign_only(&key, curve_of(asked), asked->key))
    MUST(sigmote_sign_blinded(&key, (sigmote_signature *)out, asked->digest,
                              &(sigmote_entropy){copy.noise, read_noise}))
    return 0;
}

/* The health tests, the conditioner, the generator and the public key. */
static uint32_t generate(uint8_t *out, const request *asked) {
    source from = {0};
    sigmote_software_key key;
    memcpy(from.kept, asked->noise, 32);
    MUST(sigmote_software_key_generate(&key, curve_of(asked),
                                       &(sigmote_entropy){&from, read_source}))
    memcpy(out, key.secret, 32);
    memcpy(out + 32, key.key.public_key, 65);
    return 0;
}

static uint32_t ecdh(uint8_t *out, const request *asked) {
    sigmote_software_key key;
    MUST(sigmote_software_key_init_sign_only(&key, curve_of(asked), asked->key))
    MUST(sigmote_ecdh(&key, out, asked->peer, 65))
    return 0;
}

/* The peer is on P-256. */
static uint32_t hpke(uint8_t *out, const request *asked) {
    sigmote_hpke sender;
    MUST(sigmote_hpke_sender(&sender, out, asked->peer, asked->noise, NULL, 0))
    MUST(sigmote_hpke_seal(&sender, out + 65, asked->digest, 32, NULL, 0))
    return 0;
}

/* 16 bytes of each result. */
static uint32_t hashes(uint8_t *out, const request *asked) {
    const sigmote_hash_algorithm *all[] = {&sigmote_hash_sha256, &sigmote_hash_sha512,
                                           &sigmote_hash_sha3_256};
    for (size_t i = 0; i < 3; i++, out += 16) {
        sigmote_hmac hmac;
        MUST(sigmote_hmac_init(&hmac, all[i], 0, asked->key, 32))
        sigmote_hmac_update(&hmac, asked->digest, 31);
        sigmote_hmac_final(&hmac, out);
    }
    sigmote_hash hash;
    sigmote_hash_init(&hash, &sigmote_hash_photon_128, 0);
    sigmote_hash_update(&hash, asked->key, 3);
    sigmote_hash_final(&hash, out);
    return 0;
}

/* 32 bytes of GCM, 32 of CCM, 16 of CMAC and 32 of XTS. With a nonce of 13 bytes, even GCM's
 * counter depends on the key. */
static uint32_t ciphers(uint8_t *out, const request *asked) {
    const sigmote_aead aead = {asked->noise, 13, asked->noise, 21, 16};
    uint8_t opened[32];
    sigmote_aes_xts xts;
    sigmote_aes aes;
    sigmote_aes_cmac cmac;
    MUST(sigmote_aes_init(&aes, asked->key, 32))
    MUST(sigmote_aes_gcm_seal(&aes, out, asked->digest, 16, &aead))
    MUST(sigmote_aes_gcm_open(&aes, opened, out, 16, &aead))
    MUST(sigmote_aes_ccm_seal(&aes, out + 32, opened, 16, &aead))
    MUST(sigmote_aes_ccm_open(&aes, opened, out + 32, 16, &aead))
    sigmote_aes_cmac_init(&cmac, &aes);
    sigmote_aes_cmac_update(&cmac, opened, 15);
    sigmote_aes_cmac_final(&cmac, out + 64);
    sigmote_aes_cmac_init(&cmac, &aes); /* Which bytes of a wrong tag are right must not show. */
    sigmote_aes_cmac_update(&cmac, opened, 15);
    for (size_t i = 0; i < 16; i++) {
        opened[i] = out[64 + i] ^ ((asked->noise[i] & 1) | (i == 7));
    }
    if (sigmote_aes_cmac_verify(&cmac, opened, 16) != SIGMOTE_ERR_TAG) {
        return __LINE__;
    }
    MUST(sigmote_aes_xts_init(&xts, asked->noise, 32))
    MUST(sigmote_aes_xts_encrypt(&xts, out + 80, asked->digest, 32, asked->key))
    MUST(sigmote_aes_xts_decrypt(&xts, opened, out + 80, 32, asked->key))
    return 0;
}

static uint32_t hex(uint8_t *out, const request *asked) {
    sigmote_hex_encode((char *)out, asked->key, 32);
    MUST(sigmote_hex_decode(out + 64, 32, (const char *)out, 64))
    return 0;
}

/* Two planted leaks, which show that a trace can differ. */
static uint32_t leak_branch(uint8_t *out, const request *asked) {
    for (size_t i = asked->key[31]; i > 0; i--) {
        *(volatile uint8_t *)out = 0;
    }
    return 0;
}

static uint32_t leak_address(uint8_t *out, const request *asked) {
    ((volatile uint8_t *)out)[asked->key[31] % 128] = 0;
    return 0;
}

uint32_t work(uint8_t out[128], const request *asked) {
    const struct {
        char name[sizeof asked->name];
        uint32_t (*run)(uint8_t *out, const request *asked);
    } all[] = {{"sign", sign},
               {"blinded", blinded},
               {"generate", generate},
               {"ecdh", ecdh},
               {"hpke", hpke},
               {"hashes", hashes},
               {"ciphers", ciphers},
               {"hex", hex},
               {"leak_branch", leak_branch},
               {"leak_address", leak_address}};
    for (size_t i = 0; i < sizeof all / sizeof *all; i++) {
        if (memcmp(all[i].name, asked->name, sizeof asked->name) == 0) {
            return all[i].run(out, asked);
        }
    }
    return __LINE__;
}
