/* Each thing that a secure element may reply. */
#include "support/check.h"
#include <sigmote/callback_key.h>
#include <sigmote/der.h>

static struct {
    uint8_t reply[SIGMOTE_CALLBACK_REPLY_MAX];
    size_t size;
    sigmote_status status;
} element;

static sigmote_callback_key key;
static uint8_t digest[32];

static sigmote_status sign(sigmote_callback_key *from, uint8_t reply[SIGMOTE_CALLBACK_REPLY_MAX],
                           size_t *size, const uint8_t asked[32]) {
    CHECK(from->context == &element);
    CHECK_BYTES(asked, digest, sizeof digest);
    memcpy(reply, element.reply, sizeof element.reply);
    *size = element.size;
    return element.status;
}

static void answer(const void *reply, size_t size) {
    memset(&element, 0, sizeof element);
    memcpy(element.reply, reply, size);
    element.size = size;
}

static void expect(const sigmote_signature *want) {
    sigmote_signature got;
    CHECK_OK(sigmote_sign_digest(&key.key, &got, digest));
    CHECK_BYTES(&got, want, sizeof got);
}

static void expect_none(sigmote_status want) {
    sigmote_signature got = {.r = {1}};
    CHECK_STATUS(sigmote_sign_digest(&key.key, &got, digest), want);
    CHECK_BYTES(&got, &(sigmote_signature){0}, sizeof got);
}

/* DER whose integers have a fixed width, with or without a zero in front. */
static void answer_fixed_width(const sigmote_signature *signature, uint8_t width) {
    uint8_t der[72] = {0x30, (uint8_t)(4 + 2 * width), 2, width};
    memcpy(der + 4 + width - 32, signature->r, 32);
    memcpy(der + 4 + width, (uint8_t[]){2, width}, 2);
    memcpy(der + 6 + 2 * width - 32, signature->s, 32);
    answer(der, 6 + 2 * (size_t)width);
}

static void test_forms(const sigmote_signature *good) {
    uint8_t der[SIGMOTE_CALLBACK_REPLY_MAX] = {0};
    size_t size = sigmote_der_encode_signature(der, good);
    const struct {
        const void *reply;
        size_t size;
    } forms[] = {{good, 64}, {der, size}, {der, sizeof der}, {der + 2, size - 2}};
    for (size_t i = 0; i < sizeof forms / sizeof *forms; i++) {
        answer(forms[i].reply, forms[i].size);
        expect(good);
    }
    answer(good, 65);
    element.reply[64] = 28 - good->recovery_id; /* The wrong v */
    expect(good);
    for (uint8_t width = 32; width <= 33; width++) {
        answer_fixed_width(good, width);
        expect(good);
    }
}

static void test_faults(const sigmote_signature *good) {
    uint8_t der[SIGMOTE_DER_SIGNATURE_MAX];
    size_t size = sigmote_der_encode_signature(der, good);
    for (size_t cut = 0; cut < size; cut += 7) {
        answer(der, cut);
        expect_none(SIGMOTE_ERR_PROVIDER);
    }
    answer(&(sigmote_signature){0}, 64);
    expect_none(SIGMOTE_ERR_PROVIDER);
    answer_fixed_width(&(sigmote_signature){0}, 32);
    expect_none(SIGMOTE_ERR_PROVIDER);
    answer(good, 64);
    element.reply[40] ^= 1;
    expect_none(SIGMOTE_ERR_PROVIDER);
    answer(der, size);
    element.size = SIGMOTE_CALLBACK_REPLY_MAX + 1;
    expect_none(SIGMOTE_ERR_PROVIDER);

    answer(good, 64);
    element.status = SIGMOTE_ERR_TIMEOUT;
    expect_none(SIGMOTE_ERR_PROVIDER);
    element.status = SIGMOTE_PENDING;
    expect_none(SIGMOTE_PENDING);
    element.status = SIGMOTE_OK;
    expect(good);
    digest[0] ^= 1; /* The reply is now that of an earlier request. */
    expect_none(SIGMOTE_ERR_PROVIDER);
}

static void test_curve(const sigmote_curve *curve) {
    sigmote_software_key inside;
    CHECK_OK(sigmote_software_key_init(&inside, curve, (uint8_t[32]){7}));
    const uint8_t *point = inside.key.public_key;
    CHECK_STATUS(sigmote_callback_key_init(&key, curve, point, 65, NULL, NULL),
                 SIGMOTE_ERR_ARGUMENT);
    CHECK_STATUS(sigmote_callback_key_init(&key, curve, point, 64, sign, NULL), SIGMOTE_ERR_KEY);
    expect_none(SIGMOTE_ERR_UNSUPPORTED);
    CHECK_OK(sigmote_callback_key_init(&key, curve, point + 1, 64, sign, &element));

    /* An r that starts like DER, one that is short, and one whose top bit is set. */
    const uint8_t first_bytes[] = {0x30, 0x02, 0x00, 0x80};
    uint64_t seed = 1;
    for (size_t i = 0; i < sizeof first_bytes; i++) {
        sigmote_signature good;
        do {
            random_fill(&seed, digest, sizeof digest);
            CHECK_OK(sigmote_sign_digest(&inside.key, &good, digest));
        } while (good.r[0] != first_bytes[i]);
        test_forms(&good);
        test_faults(&good);
    }
}

int main(void) {
    test_curve(sigmote_secp256k1());
    test_curve(sigmote_p256());
}
