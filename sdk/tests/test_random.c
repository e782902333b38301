#include "support/check.h"
#include <sigmote/ecdsa.h>
#include <sigmote/random.h>

static const uint8_t zeros[64];

typedef enum flaw {
    SOUND,
    STUCK_BYTE,
    STUCK_REGISTER,
    STALE_BUFFER,
    BIASED_BITS,
    FAVOURITE_BYTE,
    SLOW,
    BROKEN
} flaw;

typedef struct source {
    flaw flaw;
    uint64_t seed;
    size_t given;
    size_t calls;
} source;

static uint8_t next_byte(source *from, size_t index) {
    uint64_t bits = random_u64(&from->seed);
    switch (from->flaw) {
    case STUCK_BYTE:
        return 0x5a;
    case STUCK_REGISTER:
        return (uint8_t)(index % 16);
    case STALE_BUFFER:
        return (uint8_t)index;
    case BIASED_BITS: /* Seven in eight are 1. */
        return (uint8_t)(bits | bits >> 8 | bits >> 16);
    case FAVOURITE_BYTE:
        return bits >> 62 == 0 ? 7 : (uint8_t)bits;
    default:
        return (uint8_t)bits;
    }
}

static sigmote_status read_source(void *context, uint8_t *out, size_t size) {
    source *from = context;
    if (from->flaw == BROKEN) {
        return SIGMOTE_ERR_TIMEOUT;
    }
    if (from->flaw == SLOW && from->calls++ % 2 == 0) {
        return SIGMOTE_PENDING;
    }
    for (size_t i = 0; i < size; i++) {
        out[i] = next_byte(from, i);
    }
    from->given += size;
    return SIGMOTE_OK;
}

static void test_cutoffs(unsigned bits) {
    sigmote_health health;
    CHECK_OK(sigmote_health_init(&health, bits));
    CHECK_OK(sigmote_health_check(&health, (uint8_t[]){1}, 1));
    CHECK_OK(sigmote_health_check(&health, zeros, health.repetition_cutoff - 1));
    CHECK_STATUS(sigmote_health_check(&health, zeros, 1), SIGMOTE_ERR_ENTROPY);
    CHECK_STATUS(sigmote_health_check(&health, (uint8_t[]){1}, 1), SIGMOTE_ERR_ENTROPY);

    /* Three windows that stop one short of the cutoff, and one that reaches it. */
    CHECK_OK(sigmote_health_init(&health, bits));
    for (unsigned window = 0; window < 4; window++) {
        uint8_t samples[SIGMOTE_HEALTH_WINDOW];
        uint32_t left = health.proportion_cutoff - (window < 3);
        for (size_t i = 0; i < sizeof samples; i++) {
            bool match = left > 0 && i % 4 < 3;
            samples[i] = (uint8_t)(match ? window : 10 + i % 100);
            left -= match;
        }
        CHECK_STATUS(sigmote_health_check(&health, samples, sizeof samples),
                     window < 3 ? SIGMOTE_OK : SIGMOTE_ERR_ENTROPY);
    }
}

static void test_new_keys(flaw kind, sigmote_status expected) {
    for (uint64_t seed = 0; seed < 50; seed++) {
        source from = {.flaw = kind, .seed = seed};
        const sigmote_entropy entropy = {&from, read_source};
        sigmote_software_key key;
        CHECK_STATUS(sigmote_software_key_generate(&key, sigmote_p256(), &entropy), expected);
        CHECK((memcmp(key.secret, zeros, 32) != 0) == (expected == SIGMOTE_OK));
    }
}

static void test_a_slow_source_gives_the_same_bytes(void) {
    source sources[2] = {{.flaw = SOUND}, {.flaw = SLOW}};
    uint8_t out[2][50];
    for (size_t i = 0; i < 2; i++) {
        sigmote_random random;
        CHECK_OK(sigmote_random_init(&random, &(sigmote_entropy){&sources[i], read_source}, 1));
        random.reseed_interval = 1;
        for (int reads = 0, tries = 0; reads < 3; tries++) {
            sigmote_status status = sigmote_random_read(&random, out[i], sizeof out[i]);
            CHECK(tries < 100 && (status == SIGMOTE_OK || status == SIGMOTE_PENDING));
            reads += status == SIGMOTE_OK;
        }
        CHECK(sources[i].given == SIGMOTE_STARTUP_SAMPLES + 4 * 320);
    }
    CHECK_BYTES(out[0], out[1], sizeof out[0]);
}

static void test_a_source_that_fails_later(flaw kind, sigmote_status once_mended) {
    source from = {.flaw = SOUND};
    sigmote_random random;
    uint8_t out[8];
    CHECK_OK(sigmote_random_init(&random, &(sigmote_entropy){&from, read_source}, 8));
    sigmote_entropy entropy = sigmote_random_entropy(&random);
    for (int i = 0; i < SIGMOTE_DRBG_RESEED_INTERVAL; i++) {
        CHECK_OK(entropy.read(entropy.context, out, sizeof out));
        from.flaw = kind;
    }
    CHECK_STATUS(entropy.read(entropy.context, out, sizeof out), SIGMOTE_ERR_ENTROPY);
    CHECK_BYTES(out, zeros, sizeof out);
    from.flaw = SOUND;
    CHECK_STATUS(entropy.read(entropy.context, out, sizeof out), once_mended);
}

static void test_limits(void) {
    static uint8_t out[SIGMOTE_DRBG_MAX_REQUEST + 1];
    sigmote_drbg drbg;
    CHECK_STATUS(sigmote_drbg_init(&drbg, zeros, 47, NULL, 0), SIGMOTE_ERR_ARGUMENT);
    CHECK_STATUS(sigmote_drbg_generate(&drbg, out, 1, NULL, 0), SIGMOTE_ERR_ENTROPY);
    CHECK_OK(sigmote_drbg_init(&drbg, zeros, 48, NULL, 0));
    CHECK_STATUS(sigmote_drbg_reseed(&drbg, zeros, 31, NULL, 0), SIGMOTE_ERR_ARGUMENT);
    CHECK_OK(sigmote_drbg_generate(&drbg, out, sizeof out - 1, NULL, 0));
    CHECK_STATUS(sigmote_drbg_generate(&drbg, out, sizeof out, NULL, 0), SIGMOTE_ERR_LIMIT);
    CHECK_BYTES(out, zeros, sizeof zeros);

    for (unsigned bits = 0; bits <= 9; bits += 9) {
        sigmote_random random;
        const sigmote_entropy entropy = {&(source){.flaw = SOUND}, read_source};
        CHECK_STATUS(sigmote_random_init(&random, &entropy, bits), SIGMOTE_ERR_ARGUMENT);
        CHECK_STATUS(sigmote_random_read(&random, out, 1), SIGMOTE_ERR_ENTROPY);
    }
}

int main(void) {
    for (unsigned bits = 1; bits <= 8; bits++) {
        test_cutoffs(bits);
    }
    for (flaw kind = SOUND; kind <= BROKEN; kind++) {
        sigmote_status refusal = kind == SLOW ? SIGMOTE_PENDING : SIGMOTE_ERR_ENTROPY;
        test_new_keys(kind, kind == SOUND ? SIGMOTE_OK : refusal);
    }
    test_a_slow_source_gives_the_same_bytes();
    test_a_source_that_fails_later(STUCK_BYTE, SIGMOTE_ERR_ENTROPY);
    test_a_source_that_fails_later(STUCK_REGISTER, SIGMOTE_ERR_ENTROPY);
    test_a_source_that_fails_later(BROKEN, SIGMOTE_OK);
    test_limits();
}
