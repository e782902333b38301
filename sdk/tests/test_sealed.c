#include "support/check.h"
#include <sigmote/hpke.h>
#include <sigmote/sealed.h>

enum { CLEAR = SIGMOTE_BATCH_HEADER_SIZE + 20, SEALED = CLEAR + SIGMOTE_SEALED_OVERHEAD };

static sigmote_software_key reader, stranger;
static sigmote_status entropy_status;
static uint8_t clear[CLEAR];

static sigmote_status read_stuck(void *context, uint8_t *out, size_t size) {
    (void)context;
    memset(out, 7, size);
    return entropy_status;
}

static const sigmote_entropy stuck = {NULL, read_stuck};

static sigmote_status seal(uint8_t out[SEALED], const uint8_t recipient[65]) {
    sigmote_sealer sealer;
    size_t size = CLEAR, committed;
    (void)sigmote_sealer_init(&sealer, recipient, &stuck);
    memcpy(out, clear, CLEAR);
    sigmote_status status = sealer.wrapper.wrap(sealer.wrapper.context, out, &size, &committed);
    CHECK(size == (status == SIGMOTE_OK ? SEALED : CLEAR) && committed == size);
    CHECK((memcmp(out, clear, CLEAR) != 0) == (status == SIGMOTE_OK));
    return status;
}

static void test_round_trip(void) {
    uint8_t batch[SEALED];
    size_t size = SEALED;
    CHECK_OK(seal(batch, reader.key.public_key));
    CHECK_STATUS(sigmote_batch_unseal(&stranger, batch, &size), SIGMOTE_ERR_KEY);
    CHECK_OK(sigmote_batch_unseal(&reader, batch, &size));
    CHECK(size == CLEAR);
    CHECK_BYTES(batch, clear, CLEAR);
    CHECK_STATUS(sigmote_batch_unseal(&reader, batch, &size), SIGMOTE_ERR_ARGUMENT);
}

static void test_every_byte_counts(void) {
    uint8_t sealed[SEALED], batch[SEALED];
    CHECK_OK(seal(sealed, reader.key.public_key));
    for (size_t at = 0; at < SEALED; at++) {
        size_t size = SEALED, shorter = at;
        memcpy(batch, sealed, SEALED);
        batch[at] ^= 1;
        CHECK(sigmote_batch_unseal(&reader, batch, &size) != SIGMOTE_OK);
        memcpy(batch, sealed, SEALED);
        CHECK(sigmote_batch_unseal(&reader, batch, &shorter) != SIGMOTE_OK);
    }
}

static void test_failures_seal_nothing(void) {
    uint8_t batch[SEALED], off_curve[65] = {4, 1};
    CHECK_STATUS(seal(batch, off_curve), SIGMOTE_ERR_KEY);
    entropy_status = SIGMOTE_ERR_TIMEOUT;
    CHECK_STATUS(seal(batch, reader.key.public_key), SIGMOTE_ERR_ENTROPY);
    entropy_status = SIGMOTE_OK;
}

static void test_a_repeating_generator_repeats_no_key(void) {
    const size_t enc = SIGMOTE_BATCH_HEADER_SIZE + 1 + SIGMOTE_RECIPIENT_ID_SIZE;
    uint8_t one[SEALED], other[SEALED];
    CHECK_OK(seal(one, reader.key.public_key));
    clear[CLEAR - 1]++;
    CHECK_OK(seal(other, reader.key.public_key));
    CHECK(memcmp(one + enc, other + enc, SIGMOTE_HPKE_ENC_SIZE) != 0);
}

static void test_hpke_keeps_order_and_direction(void) {
    uint8_t enc[65], sealed[2][8 + SIGMOTE_HPKE_TAG_SIZE], out[sizeof sealed[0]];
    sigmote_hpke sender, recipient;
    CHECK_OK(sigmote_hpke_sender(&sender, enc, reader.key.public_key, clear, NULL, 0));
    CHECK_OK(sigmote_hpke_recipient(&recipient, &reader, enc, NULL, 0));
    CHECK_OK(sigmote_hpke_seal(&sender, sealed[0], clear, 8, NULL, 0));
    CHECK_OK(sigmote_hpke_seal(&sender, sealed[1], clear, 8, NULL, 0));
    CHECK_STATUS(sigmote_hpke_open(&recipient, out, sealed[1], 8, NULL, 0), SIGMOTE_ERR_TAG);
    CHECK_OK(sigmote_hpke_open(&recipient, out, sealed[0], 8, NULL, 0));
    CHECK_OK(sigmote_hpke_open(&recipient, out, sealed[1], 8, NULL, 0));
    CHECK_BYTES(out, clear, 8);
    CHECK_STATUS(sigmote_hpke_seal(&recipient, out, clear, 8, NULL, 0), SIGMOTE_ERR_ARGUMENT);
    sigmote_wipe(&recipient, sizeof recipient);
    CHECK_STATUS(sigmote_hpke_open(&recipient, out, sealed[0], 8, NULL, 0), SIGMOTE_ERR_ARGUMENT);
}

int main(void) {
    uint64_t seed = 1;
    CHECK_OK(sigmote_software_key_init(&reader, sigmote_p256(), (uint8_t[32]){1}));
    CHECK_OK(sigmote_software_key_init(&stranger, sigmote_p256(), (uint8_t[32]){2}));
    random_fill(&seed, clear, sizeof clear);
    clear[SIGMOTE_BATCH_HEADER_SIZE + 1] = SIGMOTE_BODY_NAMES;
    sigmote_batch_header_write(clear, &(sigmote_batch_header){.count = 3});
    test_round_trip();
    test_every_byte_counts();
    test_failures_seal_nothing();
    test_a_repeating_generator_repeats_no_key();
    test_hpke_keeps_order_and_direction();
}
