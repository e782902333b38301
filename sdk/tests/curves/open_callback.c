/* An element that is busy at every other call, and answers in DER with a high s. */
#include "crypto/ec/curve.h"
#include "driver.h"
#include <sigmote/callback_key.h>
#include <sigmote/der.h>

void start_provider(void) {
}

static sigmote_status sign(sigmote_callback_key *key, uint8_t reply[SIGMOTE_CALLBACK_REPLY_MAX],
                           size_t *size, const uint8_t digest[32]) {
    static bool busy;
    busy = !busy;
    if (busy) {
        return SIGMOTE_PENDING;
    }
    sigmote_signature signature;
    num s;
    TRY(sigmote_sign_digest(key->context, &signature, digest));
    sigmote_num_load(&s, signature.s);
    sigmote_num_sub(&s, &key->curve->constants->n.value, &s);
    sigmote_num_store(signature.s, &s);
    *size = sigmote_der_encode_signature(reply, &signature);
    return SIGMOTE_OK;
}

sigmote_status open_key(sigmote_key **out, const sigmote_curve *curve, sigmote_cpu cpu,
                        const uint8_t secret[32]) {
    (void)cpu;
    static sigmote_software_key inside;
    static sigmote_callback_key key;
    *out = &key.key;
    TRY(sigmote_software_key_init(&inside, curve, secret));
    return sigmote_callback_key_init(&key, curve, inside.key.public_key, 65, sign, &inside.key);
}
