/* A public key that is kept from one wake to the next. */
#include "crypto/declassify.h"
#include "crypto/ec/curve.h"
#include <sigmote/sha2.h>

enum { VERSION = 1, AT_CURVE = 1, AT_POINT = 2, AT_TAG = AT_POINT + 64, TAG_SIZE = 18 };
_Static_assert(AT_TAG + TAG_SIZE == sizeof(sigmote_key_cache), "the layout fills it");

/* The secret comes last and the tag is cut short, so nobody without the secret can make one. */
static void fill(sigmote_key_cache *cache, const sigmote_software_key *key) {
    static const char label[] = "sigmote key cache";
    sigmote_sha256_context hash;
    uint8_t digest[32];
    cache->bytes[0] = VERSION;
    cache->bytes[AT_CURVE] = (uint8_t)key->key.curve;
    memcpy(cache->bytes + AT_POINT, key->key.public_key + 1, 64);
    sigmote_sha256_init(&hash);
    sigmote_sha256_update(&hash, (const uint8_t *)label, sizeof label);
    sigmote_sha256_update(&hash, cache->bytes, AT_TAG);
    sigmote_sha256_update(&hash, key->secret, sizeof key->secret);
    sigmote_sha256_final(&hash, digest);
    memcpy(cache->bytes + AT_TAG, digest, TAG_SIZE);
    sigmote_wipe(&hash, sizeof hash);
    sigmote_wipe(digest, sizeof digest);
}

/* In constant time, or a forger could find the tag of another point a byte at a time. */
static bool is_sound(const sigmote_key_cache *cache, const sigmote_software_key *key) {
    sigmote_key_cache expected;
    limb difference = 0;
    fill(&expected, key);
    for (size_t i = 0; i < sizeof expected.bytes; i++) {
        difference |= expected.bytes[i] ^ cache->bytes[i];
    }
    sigmote_wipe(&expected, sizeof expected);
    limb same = mask_if_zero(difference);
    DECLASSIFY(same);
    return same != 0;
}

/* Twice, since a fault that got into the cache would stay there. */
static sigmote_status derive(sigmote_software_key *key) {
    sigmote_software_key copy = *key;
    sigmote_status status = sigmote_software_key_init(key, copy.curve, copy.secret);
    if (status == SIGMOTE_OK) {
        status = sigmote_software_key_init(&copy, key->curve, key->secret);
    }
    if (status != SIGMOTE_OK || memcmp(copy.key.public_key, key->key.public_key, 65) != 0) {
        sigmote_wipe(key, sizeof *key);
        status = SIGMOTE_ERR_PROVIDER;
    }
    sigmote_wipe(&copy, sizeof copy);
    return status;
}

sigmote_status sigmote_software_key_init_cached(sigmote_software_key *key, sigmote_key_cache *cache,
                                                bool *renewed, const sigmote_curve *curve,
                                                const uint8_t secret[32]) {
    *renewed = false;
    TRY(sigmote_software_key_init_sign_only(key, curve, secret));
    key->key.public_key[0] = 4;
    memcpy(key->key.public_key + 1, cache->bytes + AT_POINT, 64);
    if (!is_sound(cache, key)) {
        TRY(derive(key));
        fill(cache, key);
        DECLASSIFY(*cache);
        *renewed = true;
    }
    return SIGMOTE_OK;
}
