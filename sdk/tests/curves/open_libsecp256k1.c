#include "driver.h"
#include <sigmote/libsecp256k1_key.h>

static secp256k1_context *context;
static sigmote_libsecp256k1_key key;

void start_provider(void) {
    context = secp256k1_context_create(SECP256K1_CONTEXT_NONE);
    CHECK_STATUS(sigmote_libsecp256k1_key_init(&key, NULL, (uint8_t[32]){1}), SIGMOTE_ERR_ARGUMENT);
}

sigmote_status open_key(sigmote_key **out, const sigmote_curve *curve, sigmote_cpu cpu,
                        const uint8_t secret[32]) {
    (void)curve;
    (void)cpu;
    *out = &key.key;
    return sigmote_libsecp256k1_key_init(&key, context, secret);
}
