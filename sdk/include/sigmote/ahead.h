/* Signing ahead: the slow part of the next signature is done while the device is idle.
 *
 *     sigmote_ahead_key_init(&ahead, &device, &counter_flash, &entropy);
 *     sigmote_ahead_key_prepare(&ahead);                    // when idle
 *     sigmote_sign_digest(&ahead.key, &signature, digest);  // when the reading arrives
 *
 * docs/device/signing.md says what keeps a nonce from being used twice, and where that ends. */
#ifndef SIGMOTE_AHEAD_H
#define SIGMOTE_AHEAD_H

#include <sigmote/ecdsa.h>

#ifdef __cplusplus
extern "C" {
#endif

/* One value of the flash counter, and where it is stored. */
typedef struct sigmote_ticket {
    uint64_t number;
    uint32_t address;
} sigmote_ticket;

/* Signs with the prepared nonce if there is one, and otherwise as `software` does. For one thread
 * at a time. It holds a secret: never store it, and `sigmote_wipe` it when done. */
typedef struct sigmote_ahead_key sigmote_ahead_key;
struct sigmote_ahead_key {
    sigmote_key key;
    bool blinded; /* Set after `init` to prepare, and to fall back, as `sigmote_sign_blinded`. */

    /* Private */
    const sigmote_software_key *software;
    const sigmote_flash *flash;
    const sigmote_entropy *entropy;
    const sigmote_ahead_key *prepared_at; /* A copy can tell that the nonce is not its own. */
    sigmote_ticket ticket;
    uint8_t prepared[104];
};

/* The arguments must outlive `key`. `flash` holds the counter and nothing else: two or more sectors
 * of at least 128 bytes, erased before their first use, or else SIGMOTE_ERR_ARGUMENT. */
sigmote_status sigmote_ahead_key_init(sigmote_ahead_key *key, const sigmote_software_key *software,
                                      const sigmote_flash *flash, const sigmote_entropy *entropy);

/* Takes as long as a signature, and may erase a sector; returns at once if a nonce is ready.
 * SIGMOTE_PENDING: call again. After SIGMOTE_ERR_ENTROPY, _FLASH, _CORRUPT (the flash holds
 * something else) or _VERSION, nothing is prepared and the key still signs. */
sigmote_status sigmote_ahead_key_prepare(sigmote_ahead_key *key);

bool sigmote_ahead_key_is_prepared(const sigmote_ahead_key *key);

#ifdef __cplusplus
}
#endif
#endif
