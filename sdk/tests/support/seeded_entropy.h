/* An entropy source that a seed replays: `(sigmote_entropy){&seed, read_seeded}`. */
#ifndef SIGMOTE_TESTS_SEEDED_ENTROPY_H
#define SIGMOTE_TESTS_SEEDED_ENTROPY_H

#include "support/check.h"

static inline sigmote_status read_seeded(void *seed, uint8_t *out, size_t size) {
    random_fill(seed, out, size);
    return SIGMOTE_OK;
}

#endif
