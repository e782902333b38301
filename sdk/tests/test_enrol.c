/* tests/devices/test_enrolment.py checks the record against OpenSSL. */
#include "support/check.h"

#include <sigmote/ecdsa.h>
#include <sigmote/enrol.h>

typedef struct slow_key {
    sigmote_key key;
    sigmote_software_key inner;
    sigmote_status answer;
} slow_key;

static sigmote_status slow_sign(sigmote_key *key, sigmote_signature *out,
                                const uint8_t digest[32]) {
    slow_key *slow = (slow_key *)key;
    return slow->answer ? slow->answer : sigmote_sign_digest(&slow->inner.key, out, digest);
}

static void test_a_slow_or_failing_provider(const sigmote_curve *curve, size_t length) {
    const uint8_t secret[32] = {1};
    const uint8_t device[16] = "greenhouse";
    const char nothing[SIGMOTE_ENROL_SIZE] = {0};
    char direct[SIGMOTE_ENROL_SIZE];
    char record[SIGMOTE_ENROL_SIZE];
    slow_key slow = {.answer = SIGMOTE_PENDING};
    CHECK_OK(sigmote_software_key_init(&slow.inner, curve, secret));
    CHECK_OK(sigmote_enrol(&slow.inner.key, direct, device));
    CHECK(strlen(direct) == length);

    slow.key = slow.inner.key;
    slow.key.sign_digest = slow_sign;
    CHECK_STATUS(sigmote_enrol(&slow.key, record, device), SIGMOTE_PENDING);
    slow.answer = SIGMOTE_OK;
    CHECK_OK(sigmote_enrol(&slow.key, record, device));
    CHECK(strcmp(record, direct) == 0);

    slow.answer = SIGMOTE_ERR_KEY;
    CHECK_STATUS(sigmote_enrol(&slow.key, record, NULL), SIGMOTE_ERR_KEY);
    CHECK_BYTES(record, nothing, sizeof record);
}

int main(void) {
    test_a_slow_or_failing_provider(sigmote_secp256k1(), 318);
    test_a_slow_or_failing_provider(sigmote_p256(), 313);
    return 0;
}
