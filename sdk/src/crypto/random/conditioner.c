#include "base/bytes.h"
#include "crypto/equal.h"
#include <sigmote/io.h>
#include <sigmote/random.h>

enum {
    CHUNK = 64,
    FULL_ENTROPY_BITS = 256 + 64, /* What SP 800-90C asks for 256 bits of full entropy. */
    STUCK_PERIOD = 16
};

sigmote_status sigmote_conditioner_init(sigmote_conditioner *conditioner,
                                        const sigmote_entropy *source, unsigned bits) {
    memset(conditioner, 0, sizeof *conditioner);
    conditioner->source = *source;
    conditioner->bits = bits;
    return sigmote_health_init(&conditioner->health, bits);
}

/* A generator that has stopped gives one register's worth over and over, which the standard's
 * tests may take for variety. */
static sigmote_status draw(sigmote_conditioner *conditioner, uint8_t chunk[CHUNK]) {
    sigmote_status status = conditioner->source.read(conditioner->source.context, chunk, CHUNK);
    if (status != SIGMOTE_OK) {
        return status == SIGMOTE_PENDING ? status : SIGMOTE_ERR_ENTROPY;
    }
    conditioner->health.failed |= secrets_equal(chunk, chunk + STUCK_PERIOD, CHUNK - STUCK_PERIOD);
    return sigmote_health_check(&conditioner->health, chunk, CHUNK);
}

/* The proportion test watches one value a window, and so finds bias only by luck. Start-up samples
 * are thrown away, so they may index a table, and every value is watched. */
static void count_values(sigmote_conditioner *conditioner, const uint8_t chunk[CHUNK]) {
    uint8_t *counts = conditioner->work.counts;
    if (conditioner->tested % SIGMOTE_HEALTH_WINDOW == 0) {
        memset(counts, 0, sizeof conditioner->work.counts);
    }
    for (size_t i = 0; i < CHUNK; i++) {
        uint8_t value = chunk[i];
        DECLASSIFY(value);
        counts[value] += counts[value] < UINT8_MAX;
        conditioner->health.failed |= counts[value] >= conditioner->health.proportion_cutoff;
    }
}

/* It also fails a driver that returns the same buffer twice. */
static sigmote_status start_up(sigmote_conditioner *conditioner, uint8_t chunk[CHUNK]) {
    uint8_t previous[CHUNK] = {0};
    while (conditioner->tested < SIGMOTE_STARTUP_SAMPLES && !conditioner->health.failed) {
        TRY(draw(conditioner, chunk));
        count_values(conditioner, chunk);
        conditioner->health.failed |= secrets_equal(chunk, previous, CHUNK);
        memcpy(previous, chunk, CHUNK);
        conditioner->tested += CHUNK;
    }
    return conditioner->health.failed ? SIGMOTE_ERR_ENTROPY : SIGMOTE_OK;
}

static sigmote_status gather(sigmote_conditioner *conditioner, uint8_t chunk[CHUNK]) {
    TRY(start_up(conditioner, chunk));
    while (conditioner->gathered < FULL_ENTROPY_BITS) {
        TRY(draw(conditioner, chunk));
        if (conditioner->gathered == 0) {
            sigmote_sha256_init(&conditioner->work.hash);
        }
        sigmote_sha256_update(&conditioner->work.hash, chunk, CHUNK);
        conditioner->gathered += CHUNK * conditioner->bits;
    }
    return SIGMOTE_OK;
}

sigmote_status sigmote_conditioner_read(sigmote_conditioner *conditioner, uint8_t out[32]) {
    uint8_t chunk[CHUNK] = {0};
    sigmote_status status = gather(conditioner, chunk);
    sigmote_wipe(chunk, sizeof chunk);
    memset(out, 0, 32);
    if (status == SIGMOTE_OK) {
        sigmote_sha256_final(&conditioner->work.hash, out);
        conditioner->gathered = 0;
    }
    return status;
}
