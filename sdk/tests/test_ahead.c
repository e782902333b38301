#include "support/cut_flash.h"
#include "support/seeded_entropy.h"
#include <sigmote/ahead.h>
#include <sigmote/hardened.h>

enum { SECTOR = 128, MAX_SIGNATURES = 64 };

typedef struct device {
    sigmote_software_key software;
    cut_flash cut;
    uint64_t seed;
    sigmote_entropy entropy;
    sigmote_ahead_key ahead;
    uint8_t seen[MAX_SIGNATURES][32]; /* Each r so far */
    size_t count;
} device;

/* Looks random, and is the same every time. */
static sigmote_status read_repeating(void *context, uint8_t *out, size_t size) {
    (void)context;
    return read_seeded(&(uint64_t){7}, out, size);
}

static sigmote_status read_zeros(void *context, uint8_t *out, size_t size) {
    (void)context;
    memset(out, 0, size);
    return SIGMOTE_OK;
}

static void reset(device *d) {
    d->cut.cut_at = 0;
    CHECK_OK(sigmote_ahead_key_init(&d->ahead, &d->software, &d->cut.ram.flash, &d->entropy));
}

static void start(device *d, const sigmote_curve *curve) {
    *d = (device){.entropy = {&d->seed, read_seeded}};
    cut_flash_init(&d->cut, SECTOR, 2, 16);
    CHECK_OK(sigmote_software_key_generate(&d->software, curve, &d->entropy));
    reset(d);
}

/* Signs a new digest, and checks the signature and that its nonce is new. False for RFC 6979's. */
static bool signs_ahead(device *d, sigmote_key *key) {
    const uint8_t digest[32] = {(uint8_t)d->count, 1};
    sigmote_signature signature, usual;
    uint8_t signer[65];
    CHECK_OK(sigmote_sign_digest(key, &signature, digest));
    CHECK_OK(sigmote_recover(d->software.curve, signer, digest, &signature));
    CHECK_BYTES(signer, key->public_key, sizeof signer);
    CHECK(sigmote_signature_is_low(d->software.curve, &signature));
    for (size_t i = 0; i < d->count; i++) {
        CHECK(memcmp(d->seen[i], signature.r, 32) != 0);
    }
    CHECK(d->count < MAX_SIGNATURES);
    memcpy(d->seen[d->count++], signature.r, 32);
    CHECK_OK(sigmote_sign_digest(&d->software.key, &usual, digest));
    return memcmp(&signature, &usual, sizeof usual) != 0;
}

static bool holds_no_nonce(const sigmote_ahead_key *key) {
    static const uint8_t zeros[sizeof key->prepared];
    return !sigmote_ahead_key_is_prepared(key) && memcmp(key->prepared, zeros, sizeof zeros) == 0;
}

static void a_nonce_serves_once(device *d) {
    CHECK(!signs_ahead(d, &d->ahead.key));
    CHECK_OK(sigmote_ahead_key_prepare(&d->ahead));
    CHECK_OK(sigmote_ahead_key_prepare(&d->ahead));
    CHECK(d->cut.changes == 1 && sigmote_ahead_key_is_prepared(&d->ahead));
    CHECK(signs_ahead(d, &d->ahead.key));
    CHECK(d->cut.changes == 2 && holds_no_nonce(&d->ahead));
    CHECK(!signs_ahead(d, &d->ahead.key));
}

static void stuck_entropy_is_refused(device *d) {
    d->entropy.read = read_zeros;
    CHECK_STATUS(sigmote_ahead_key_prepare(&d->ahead), SIGMOTE_ERR_ENTROPY);
    CHECK(d->cut.changes == 0 && !signs_ahead(d, &d->ahead.key));
}

static void entropy_alone_keeps_nonces_apart(device *d) {
    for (int i = 0; i < 3; i++) {
        memset(d->cut.ram.cells, 0xff, ram_flash_size(&d->cut.ram));
        CHECK_OK(sigmote_ahead_key_prepare(&d->ahead));
        CHECK(d->ahead.ticket.number == 1 && signs_ahead(d, &d->ahead.key));
    }
}

static void a_copy_elsewhere_does_not_use_the_nonce(device *d) {
    CHECK_OK(sigmote_ahead_key_prepare(&d->ahead));
    sigmote_ahead_key copy = d->ahead;
    CHECK(!signs_ahead(d, &copy.key) && holds_no_nonce(&copy));
    CHECK_OK(sigmote_ahead_key_prepare(&copy));
    CHECK(signs_ahead(d, &d->ahead.key) && signs_ahead(d, &copy.key));
}

