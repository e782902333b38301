/* Signing in slices, and the cache of a public key. */
#include "support/test_device.h"
#include <sigmote/merkle.h>
#include <sigmote/sha2.h>
#include <sigmote/sliced.h>

static const uint8_t secret[32] = {0xc9, 0xaf, 0xa9, 0xd8, 0x45, 0xba, 0x75, 0x16, 0x6b, 0x5c, 0x21,
                                   0x57, 0x67, 0xb1, 0xd6, 0x93, 0x4e, 0x50, 0xc3, 0xdb, 0x36, 0xe8,
                                   0x9b, 0x12, 0x7b, 0x8a, 0x62, 0x2b, 0x12, 0x0f, 0x67, 0x21};
static sigmote_software_key software;
static sigmote_sliced_key sliced;

/* With that many times the least bound, or with no bound for 0. */
static void open_keys(const sigmote_curve *curve, uint32_t times) {
    uint32_t least = sigmote_sliced_least_cycles(sigmote_curve_id_of(curve));
    CHECK_OK(sigmote_software_key_init(&software, curve, secret));
    CHECK_OK(sigmote_sliced_key_init(&sliced, &software, times > 0 ? times * least : UINT32_MAX));
}

/* Gives the number of calls. */
static unsigned check_signs(const uint8_t digest[32]) {
    sigmote_signature ours, expected;
    sigmote_status status;
    unsigned calls = 1;
    for (; (status = sigmote_sign_digest(&sliced.key, &ours, digest)) == SIGMOTE_PENDING; calls++) {
        CHECK_BYTES(&ours, &(sigmote_signature){0}, sizeof ours);
    }
    CHECK_OK(status);
    CHECK_OK(sigmote_sign_digest(&software.key, &expected, digest));
    CHECK_BYTES(&ours, &expected, sizeof ours);
    CHECK_BYTES(sliced.work, (uint8_t[sizeof sliced.work]){0}, sizeof sliced.work);
    return calls;
}

static void the_signature_is_the_same_at_any_bound(const sigmote_curve *curve) {
    uint8_t digest[32];
    memset(digest, 0xff, sizeof digest);
    open_keys(curve, 1);
    unsigned most = check_signs(digest);
    CHECK(most > 5 && check_signs((uint8_t[32]){0}) == most);
    open_keys(curve, 3);
    CHECK(check_signs(digest) - 2 <= most / 3); /* The first call and the last do no arithmetic. */
    open_keys(curve, 0);
    CHECK(check_signs(digest) == 3);
}

/* See test_a_first_nonce_above_the_order in tests/curves/test_backends.py. */
static void a_nonce_above_the_order_is_passed_over(void) {
    uint8_t digest[32];
    sigmote_sha256(digest, (const uint8_t *)"wv[vnX", 6);
    open_keys(sigmote_p256(), 1);
    check_signs(digest);
}

/* A nonce that went on to serve the second digest would give the key away. */
static void another_digest_starts_afresh_at_any_slice(void) {
    const uint8_t first[32] = {1}, second[32] = {2};
    sigmote_signature out;
    open_keys(sigmote_secp256k1(), 2);
    unsigned calls = check_signs(first);
    for (unsigned made = 1; made < calls; made++) {
        for (unsigned i = 0; i < made; i++) {
            CHECK(sigmote_sign_digest(&sliced.key, &out, first) == SIGMOTE_PENDING);
        }
        CHECK(check_signs(second) == calls);
    }
}

static void bad_keys_and_bounds_are_refused(void) {
    sigmote_signature out;
    uint64_t wake_ms;
    open_keys(sigmote_secp256k1(), 1);
    CHECK(sigmote_sign_digest(&sliced.key, &out, secret) == SIGMOTE_PENDING);
    CHECK(sigmote_sliced_key_advance(&sliced));
    sigmote_wipe(&software, sizeof software);
    CHECK(!sigmote_sliced_key_advance(&sliced));
    CHECK_BYTES(sliced.work, (uint8_t[sizeof sliced.work]){0}, sizeof sliced.work);
    CHECK(sigmote_sign_digest(&sliced.key, &out, secret) == SIGMOTE_ERR_KEY);
    CHECK(sigmote_sliced_key_init(&sliced, &software, UINT32_MAX) == SIGMOTE_ERR_KEY);

    open_keys(sigmote_secp256k1(), 0);
    CHECK(sigmote_sliced_stream_wrap(&(sigmote_sliced_stream){0}, &(sigmote_stream){0}, &sliced) ==
          SIGMOTE_ERR_ENDPOINT);
    CHECK(sigmote_sliced_poll(&sliced, &(sigmote_client){0}, &wake_ms) == SIGMOTE_ERR_NOT_STARTED);
    CHECK(sigmote_sliced_key_init(&sliced, &software,
                                  sigmote_sliced_least_cycles(SIGMOTE_SECP256K1) - 1) ==
          SIGMOTE_ERR_RANGE);
    CHECK(sigmote_sign_digest(&sliced.key, &out, secret) == SIGMOTE_ERR_UNSUPPORTED);
}

/* As Fabric's link does, it signs while it submits, and only then waits for the network. */
static sigmote_status sign_and_submit(sigmote_link *link, unsigned node, const sigmote_source *tx) {
    static bool is_signed;
    if (is_signed) {
        is_signed = false;
        return test_submit(link, node, tx);
    }
    sigmote_signature signature;
    is_signed = sigmote_sign_sha256(&sliced.key, &signature, tx) == SIGMOTE_OK;
    link->signing = true;
    return SIGMOTE_PENDING;
}

