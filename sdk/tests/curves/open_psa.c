#include "driver.h"
#include "support/seeded_entropy.h"
#include <sigmote/mbedtls.h>
#include <sigmote/psa_key.h>

static sigmote_psa_key key;

static psa_key_attributes_t attributes_for(const sigmote_curve *curve, psa_algorithm_t algorithm,
                                           psa_key_usage_t usage) {
    psa_key_attributes_t attributes = PSA_KEY_ATTRIBUTES_INIT;
    bool is_p256 = sigmote_curve_id_of(curve) == SIGMOTE_P256;
    psa_ecc_family_t family = is_p256 ? PSA_ECC_FAMILY_SECP_R1 : PSA_ECC_FAMILY_SECP_K1;
    psa_set_key_type(&attributes, PSA_KEY_TYPE_ECC_KEY_PAIR(family));
    psa_set_key_bits(&attributes, 256);
    psa_set_key_algorithm(&attributes, algorithm);
    psa_set_key_usage_flags(&attributes, usage);
    return attributes;
}

static void check_generated(psa_algorithm_t algorithm, psa_key_usage_t usage, sigmote_status want) {
    psa_key_attributes_t attributes = attributes_for(sigmote_p256(), algorithm, usage);
    psa_key_id_t id;
    CHECK(psa_generate_key(&attributes, &id) == PSA_SUCCESS);
    CHECK_STATUS(sigmote_psa_key_init(&key, sigmote_secp256k1(), id), SIGMOTE_ERR_KEY);
    CHECK_STATUS(sigmote_psa_key_init(&key, sigmote_p256(), id), want);
    if (want == SIGMOTE_OK) {
        check_signs(&key.callback.key, sigmote_p256());
    }
    psa_destroy_key(id);
    sigmote_signature signature;
    CHECK(sigmote_sign_digest(&key.callback.key, &signature, (uint8_t[32]){0}) != SIGMOTE_OK);
    CHECK_STATUS(sigmote_psa_key_init(&key, sigmote_p256(), id), SIGMOTE_ERR_NOT_FOUND);
}

void start_provider(void) {
    static uint8_t arena[32768];
    static uint64_t seed = 1;
    CHECK_OK(sigmote_mbedtls_init(arena, sizeof arena, &(sigmote_entropy){&seed, read_seeded}));
    check_generated(PSA_ALG_ECDSA(PSA_ALG_ANY_HASH), PSA_KEY_USAGE_SIGN_HASH, SIGMOTE_OK);
    check_generated(PSA_ALG_ECDSA_ANY, PSA_KEY_USAGE_SIGN_HASH, SIGMOTE_OK);
    check_generated(PSA_ALG_ECDSA(PSA_ALG_SHA_256), PSA_KEY_USAGE_VERIFY_HASH, SIGMOTE_ERR_KEY);
    check_generated(PSA_ALG_ECDSA(PSA_ALG_SHA_384), PSA_KEY_USAGE_SIGN_HASH, SIGMOTE_ERR_KEY);
    check_generated(PSA_ALG_ECDH, PSA_KEY_USAGE_DERIVE, SIGMOTE_ERR_KEY);
}

sigmote_status open_key(sigmote_key **out, const sigmote_curve *curve, sigmote_cpu cpu,
                        const uint8_t secret[32]) {
    (void)cpu;
    static psa_key_id_t id;
    psa_key_attributes_t attributes = attributes_for(
        curve, PSA_ALG_DETERMINISTIC_ECDSA(PSA_ALG_SHA_256), PSA_KEY_USAGE_SIGN_HASH);
    psa_destroy_key(id);
    if (psa_import_key(&attributes, secret, 32, &id) != PSA_SUCCESS) {
        return SIGMOTE_ERR_KEY;
    }
    *out = &key.callback.key;
    return sigmote_psa_key_init(&key, curve, id);
}
