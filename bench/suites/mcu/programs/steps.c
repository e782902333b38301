/* Signing in slices, and waking with and without the public key's cache. */
#include <sigmote/sliced_key.h>

typedef struct keys {
    sigmote_software_key software;
    sigmote_sliced_key sliced;
    sigmote_key_cache cache;
} keys;

/* True if it derived the public key. */
bool wake_cached(keys *all, const uint8_t secret[32]) {
    bool renewed;
    (void)sigmote_software_key_init_cached(&all->software, &all->cache, &renewed,
                                           sigmote_secp256k1(), secret);
    return renewed;
}

void wake_plainly(keys *all, const uint8_t secret[32]) {
    (void)sigmote_software_key_init(&all->software, sigmote_secp256k1(), secret);
}

/* Gives the bound. */
uint32_t start_slicing(keys *all) {
    uint32_t least = sigmote_sliced_least_cycles(SIGMOTE_SECP256K1);
    return sigmote_sliced_key_init(&all->sliced, &all->software, least) == SIGMOTE_OK ? least : 0;
}

bool is_pending(keys *all, sigmote_signature *out, const uint8_t digest[32]) {
    return sigmote_sign_digest(&all->sliced.key, out, digest) == SIGMOTE_PENDING;
}
