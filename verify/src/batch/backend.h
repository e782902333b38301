/* What a back end does. Each is the code in lanes/, compiled for one kind of vector. */
#ifndef SIGMOTE_VERIFY_BACKEND_H
#define SIGMOTE_VERIFY_BACKEND_H

#include "crypto/ec/var.h"

#if SIGMOTE_X86_64 && defined(__LP64__)
#define SIGMOTE_VERIFY_X86_64 1
#else
#define SIGMOTE_VERIFY_X86_64 0
#endif

enum {
    CHUNK = 256,    /* The most signatures that a back end takes at once */
    NARROWEST = 4,  /* The least width of a table */
    CACHE_LINE = 64 /* And the alignment of the widest vector */
};

/* Two numbers in one cache line: what a lane loads or stores at a time. */
typedef struct record {
    _Alignas(CACHE_LINE) num first;
    num second;
} record;

/* For each window i of `width` bits, the odd multiples below 2^width of 2^(width i) times a point.
 * They are affine, in the form of the back end that built them. */
typedef struct point_table {
    unsigned width;
    record *entries;
} point_table;

static inline unsigned windows_of(unsigned width) {
    return (256 + width - 1) / width;
}

static inline size_t table_bytes(unsigned width) {
    return sizeof(record) * windows_of(width) << (width - 1);
}

/* EXCEPTIONAL: an addition met equal or opposite points, so the lanes have no verdict. */
typedef enum outcome { INVALID, VALID, EXCEPTIONAL } outcome;

enum { ANY_PARITY = 2 };

typedef struct job {
    record signature; /* r and s, both from 1 to n - 1 */
    record scalars;   /* The digest; after `divide`, the factors of the generator and of the key */
    record key;       /* Without a table: the point, in the SDK's form */
    const point_table *table;
    outcome outcome;
    uint8_t parity; /* What the y of the signature's point must have, or ANY_PARITY */
} job;

/* `constants` and `workspace` are aligned to a cache line. Only `prepare` writes the constants, and
 * a workspace serves one thread at a time. Every count is from 1 to CHUNK. */
typedef struct batch_backend {
    const char *name;
    sigmote_cpu needs;
    unsigned lanes;
    size_t constants_size, workspace_size;
    void (*prepare)(void *constants, const sigmote_curve *curve);
    void (*build)(const void *constants, void *workspace, const point_table *table,
                  const affine *base);
    void (*divide)(const void *constants, void *workspace, job *const *jobs, size_t count);
    /* Sets each outcome. The jobs all have tables of one width, or all have none. */
    void (*check)(const void *constants, void *workspace, job *const *jobs, size_t count,
                  const point_table *generator);
} batch_backend;

extern const batch_backend sigmote_verify_portable;
#if SIGMOTE_VERIFY_X86_64
extern const batch_backend sigmote_verify_avx2, sigmote_verify_avx512, sigmote_verify_ifma;
#elif SIGMOTE_AARCH64
extern const batch_backend sigmote_verify_neon;
#endif

#endif
