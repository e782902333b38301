/* Every hash behind one streaming interface.
 *
 *     sigmote_hash hash;
 *     sigmote_hash_init(&hash, &sigmote_hash_photon_128, sigmote_cpu_detect());
 *     sigmote_hash_update(&hash, data, size);
 *     sigmote_hash_final(&hash, digest);
 *
 * A firmware links only the algorithms that it names. No branch or address depends on the bytes of
 * a message, only on their number. */
#ifndef SIGMOTE_HASH_H
#define SIGMOTE_HASH_H

#include <sigmote/keccak.h>
#include <sigmote/sha2.h>
#include <stdbool.h>

#ifdef __cplusplus
extern "C" {
#endif

#define SIGMOTE_HASH_MAX_DIGEST 64
#define SIGMOTE_HASH_MAX_BLOCK 168

typedef struct sigmote_hash sigmote_hash;

typedef struct sigmote_hash_algorithm {
    char name[20];
    uint8_t digest_size;
    uint8_t block_size; /* Rounded up where PHOTON's rate is not whole bytes */
    uint8_t state_size; /* How much of `sigmote_hash.state` it uses */
    bool extendable;    /* Whether `sigmote_hash_squeeze` gives any length */
    /* The rest is for the SDK. */
    const void *parameters;
    void (*init)(sigmote_hash *hash, sigmote_cpu cpu);
    void (*update)(sigmote_hash *hash, const uint8_t *data, size_t size);
    void (*final)(sigmote_hash *hash, uint8_t *out, size_t size);
} sigmote_hash_algorithm;

typedef struct sigmote_small_keccak_context {
    uint8_t bytes[50];
    uint8_t used;
} sigmote_small_keccak_context;

typedef struct sigmote_photon_context {
    uint64_t rows[8]; /* A cell in each byte, column 0 lowest */
    uint8_t used;     /* Cells of this block taken so far */
    sigmote_cpu cpu;
} sigmote_photon_context;

/* May be copied at any point. */
struct sigmote_hash {
    const sigmote_hash_algorithm *algorithm;
    union {
        sigmote_sha256_context sha256;
        sigmote_sha512_context sha512;
        sigmote_keccak_context keccak;
        sigmote_small_keccak_context small_keccak;
        sigmote_photon_context photon;
    } state;
};

extern const sigmote_hash_algorithm sigmote_hash_sha224, sigmote_hash_sha256, sigmote_hash_sha384,
    sigmote_hash_sha512;
extern const sigmote_hash_algorithm sigmote_hash_sha3_224, sigmote_hash_sha3_256,
    sigmote_hash_sha3_384, sigmote_hash_sha3_512, sigmote_hash_shake128, sigmote_hash_shake256;
extern const sigmote_hash_algorithm sigmote_hash_keccak224, sigmote_hash_keccak256,
    sigmote_hash_keccak384, sigmote_hash_keccak512;
/* Keccak on 200 or 400 bits, named by rate, capacity and digest, in bits. */
extern const sigmote_hash_algorithm sigmote_hash_keccak_r72c128_64, sigmote_hash_keccak_r40c160_80,
    sigmote_hash_keccak_r40c160_160, sigmote_hash_keccak_r144c256_128,
    sigmote_hash_keccak_r240c160_160;
extern const sigmote_hash_algorithm sigmote_hash_photon_80, sigmote_hash_photon_128,
    sigmote_hash_photon_160, sigmote_hash_photon_224, sigmote_hash_photon_256;

/* By name ("sha3-256") or position; NULL when there is none. Either links every algorithm. */
const sigmote_hash_algorithm *sigmote_hash_find(const char *name);
const sigmote_hash_algorithm *sigmote_hash_at(size_t index);

/* `cpu` is `sigmote_cpu_detect()`, or fewer of its bits to force a back end. */
void sigmote_hash_init(sigmote_hash *hash, const sigmote_hash_algorithm *algorithm,
                       sigmote_cpu cpu);
void sigmote_hash_update(sigmote_hash *hash, const void *data, size_t size);

/* Writes `digest_size` bytes and wipes the state. */
void sigmote_hash_final(sigmote_hash *hash, uint8_t *out);

/* Like `final`, with a length of the caller's choice. SIGMOTE_ERR_UNSUPPORTED unless the algorithm
 * is extendable or `size` is its digest size. */
sigmote_status sigmote_hash_squeeze(sigmote_hash *hash, uint8_t *out, size_t size);

/* All three steps in one call. */
void sigmote_hash_digest(const sigmote_hash_algorithm *algorithm, uint8_t *out, const void *data,
                         size_t size);

/* A sink that updates `hash`, which the caller has started and will finish. */
sigmote_sink sigmote_hash_sink(sigmote_hash *hash);

#ifdef __cplusplus
}
#endif
#endif
