#include "crypto/ec/curve.h"
#include "support/seeded_entropy.h"
#include <sigmote/hardened.h>

static uint64_t seed = 1;
static const sigmote_entropy entropy = {&seed, read_seeded};
static const sigmote_signature nothing;

/* The baseline curve, with leaves that can be watched and disturbed. */
static const sigmote_curve *sound;
static sigmote_curve watched;
static unsigned products, faulty_product;
static num last_inverted;

static void mul_with_fault(num *out, const num *a, const num *b) {
    sound->mul(out, a, b);
    if (++products == faulty_product) {
        out->v[1] ^= 4;
    }
}

static void invert_and_tell(const invert_job *jobs, size_t count) {
    last_inverted = *jobs[count - 1].value;
    sound->invert(jobs, count);
}

static void watch(const sigmote_curve *curve, sigmote_software_key *key) {
    sound = sigmote_curve_on(curve, 0);
    watched = *sound;
    watched.mul = mul_with_fault;
    watched.add_affine = sigmote_point_add_affine; /* Assembly would multiply by itself. */
    watched.twice = sigmote_point_double;
    watched.invert = invert_and_tell;
    faulty_product = 0;
    CHECK_OK(sigmote_software_key_generate(key, &watched, &entropy));
}

static void blinding_changes_the_work_but_not_the_signature(const sigmote_curve *curve) {
    for (int i = 0; i < 8; i++) {
        sigmote_software_key software;
        sigmote_blinded_key blinded;
        sigmote_signature masked, plain;
        uint8_t digest[32], fresh[32];
        watch(curve, &software);
        sigmote_blinded_key_init(&blinded, &software, &entropy);
        memset(digest, 0xff, sizeof digest); /* Above the order, the first time */
        random_fill(&seed, digest, i == 0 ? 0 : sizeof digest);
        uint64_t replay = seed;
        random_fill(&replay, fresh, sizeof fresh);

        CHECK_OK(sigmote_sign_hedged(&software, &plain, digest, fresh));
        const num nonce = last_inverted;
        CHECK_OK(sigmote_sign_digest(&blinded.key, &masked, digest));
        CHECK_BYTES(&masked, &plain, sizeof plain);
        CHECK(memcmp(&last_inverted, &nonce, sizeof nonce) != 0);
    }
}

static sigmote_status read_stuck(void *status, uint8_t *out, size_t size) {
    memset(out, 0x5a, size);
    return *(sigmote_status *)status;
}

static void blinding_needs_entropy(void) {
    sigmote_software_key software;
    sigmote_signature signature;
    const uint8_t digest[32] = {1};
    sigmote_status status = SIGMOTE_OK;
    const sigmote_entropy stuck = {&status, read_stuck};
    watch(sigmote_secp256k1(), &software);
    CHECK_STATUS(sigmote_sign_blinded(&software, &signature, digest, &stuck), SIGMOTE_ERR_ENTROPY);
    CHECK_BYTES(&signature, &nothing, sizeof nothing);
    status = SIGMOTE_PENDING;
    CHECK_STATUS(sigmote_sign_blinded(&software, &signature, digest, &stuck), SIGMOTE_PENDING);
    sigmote_wipe(&software, sizeof software);
    CHECK_STATUS(sigmote_sign_blinded(&software, &signature, digest, &entropy), SIGMOTE_ERR_KEY);
}

/* The fault strikes while signing or while checking. Whatever comes out is the right signature. */
static void no_faulty_signature_gets_out(const sigmote_curve *curve) {
    sigmote_software_key software;
    sigmote_checked_key checked;
    sigmote_signature right, got;
    const uint8_t digest[32] = {2};
    watch(curve, &software);
    CHECK_OK(sigmote_checked_key_init(&checked, &software.key, &watched));
    products = 0;
    CHECK_OK(sigmote_sign_digest(&software.key, &right, digest));
    const unsigned signing = products;
    CHECK_OK(sigmote_sign_digest(&checked.key, &got, digest));
    CHECK_BYTES(&got, &right, sizeof right);

    const unsigned in_all = products - signing;
    unsigned harmful = 0;
    for (faulty_product = 1; faulty_product <= in_all;
         faulty_product += faulty_product < signing - 16 ? 17
                           : faulty_product < signing    ? 1
                                                         : 211) {
        products = 0;
        CHECK_OK(sigmote_sign_digest(&software.key, &got, digest));
        bool is_harmful = memcmp(&got, &right, sizeof got) != 0;
        harmful += is_harmful;
        products = 0;
        sigmote_status status = sigmote_sign_digest(&checked.key, &got, digest);
        CHECK(status == SIGMOTE_ERR_PROVIDER || (status == SIGMOTE_OK && !is_harmful));
        CHECK_BYTES(&got, status == SIGMOTE_OK ? &right : &nothing, sizeof got);
    }
    CHECK(harmful > 10);
}

static sigmote_status sign_with_wrong_id(sigmote_key *key, sigmote_signature *out,
                                         const uint8_t digest[32]) {
    CHECK_OK(sigmote_sign_hedged((sigmote_software_key *)key, out, digest, NULL));
    out->recovery_id ^= 1;
    return SIGMOTE_OK;
}

static void checking_covers_the_recovery_id_and_the_key(void) {
    const sigmote_curve *curve = sigmote_secp256k1();
    sigmote_software_key software;
    sigmote_checked_key checked;
    sigmote_signature signature;
    const uint8_t secret[32] = {3};
    CHECK_OK(sigmote_software_key_init_sign_only(&software, curve, secret));
    CHECK_STATUS(sigmote_checked_key_init(&checked, &software.key, curve), SIGMOTE_ERR_KEY);
    CHECK_STATUS(sigmote_sign_digest(&checked.key, &signature, secret), SIGMOTE_ERR_UNSUPPORTED);
    CHECK_OK(sigmote_software_key_init(&software, curve, secret));
    CHECK_STATUS(sigmote_checked_key_init(&checked, &software.key, sigmote_p256()),
                 SIGMOTE_ERR_KEY);
    CHECK_OK(sigmote_checked_key_init(&checked, &software.key, curve));
    software.key.sign_digest = sign_with_wrong_id;
    CHECK_STATUS(sigmote_sign_digest(&checked.key, &signature, secret), SIGMOTE_ERR_PROVIDER);
}

int main(void) {
    blinding_changes_the_work_but_not_the_signature(sigmote_secp256k1());
    blinding_changes_the_work_but_not_the_signature(sigmote_p256());
    blinding_needs_entropy();
    no_faulty_signature_gets_out(sigmote_secp256k1());
    no_faulty_signature_gets_out(sigmote_p256());
    checking_covers_the_recovery_id_and_the_key();
}
