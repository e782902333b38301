/* DER signatures, public keys, and whatever a secure element may reply. */
#include "base/bytes.h"
#include "support/check.h"
#include <sigmote/callback_key.h>
#include <sigmote/der.h>

/* Strict DER has one encoding for each signature. */
static void check_der(const uint8_t *data, size_t size) {
    sigmote_signature signature;
    uint8_t again[SIGMOTE_DER_SIGNATURE_MAX];
    if (sigmote_der_decode_signature(&signature, data, size) == SIGMOTE_OK) {
        CHECK(sigmote_der_encode_signature(again, &signature) == size);
        CHECK_BYTES(again, data, size);
    } else {
        CHECK_BYTES(&signature, &(sigmote_signature){0}, sizeof signature);
    }
}

static void check_public_key(const sigmote_curve *curve, const uint8_t *data, size_t size) {
    uint8_t point[65];
    if (sigmote_public_key_parse(curve, point, data, size) == SIGMOTE_OK) {
        if (size == 33) {
            sigmote_public_key_compress(point, point);
        }
        CHECK_BYTES(point, data, size);
    }
}

static sigmote_status replay(sigmote_callback_key *key, uint8_t reply[SIGMOTE_CALLBACK_REPLY_MAX],
                             size_t *size, const uint8_t digest[32]) {
    (void)digest;
    const sigmote_source *input = key->context;
    *size = input->size;
    return sigmote_source_read(input, reply, 0, min_size(*size, SIGMOTE_CALLBACK_REPLY_MAX));
}

/* The key is spoiled so that verification fails at once: the time belongs to the parser. */
static void check_reply(const uint8_t *data, size_t size) {
    sigmote_source input = sigmote_source_buffer(data, size);
    static sigmote_callback_key key;
    if (key.sign == NULL) {
        CHECK_OK(
            sigmote_callback_key_init(&key, sigmote_p256(), (uint8_t[33]){2}, 33, replay, NULL));
        key.key.public_key[0] = 0;
    }
    key.context = &input;
    sigmote_signature signature;
    CHECK_STATUS(sigmote_sign_digest(&key.key, &signature, (uint8_t[32]){0}), SIGMOTE_ERR_PROVIDER);
    key.context = NULL;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    check_der(data, size);
    check_public_key(sigmote_secp256k1(), data, size);
    check_public_key(sigmote_p256(), data, size);
    check_reply(data, size);
    return 0;
}
