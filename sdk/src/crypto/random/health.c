#include "base/secret.h"
#include "crypto/declassify.h"
#include <sigmote/random.h>

enum { ALARM_BITS = 40 };

/* SP 800-90B, 4.4.2: 1 + CRITBINOM(512, 2^-bits, 1 - 2^-40). A test computes them again. */
static const uint16_t proportion_cutoffs[8] = {336, 201, 123, 78, 51, 35, 26, 19};

sigmote_status sigmote_health_init(sigmote_health *health, unsigned bits) {
    if (bits < 1 || bits > 8) {
        *health = (sigmote_health){.failed = true};
        return SIGMOTE_ERR_ARGUMENT;
    }
    *health = (sigmote_health){.repetition_cutoff = 1 + (ALARM_BITS + bits - 1) / bits,
                               .proportion_cutoff = proportion_cutoffs[bits - 1]};
    return SIGMOTE_OK;
}

/* Each gives a mask. */
static uint32_t same(uint8_t a, uint8_t b) {
    return mask_if_below(a ^ b, 1);
}

static uint32_t reaches(uint32_t count, uint32_t cutoff) {
    return ~mask_if_below(count, cutoff);
}

sigmote_status sigmote_health_check(sigmote_health *health, const uint8_t *samples, size_t size) {
    uint32_t failed = health->failed;
    for (size_t i = 0; i < size; i++) {
        uint8_t sample = samples[i];
        health->repetitions = (health->repetitions & same(sample, health->last)) + 1;
        health->last = sample;
        if (health->position == 0) {
            health->first = sample;
            health->matches = 0;
        }
        health->matches += same(sample, health->first) & 1;
        health->position = (health->position + 1) % SIGMOTE_HEALTH_WINDOW;
        failed |= reaches(health->repetitions, health->repetition_cutoff) |
                  reaches(health->matches, health->proportion_cutoff);
    }
    DECLASSIFY(failed);
    health->failed = failed != 0;
    return failed ? SIGMOTE_ERR_ENTROPY : SIGMOTE_OK;
}
