#include "base/bytes.h"
#include <sigmote/hmac.h>
#include <sigmote/random.h>

enum { SIZE = 32, NONCE_SIZE = 16 };

static void next_value(sigmote_drbg *drbg) {
    sigmote_hmac_sha256(drbg->value, drbg->key, SIZE, drbg->value, SIZE);
}

/* The provided data is `first` and then `second`. */
static void update(sigmote_drbg *drbg, const uint8_t *first, size_t first_size,
                   const uint8_t *second, size_t second_size) {
    uint8_t passes = first_size > 0 || second_size > 0 ? 2 : 1;
    for (uint8_t pass = 0; pass < passes; pass++) {
        sigmote_hmac_sha256_context hmac;
        sigmote_hmac_sha256_init(&hmac, drbg->key, SIZE);
        sigmote_hmac_sha256_update(&hmac, drbg->value, SIZE);
        sigmote_hmac_sha256_update(&hmac, &pass, 1);
        sigmote_hmac_sha256_update(&hmac, first, first_size);
        sigmote_hmac_sha256_update(&hmac, second, second_size);
        sigmote_hmac_sha256_final(&hmac, drbg->key);
        next_value(drbg);
    }
}

sigmote_status sigmote_drbg_init(sigmote_drbg *drbg, const uint8_t *seed, size_t size,
                                 const uint8_t *personal, size_t personal_size) {
    memset(drbg, 0, sizeof *drbg); /* With an interval of 0, it gives nothing. */
    if (size < SIZE + NONCE_SIZE) {
        return SIGMOTE_ERR_ARGUMENT;
    }
    memset(drbg->value, 1, SIZE);
    drbg->reseed_interval = SIGMOTE_DRBG_RESEED_INTERVAL;
    return sigmote_drbg_reseed(drbg, seed, size, personal, personal_size);
}

sigmote_status sigmote_drbg_reseed(sigmote_drbg *drbg, const uint8_t *seed, size_t size,
                                   const uint8_t *additional, size_t additional_size) {
    if (size < SIZE) {
        return SIGMOTE_ERR_ARGUMENT;
    }
    update(drbg, seed, size, additional, additional_size);
    drbg->requests = 0;
    return SIGMOTE_OK;
}

sigmote_status sigmote_drbg_generate(sigmote_drbg *drbg, uint8_t *out, size_t size,
                                     const uint8_t *additional, size_t additional_size) {
    if (size > SIGMOTE_DRBG_MAX_REQUEST || drbg->requests >= drbg->reseed_interval) {
        memset(out, 0, size);
        return size > SIGMOTE_DRBG_MAX_REQUEST ? SIGMOTE_ERR_LIMIT : SIGMOTE_ERR_ENTROPY;
    }
    if (additional_size > 0) {
        update(drbg, additional, additional_size, NULL, 0);
    }
    for (size_t done = 0; done < size; done += SIZE) {
        next_value(drbg);
        memcpy(out + done, drbg->value, min_size(size - done, SIZE));
    }
    update(drbg, additional, additional_size, NULL, 0);
    drbg->requests++;
    return SIGMOTE_OK;
}
