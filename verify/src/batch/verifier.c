#include <sigmote/verifier.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>

struct sigmote_verifier {
    const sigmote_curve *curve;
    sigmote_cpu cpu;
    _Atomic uint64_t signatures;
};

sigmote_verifier_options sigmote_verifier_defaults(void) {
    return (sigmote_verifier_options){sigmote_cpu_detect(), 1, (size_t)256 << 20};
}

sigmote_status sigmote_verifier_new(sigmote_verifier **out, sigmote_curve_id curve,
                                    const sigmote_verifier_options *options) {
    sigmote_verifier_options chosen = options ? *options : sigmote_verifier_defaults();
    *out = NULL;
    if ((curve != SIGMOTE_P256 && curve != SIGMOTE_SECP256K1) || chosen.threads == 0) {
        return SIGMOTE_ERR_ARGUMENT;
    }
    *out = calloc(1, sizeof **out);
    if (*out == NULL) {
        return SIGMOTE_ERR_SPACE;
    }
    (*out)->cpu = chosen.cpu & sigmote_cpu_detect();
    (*out)->curve =
        sigmote_curve_on(curve == SIGMOTE_P256 ? sigmote_p256() : sigmote_secp256k1(), (*out)->cpu);
    return SIGMOTE_OK;
}

void sigmote_verifier_free(sigmote_verifier *verifier) {
    free(verifier);
}

void sigmote_verify_batch(sigmote_verifier *verifier, uint8_t *verdicts,
                          const sigmote_verify_item *items, size_t count) {
    for (size_t i = 0; i < count; i++) {
        sigmote_signature signature = {0};
        memcpy(&signature, items[i].signature, 64);
        size_t size = items[i].public_key[0] == 4 ? 65 : 33;
        verdicts[i] = sigmote_verify(verifier->curve, items[i].public_key, size, items[i].digest,
                                     &signature) == SIGMOTE_OK;
    }
    verifier->signatures += count;
}

void sigmote_verify_messages(sigmote_verifier *verifier, uint8_t *verdicts,
                             sigmote_verify_item *items, const sigmote_hash_message *messages,
                             size_t count) {
    for (size_t i = 0; i < count; i++) {
        sigmote_sha256_many(verifier->cpu, items[i].digest, &messages[i], 1);
    }
    sigmote_verify_batch(verifier, verdicts, items, count);
}

sigmote_verifier_stats sigmote_verifier_stats_of(sigmote_verifier *verifier) {
    return (sigmote_verifier_stats){.backend = "portable", .signatures = verifier->signatures};
}
