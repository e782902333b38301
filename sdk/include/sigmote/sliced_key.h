/* A software key that signs a slice at a time. A device polls it through sigmote/sliced.h. */
#ifndef SIGMOTE_SLICED_KEY_H
#define SIGMOTE_SLICED_KEY_H

#include <sigmote/ecdsa.h>

#ifdef __cplusplus
extern "C" {
#endif

/* It answers SIGMOTE_PENDING until it has the signature that `software` would give. It works on one
 * digest at a time, and starts afresh when asked for another. How many slices it takes, and what
 * each does, depends on no secret. It holds secrets: never store it, and `sigmote_wipe` it when
 * done. */
typedef struct sigmote_sliced_key {
    sigmote_key key;

    /* Private */
    const sigmote_software_key *software;
    uint32_t max_cycles;
    uint32_t polled_ms;
    uint32_t transfers; /* That this poll has left */
    bool polling, held_back;
    uint8_t stage;
    uint8_t digest[32];
    uint8_t work[576];
} sigmote_sliced_key;

/* The least bound that this build can keep to. It is higher for P-256, which Fabric signs with. */
uint32_t sigmote_sliced_least_cycles(sigmote_curve_id curve);

/* `software` must outlive `key`. `max_cycles` bounds each slice, on a core without wait states.
 * SIGMOTE_ERR_RANGE if it is below the least. */
SIGMOTE_MUST_USE
sigmote_status sigmote_sliced_key_init(sigmote_sliced_key *key,
                                       const sigmote_software_key *software, uint32_t max_cycles);

/* Makes the next slice of the signature that was last asked for. False if none was left to make. */
bool sigmote_sliced_key_advance(sigmote_sliced_key *key);

#ifdef __cplusplus
}
#endif
#endif
