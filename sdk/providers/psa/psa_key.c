#include "base/bytes.h"
#include <sigmote/psa_key.h>

static sigmote_status check(sigmote_psa_key *key, psa_status_t answer) {
    key->error = answer;
    if (answer == PSA_ERROR_INVALID_HANDLE) {
        return SIGMOTE_ERR_NOT_FOUND;
    }
    return answer == PSA_SUCCESS ? SIGMOTE_OK : SIGMOTE_ERR_PROVIDER;
}

static sigmote_status sign(sigmote_callback_key *handle, uint8_t reply[SIGMOTE_CALLBACK_REPLY_MAX],
                           size_t *size, const uint8_t digest[32]) {
    sigmote_psa_key *key = (sigmote_psa_key *)handle;
    return check(key, psa_sign_hash(key->id, key->algorithm, digest, 32, reply,
                                    SIGMOTE_CALLBACK_REPLY_MAX, size));
}

/* The algorithm by which the key's policy lets it sign 32 bytes, if there is one. */
static psa_algorithm_t permitted_algorithm(const psa_key_attributes_t *attributes) {
    psa_algorithm_t policy = psa_get_key_algorithm(attributes);
    if (!PSA_KEY_TYPE_IS_ECC_KEY_PAIR(psa_get_key_type(attributes)) ||
        psa_get_key_bits(attributes) != 256 || !PSA_ALG_IS_ECDSA(policy) ||
        !(psa_get_key_usage_flags(attributes) & PSA_KEY_USAGE_SIGN_HASH)) {
        return PSA_ALG_NONE;
    }
    psa_algorithm_t hash = PSA_ALG_SIGN_GET_HASH(policy);
    if (hash == PSA_ALG_ANY_HASH) {
        return PSA_ALG_IS_DETERMINISTIC_ECDSA(policy) ? PSA_ALG_DETERMINISTIC_ECDSA(PSA_ALG_SHA_256)
                                                      : PSA_ALG_ECDSA(PSA_ALG_SHA_256);
    }
    return hash == PSA_ALG_SHA_256 || policy == PSA_ALG_ECDSA_ANY ? policy : PSA_ALG_NONE;
}

static sigmote_status open_pair(sigmote_psa_key *key, const sigmote_curve *curve) {
    psa_key_attributes_t attributes = PSA_KEY_ATTRIBUTES_INIT;
    TRY(check(key, psa_get_key_attributes(key->id, &attributes)));
    key->algorithm = permitted_algorithm(&attributes);
    psa_reset_key_attributes(&attributes);
    if (key->algorithm == PSA_ALG_NONE) {
        return SIGMOTE_ERR_KEY;
    }
    uint8_t point[65];
    size_t size;
    TRY(check(key, psa_export_public_key(key->id, point, sizeof point, &size)));
    return sigmote_callback_key_init(&key->callback, curve, point, size, sign, NULL);
}

sigmote_status sigmote_psa_key_init(sigmote_psa_key *key, const sigmote_curve *curve,
                                    psa_key_id_t id) {
    *key = (sigmote_psa_key){.id = id};
    sigmote_status status = open_pair(key, curve);
    if (status != SIGMOTE_OK) {
        *key = (sigmote_psa_key){.error = key->error};
    }
    return status;
}
