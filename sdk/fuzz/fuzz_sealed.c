/* A batch of rows survives sealing, but not a change to it. Nothing else opens. */
#include "support/check.h"
#include <sigmote/sealed.h>

static sigmote_status read_fixed(void *context, uint8_t *out, size_t size) {
    (void)context;
    memset(out, 1, size);
    return SIGMOTE_OK;
}

/* The curve takes a thousand times as long as the parser, so only some inputs get that far. */
static bool is_chosen(const uint8_t *data, size_t size) {
    unsigned sum = 0;
    for (size_t i = 0; i < size; i++) {
        sum += data[i];
    }
    return sum % 128 == 0;
}

/* Gives a sealed batch the right key's id, so that the rest of it is reached. */
static void check_refused(const sigmote_software_key *key, const uint8_t *data, size_t size) {
    uint8_t id[SIGMOTE_RECIPIENT_ID_SIZE];
    uint8_t *copy = malloc(size + (size == 0));
    CHECK(copy != NULL);
    memcpy(copy, data, size);
    if (sigmote_batch_recipient(id, copy, size) == SIGMOTE_OK && is_chosen(data, size)) {
        sigmote_recipient_id(copy + SIGMOTE_BATCH_HEADER_SIZE + 1, key->key.public_key);
    }
    CHECK(sigmote_batch_unseal(key, copy, &size) != SIGMOTE_OK);
    free(copy);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    static sigmote_software_key key;
    static sigmote_sealer sealer;
    if (key.curve == NULL) {
        const sigmote_entropy entropy = {NULL, read_fixed};
        CHECK_OK(sigmote_software_key_init(&key, sigmote_p256(), (uint8_t[32]){1}));
        CHECK_OK(sigmote_sealer_init(&sealer, key.key.public_key, &entropy));
    }
    check_refused(&key, data, size);

    size_t now = size;
    uint8_t *batch = malloc(size + SIGMOTE_SEALED_OVERHEAD);
    CHECK(batch != NULL);
    memcpy(batch, data, size);
    if (is_chosen(data, size) && sigmote_batch_seal(&sealer, batch, &now) == SIGMOTE_OK) {
        check_refused(&key, batch, now - 1 - data[size - 1] % now);
        CHECK_OK(sigmote_batch_unseal(&key, batch, &now));
    }
    CHECK(now == size && memcmp(batch, data, size) == 0);
    free(batch);
    return 0;
}