/* Also after the counter has gone round, and the slot holds another number that is not spent. */
static void a_restored_snapshot_does_not_use_it_again(device *d) {
    d->entropy.read = read_repeating;
    CHECK_OK(sigmote_ahead_key_prepare(&d->ahead));
    const sigmote_ahead_key snapshot = d->ahead;
    CHECK(signs_ahead(d, &d->ahead.key));
    for (int i = 0; i < 10; i++) {
        d->ahead = snapshot;
        CHECK(!signs_ahead(d, &d->ahead.key));
        CHECK_OK(sigmote_ahead_key_prepare(&d->ahead));
    }
}

static void it_stacks_with_blinding_and_checking(device *d) {
    sigmote_checked_key checked;
    d->ahead.blinded = true;
    CHECK_OK(sigmote_checked_key_init(&checked, &d->ahead.key, d->software.curve));
    CHECK_OK(sigmote_ahead_key_prepare(&d->ahead));
    CHECK(signs_ahead(d, &checked.key) && d->cut.changes == 2);
    d->entropy.read = read_zeros; /* It must not fall back to signing without masks. */
    sigmote_signature signature;
    CHECK_STATUS(sigmote_sign_digest(&checked.key, &signature, d->seen[0]), SIGMOTE_ERR_ENTROPY);
}

static void bad_arguments_are_refused(device *d) {
    sigmote_ahead_key other;
    sigmote_signature signature;
    sigmote_flash small = d->cut.ram.flash;
    small.sector_count = 1;
    CHECK_STATUS(sigmote_ahead_key_init(&other, &d->software, &small, &d->entropy),
                 SIGMOTE_ERR_ARGUMENT);
    CHECK_STATUS(sigmote_ahead_key_prepare(&other), SIGMOTE_ERR_KEY);
    CHECK_OK(sigmote_ahead_key_prepare(&d->ahead));
    sigmote_wipe(&d->software, sizeof d->software);
    CHECK_STATUS(sigmote_sign_digest(&d->ahead.key, &signature, d->seen[0]), SIGMOTE_ERR_KEY);
    CHECK(holds_no_nonce(&d->ahead));
}

/* The entropy repeats, so only the counter keeps nonces apart. RAM from before the cut comes back
 * too, as from a retained bank. The first 20 changes include the erasing of both sectors. */
static void no_cut_repeats_a_nonce(uint32_t cut_at, tear how) {
    device d;
    start(&d, sigmote_secp256k1());
    d.entropy.read = read_repeating;
    d.cut.cut_at = cut_at;
    d.cut.how = how;
    sigmote_ahead_key retained = d.ahead;
    while (sigmote_ahead_key_prepare(&d.ahead) == SIGMOTE_OK) {
        retained = d.ahead;
        bool used_it = signs_ahead(&d, &d.ahead.key);
        CHECK(used_it == !cut_flash_is_off(&d.cut));
    }
    reset(&d);
    d.ahead = retained;
    signs_ahead(&d, &d.ahead.key);
    reset(&d);
    CHECK_OK(sigmote_ahead_key_prepare(&d.ahead));
    CHECK(signs_ahead(&d, &d.ahead.key));
    ram_flash_free(&d.cut.ram);
}

int main(void) {
    void (*const tests[])(device *) = {a_nonce_serves_once,
                                       stuck_entropy_is_refused,
                                       entropy_alone_keeps_nonces_apart,
                                       a_copy_elsewhere_does_not_use_the_nonce,
                                       a_restored_snapshot_does_not_use_it_again,
                                       it_stacks_with_blinding_and_checking,
                                       bad_arguments_are_refused};
    for (size_t i = 0; i < 2 * sizeof tests / sizeof *tests; i++) {
        device d;
        start(&d, i % 2 ? sigmote_p256() : sigmote_secp256k1());
        tests[i / 2](&d);
        ram_flash_free(&d.cut.ram);
    }
    for (uint32_t run = 0; run < 20 * TEAR_COUNT; run++) {
        no_cut_repeats_a_nonce(1 + run / TEAR_COUNT, (tear)(run % TEAR_COUNT));
    }
}
