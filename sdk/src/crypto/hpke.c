#include "base/bytes.h"
#include <sigmote/hmac.h>
#include <sigmote/hpke.h>

enum { HASH = 32, POINT = SIGMOTE_HPKE_ENC_SIZE, KEY = 16, NONCE = 12 };

/* What precedes each label: the version and a suite id, of the KEM or of the whole. */
typedef struct domain {
    uint8_t size;
    char text[18];
} domain;

static const domain kem = {12, "HPKE-v1KEM\0\x10"};
static const domain suite = {17, "HPKE-v1HPKE\0\x10\0\1\0\1"};

static void add_labelled(sigmote_hmac_sha256_context *hmac, const domain *in, const char *label,
                         const uint8_t *data, size_t size) {
    sigmote_hmac_sha256_update(hmac, in->text, in->size);
    sigmote_hmac_sha256_update(hmac, label, strlen(label));
    sigmote_hmac_sha256_update(hmac, data, size);
}

/* LabeledExtract. `salt` is a hash or NULL. `out` may be any input. */
static void extract(uint8_t out[HASH], const domain *in, const uint8_t *salt, const char *label,
                    const uint8_t *material, size_t size) {
    sigmote_hmac_sha256_context hmac;
    sigmote_hmac_sha256_init(&hmac, salt, salt != NULL ? HASH : 0);
    add_labelled(&hmac, in, label, material, size);
    sigmote_hmac_sha256_final(&hmac, out);
}

/* LabeledExpand, for up to one hash: the first `wanted` bytes of `out` are the result. */
static void expand(uint8_t out[HASH], uint8_t wanted, const domain *in, const uint8_t key[HASH],
                   const char *label, const uint8_t *info, size_t size) {
    sigmote_hmac_sha256_context hmac;
    sigmote_hmac_sha256_init(&hmac, key, HASH);
    sigmote_hmac_sha256_update(&hmac, (uint8_t[]){0, wanted}, 2);
    add_labelled(&hmac, in, label, info, size);
    sigmote_hmac_sha256_update(&hmac, (uint8_t[]){1}, 1);
    sigmote_hmac_sha256_final(&hmac, out);
}

/* DeriveKeyPair */
static sigmote_status derive_key(sigmote_software_key *key, const uint8_t seed[32]) {
    uint8_t root[HASH];
    uint8_t candidate[HASH];
    sigmote_status status = SIGMOTE_ERR_KEY;
    extract(root, &kem, NULL, "dkp_prk", seed, 32);
    for (unsigned count = 0; count <= UINT8_MAX && status != SIGMOTE_OK; count++) {
        expand(candidate, HASH, &kem, root, "candidate", (uint8_t[]){(uint8_t)count}, 1);
        status = sigmote_software_key_init(key, sigmote_p256(), candidate);
    }
    sigmote_wipe(root, sizeof root);
    sigmote_wipe(candidate, sizeof candidate);
    return status;
}

/* ExtractAndExpand: turns the result of ECDH into the KEM's shared secret. */
static void bind_keys(uint8_t secret[HASH], const uint8_t enc[POINT],
                      const uint8_t recipient[POINT]) {
    uint8_t context[2 * POINT];
    memcpy(context, enc, POINT);
    memcpy(context + POINT, recipient, POINT);
    extract(secret, &kem, NULL, "eae_prk", secret, HASH);
    expand(secret, HASH, &kem, secret, "shared_secret", context, sizeof context);
}

/* KeySchedule, in mode 0 and so without a pre-shared key. Wipes `secret`. */
static sigmote_status schedule(sigmote_hpke *hpke, uint8_t secret[HASH], const uint8_t *info,
                               size_t info_size) {
    uint8_t context[1 + 2 * HASH] = {0};
    uint8_t nonce[HASH];
    extract(context + 1, &suite, NULL, "psk_id_hash", NULL, 0);
    extract(context + 1 + HASH, &suite, NULL, "info_hash", info, info_size);
    extract(secret, &suite, secret, "secret", NULL, 0);
    expand(nonce, NONCE, &suite, secret, "base_nonce", context, sizeof context);
    memcpy(hpke->base_nonce, nonce, NONCE);
    expand(secret, KEY, &suite, secret, "key", context, sizeof context);
    sigmote_status status = sigmote_aes_init(&hpke->aes, secret, KEY);
    sigmote_wipe(nonce, sizeof nonce);
    sigmote_wipe(secret, HASH);
    return status;
}

