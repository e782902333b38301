/* From a board's raw noise to bytes fit for keys. See docs/device/primitives.md.
 *
 *     sigmote_random random;
 *     sigmote_random_init(&random, &board_noise, 4);
 *     sigmote_entropy entropy = sigmote_random_entropy(&random);
 */
#ifndef SIGMOTE_RANDOM_H
#define SIGMOTE_RANDOM_H

#include <sigmote/port.h>
#include <sigmote/sha2.h>

#ifdef __cplusplus
extern "C" {
#endif

/* Below, `bits` is the min-entropy claimed for each byte of the source, from 1 to 8. */

#define SIGMOTE_HEALTH_WINDOW 512
#define SIGMOTE_STARTUP_SAMPLES 1024

/* The continuous tests of SP 800-90B, 4.4, on bytes, each with 2^-40 false alarms. */
typedef struct sigmote_health {
    uint32_t repetition_cutoff;
    uint32_t proportion_cutoff;
    uint32_t repetitions; /* Of `last`. */
    uint32_t matches;     /* Of `first`, in this window. */
    uint32_t position;
    uint8_t last;
    uint8_t first;
    bool failed;
} sigmote_health;

sigmote_status sigmote_health_init(sigmote_health *health, unsigned bits);
/* SIGMOTE_ERR_ENTROPY from the first failure on. Constant time, but for the verdict. */
sigmote_status sigmote_health_check(sigmote_health *health, const uint8_t *samples, size_t size);

/* Tests a source, at start-up and then always, and hashes it down to full entropy. */
typedef struct sigmote_conditioner {
    sigmote_entropy source;
    sigmote_health health;
    uint32_t bits;
    uint32_t tested;   /* Start-up samples so far. */
    uint32_t gathered; /* Bits of entropy in `hash`. */
    union {
        uint8_t counts[256]; /* At start-up: of each value, in this window. */
        sigmote_sha256_context hash;
    } work;
} sigmote_conditioner;

/* Copies `source`, and reads nothing yet. */
sigmote_status sigmote_conditioner_init(sigmote_conditioner *conditioner,
                                        const sigmote_entropy *source, unsigned bits);
/* SIGMOTE_PENDING when the source is, with nothing lost; SIGMOTE_ERR_ENTROPY when it fails. After a
 * failed health test, only `init` clears that. */
sigmote_status sigmote_conditioner_read(sigmote_conditioner *conditioner, uint8_t out[32]);

#define SIGMOTE_DRBG_MAX_REQUEST 65536
#define SIGMOTE_DRBG_RESEED_INTERVAL 1024

/* HMAC_DRBG with SHA-256 (SP 800-90A, 10.1.2), at a strength of 256 bits. Never copy one. */
typedef struct sigmote_drbg {
    uint8_t key[32];
    uint8_t value[32];
    uint32_t requests;        /* Since the last seed. */
    uint32_t reseed_interval; /* May be changed after `init`; 1 resists prediction. */
} sigmote_drbg;

/* `seed` is the entropy input and then the nonce: at least 48 bytes. */
sigmote_status sigmote_drbg_init(sigmote_drbg *drbg, const uint8_t *seed, size_t size,
                                 const uint8_t *personal, size_t personal_size);
/* `seed` has at least 32 bytes. */
sigmote_status sigmote_drbg_reseed(sigmote_drbg *drbg, const uint8_t *seed, size_t size,
                                   const uint8_t *additional, size_t additional_size);
/* SIGMOTE_ERR_ENTROPY when it needs a seed; SIGMOTE_ERR_LIMIT past SIGMOTE_DRBG_MAX_REQUEST. */
sigmote_status sigmote_drbg_generate(sigmote_drbg *drbg, uint8_t *out, size_t size,
                                     const uint8_t *additional, size_t additional_size);

/* All three in a row: a DRBG that seeds and reseeds itself. Never copy one, nor use it on both
 * sides of a fork. `sigmote_wipe` it when done. */
typedef struct sigmote_random {
    sigmote_conditioner conditioner;
    sigmote_drbg drbg;
    uint32_t reseed_interval; /* In requests. May be changed after `init`. */
    uint8_t seeds;            /* Taken so far, up to the two that the DRBG starts from. */
} sigmote_random;

sigmote_status sigmote_random_init(sigmote_random *random, const sigmote_entropy *source,
                                   unsigned bits);
/* Fails as `sigmote_conditioner_read` does, and past SIGMOTE_DRBG_MAX_REQUEST. */
sigmote_status sigmote_random_read(sigmote_random *random, uint8_t *out, size_t size);
/* For whatever takes a port's entropy. `random` must outlive it. */
sigmote_entropy sigmote_random_entropy(sigmote_random *random);

#ifdef __cplusplus
}
#endif
#endif