static void slow_polls_neither_time_out_nor_starve_the_inbox(void) {
    enum { GATHERED = 40, INTERRUPTS = 30 };
    static test_device device;
    sigmote_inbox inbox;
    sigmote_value room[2];
    test_device_init(&device, 4096, 8);
    sigmote_link_ops ops = *device.link.ops;
    ops.submit = sign_and_submit;
    device.link.ops = &ops;
    CHECK_OK(sigmote_inbox_init(&inbox, room, 2, 1));
    device.config.inbox = &inbox;
    device.config.gather_rows = GATHERED;
    CHECK_OK(test_device_boot(&device));
    open_keys(sigmote_secp256k1(), 1);
    for (int i = 0; i < GATHERED; i++) {
        CHECK_OK(test_device_append(&device, i));
    }
    uint64_t wake_ms;
    for (int polls = 0; device.head.next < GATHERED; polls++) {
        if (polls < INTERRUPTS) {
            CHECK_OK(sigmote_inbox_append(&inbox, (uint32_t)device.ticks, &(sigmote_value){0}));
        }
        CHECK(sigmote_sliced_poll(&sliced, &device.client, &wake_ms) == SIGMOTE_PENDING);
        CHECK(device.client.failures == 0 && polls < 10000);
        device.ticks += 5000;
    }
    CHECK(device.submits > 1 && device.client.config.max_rows == UINT32_MAX);
    CHECK(sigmote_outbox_next(&device.outbox) == GATHERED + INTERRUPTS);
    ram_flash_free(&device.ram);
}

/* Delivers one row behind a root, with nothing but `sigmote_merkle_init`. */
static sigmote_status salt_under(sigmote_key *key, uint8_t seed[SIGMOTE_MERKLE_SALT_SIZE]) {
    static test_device device;
    sigmote_merkle merkle;
    test_device_init(&device, 4096, 8);
    sigmote_merkle_init(&merkle, device.values, 4);
    device.config.wrapper = &merkle.wrapper;
    device.link.key = key;
    CHECK_OK(test_device_boot(&device));
    CHECK_OK(test_device_append(&device, 1));
    sigmote_status status = SIGMOTE_PENDING;
    for (int polls = 0; device.submits == 0 && status == SIGMOTE_PENDING; polls++) {
        status = sigmote_client_poll(&device.client, &(uint64_t){0});
        CHECK(polls < 1000);
    }
    if (device.submits > 0) {
        status = SIGMOTE_OK;
        memcpy(seed, device.batch + device.batch_size - SIGMOTE_MERKLE_SALT_SIZE,
               SIGMOTE_MERKLE_SALT_SIZE);
    }
    ram_flash_free(&device.ram);
    return status;
}

static void merkle_salt_needs_the_key_even_if_that_signs_slowly(void) {
    uint8_t first[SIGMOTE_MERKLE_SALT_SIZE] = {0}, second[SIGMOTE_MERKLE_SALT_SIZE] = {0};
    open_keys(sigmote_secp256k1(), 1);
    CHECK_OK(salt_under(&software.key, first));
    CHECK_OK(salt_under(&sliced.key, second));
    CHECK_BYTES(first, second, sizeof first);
    CHECK_OK(sigmote_software_key_init(&software, sigmote_secp256k1(), (uint8_t[32]){7}));
    CHECK_OK(salt_under(&software.key, second));
    CHECK(memcmp(first, second, sizeof first) != 0);
    CHECK_STATUS(salt_under(NULL, second), SIGMOTE_ERR_KEY);
}

static bool wake(sigmote_key_cache *cache, const sigmote_curve *curve, const uint8_t with[32]) {
    sigmote_software_key key, expected;
    bool renewed;
    CHECK_OK(sigmote_software_key_init_cached(&key, cache, &renewed, curve, with));
    CHECK_OK(sigmote_software_key_init(&expected, curve, with));
    CHECK_BYTES(key.key.public_key, expected.key.public_key, sizeof key.key.public_key);
    CHECK_BYTES(key.secret, with, sizeof key.secret);
    return renewed;
}

static void a_wrong_cache_is_never_used(void) {
    const sigmote_curve *curve = sigmote_secp256k1();
    sigmote_key_cache cache = {0}, other;
    CHECK(wake(&cache, curve, secret) && !wake(&cache, curve, secret));
    const sigmote_key_cache good = cache;
    for (size_t i = 0; i < sizeof cache.bytes; i++) {
        cache.bytes[i] ^= (uint8_t)(1 << i % 8);
        CHECK(wake(&cache, curve, secret));
        CHECK_BYTES(&cache, &good, sizeof cache);
    }
    CHECK(wake(&cache, sigmote_p256(), secret) && wake(&cache, curve, secret));
    other = good;
    CHECK(wake(&other, curve, (uint8_t[32]){7}));
    memcpy(cache.bytes + 2, other.bytes + 2, 64); /* A point of the curve, under the old tag */
    CHECK(wake(&cache, curve, secret));

    bool renewed = true;
    CHECK(sigmote_software_key_init_cached(&software, &cache, &renewed, curve, (uint8_t[32]){0}) ==
          SIGMOTE_ERR_KEY);
    CHECK(!renewed && software.curve == NULL);
    CHECK_BYTES(&cache, &good, sizeof cache);
}

int main(void) {
    the_signature_is_the_same_at_any_bound(sigmote_secp256k1());
    the_signature_is_the_same_at_any_bound(sigmote_p256());
    a_nonce_above_the_order_is_passed_over();
    another_digest_starts_afresh_at_any_slice();
    bad_keys_and_bounds_are_refused();
    slow_polls_neither_time_out_nor_starve_the_inbox();
    merkle_salt_needs_the_key_even_if_that_signs_slowly();
    a_wrong_cache_is_never_used();
    return 0;
}