static sigmote_status encapsulate(uint8_t secret[HASH], uint8_t enc[POINT],
                                  const uint8_t recipient[POINT], const uint8_t seed[32]) {
    sigmote_software_key ephemeral;
    sigmote_status status = derive_key(&ephemeral, seed);
    if (status == SIGMOTE_OK) {
        status = sigmote_ecdh(&ephemeral, secret, recipient, POINT);
    }
    if (status == SIGMOTE_OK) {
        memcpy(enc, ephemeral.key.public_key, POINT);
    }
    sigmote_wipe(&ephemeral, sizeof ephemeral);
    return status;
}

sigmote_status sigmote_hpke_sender(sigmote_hpke *hpke, uint8_t enc[65], const uint8_t recipient[65],
                                   const uint8_t seed[32], const uint8_t *info, size_t info_size) {
    uint8_t secret[HASH];
    memset(hpke, 0, sizeof *hpke);
    memset(enc, 0, POINT);
    TRY(encapsulate(secret, enc, recipient, seed));
    bind_keys(secret, enc, recipient);
    hpke->sending = true;
    return schedule(hpke, secret, info, info_size);
}

sigmote_status sigmote_hpke_shared_secret(uint8_t secret[32], const sigmote_software_key *key,
                                          const uint8_t enc[65]) {
    if (key->key.curve != SIGMOTE_P256 || key->key.public_key[0] == 0) {
        return SIGMOTE_ERR_KEY;
    }
    TRY(sigmote_ecdh(key, secret, enc, POINT));
    bind_keys(secret, enc, key->key.public_key);
    return SIGMOTE_OK;
}

sigmote_status sigmote_hpke_from_secret(sigmote_hpke *hpke, const uint8_t secret[32],
                                        const uint8_t *info, size_t info_size) {
    uint8_t copy[HASH];
    memset(hpke, 0, sizeof *hpke);
    memcpy(copy, secret, HASH);
    return schedule(hpke, copy, info, info_size);
}

sigmote_status sigmote_hpke_recipient(sigmote_hpke *hpke, const sigmote_software_key *key,
                                      const uint8_t enc[65], const uint8_t *info,
                                      size_t info_size) {
    uint8_t secret[HASH];
    memset(hpke, 0, sizeof *hpke);
    TRY(sigmote_hpke_shared_secret(secret, key, enc));
    return schedule(hpke, secret, info, info_size);
}

/* A recipient that sealed would use the sender's nonces again. */
static sigmote_status next_message(sigmote_hpke *hpke, bool sending, uint8_t *out,
                                   const uint8_t *in, size_t size, sigmote_aead aead) {
    if (hpke->aes.rounds == 0 || hpke->sending != sending || hpke->sequence == UINT64_MAX) {
        sigmote_wipe(out, size);
        return SIGMOTE_ERR_ARGUMENT;
    }
    uint8_t nonce[NONCE];
    memcpy(nonce, hpke->base_nonce, NONCE);
    store_be64(nonce + NONCE - 8, load_be64(nonce + NONCE - 8) ^ hpke->sequence);
    aead.nonce = nonce;
    aead.nonce_size = NONCE;
    aead.tag_size = SIGMOTE_HPKE_TAG_SIZE;
    TRY((sending ? sigmote_aes_gcm_seal : sigmote_aes_gcm_open)(&hpke->aes, out, in, size, &aead));
    hpke->sequence++;
    return SIGMOTE_OK;
}

sigmote_status sigmote_hpke_seal(sigmote_hpke *hpke, uint8_t *out, const uint8_t *in, size_t size,
                                 const uint8_t *associated, size_t associated_size) {
    sigmote_aead aead = {.associated = associated, .associated_size = associated_size};
    return next_message(hpke, true, out, in, size, aead);
}

sigmote_status sigmote_hpke_open(sigmote_hpke *hpke, uint8_t *out, const uint8_t *in, size_t size,
                                 const uint8_t *associated, size_t associated_size) {
    sigmote_aead aead = {.associated = associated, .associated_size = associated_size};
    return next_message(hpke, false, out, in, size, aead);
}
