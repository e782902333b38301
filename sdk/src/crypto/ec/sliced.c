/* The signature of sign.c as a row of short steps, in constant time. */
#include "base/cycles.h"
#include "crypto/ec/comb.h"
#include "crypto/ec/presign.h"
#include <sigmote/sliced_key.h>

typedef enum stage { IDLE, NONCE, DOUBLE, ADD, INVERT_Z, INVERT_NONCE, FINISH, DONE } stage;

enum { BATCHES_A_STEP = 5 };
_Static_assert(BATCHES % BATCHES_A_STEP == 0, "an inversion is whole steps");

typedef struct work {
    nonce_generator nonces;
    presignature prepared;
    jacobian product;
    union {
        num signs;
        inversion inverting;
        sigmote_signature signature;
    };
    sigmote_status status;
    uint8_t attempts, pass, block, batches;
} work;

_Static_assert(sizeof(work) <= sizeof((sigmote_sliced_key *)0)->work, "no room");

static stage end(work *w, sigmote_status status) {
    if (status == SIGMOTE_ERR_RANGE && w->attempts < ATTEMPTS) {
        return NONCE;
    }
    w->status = status == SIGMOTE_ERR_RANGE ? SIGMOTE_ERR_PROVIDER : status;
    sigmote_wipe(&w->nonces, sizeof w->nonces);
    sigmote_wipe(&w->prepared, sizeof w->prepared);
    return DONE;
}

static stage draw_nonce(const sigmote_sliced_key *key, work *w) {
    const sigmote_curve *curve = key->software->curve;
    if (w->attempts++ == 0) {
        num z;
        uint8_t reduced[32];
        sigmote_scalar_load_digest(curve, &z, key->digest);
        sigmote_num_store(reduced, &z);
        sigmote_nonce_first(&w->nonces, key->software, reduced, NULL);
    } else {
        sigmote_nonce_next(&w->nonces);
    }
    if (!sigmote_secret_load(curve, &w->prepared.key_term, key->software->secret)) {
        return end(w, SIGMOTE_ERR_KEY);
    }
    if (!sigmote_secret_load(curve, &w->prepared.nonce_inverse, w->nonces.v)) {
        return end(w, SIGMOTE_ERR_RANGE);
    }
    recode(curve, &w->signs, &w->prepared.nonce_inverse);
    w->pass = (uint8_t)(curve->constants->generator.spacing - 1);
    w->block = (uint8_t)last_block(curve);
    return ADD;
}

static stage add(const sigmote_curve *curve, work *w) {
    bool is_first =
        w->pass == curve->constants->generator.spacing - 1 && w->block == last_block(curve);
    affine terms;
    add_block(curve, &w->product, &terms, &w->signs, w->pass, w->block, is_first);
    sigmote_wipe(&terms, sizeof terms);
    if (w->block-- > 0) {
        return ADD;
    }
    w->block = (uint8_t)last_block(curve);
    if (w->pass-- > 0) {
        return DOUBLE;
    }
    sigmote_field_store(curve, &w->product.z, &w->product.z);
    return INVERT_Z;
}

/* True after its last step. */
static bool invert(work *w, const modulus *m, num *value) {
    const invert_job job = {m, value};
    if (w->batches == 0) {
        sigmote_inversion_start(&w->inverting, &job);
    }
    for (int i = 0; i < BATCHES_A_STEP; i++) {
        sigmote_inversion_batch(&w->inverting);
    }
    w->batches += BATCHES_A_STEP;
    if (w->batches < BATCHES) {
        return false;
    }
    w->batches = 0;
    sigmote_inversion_finish(&w->inverting, &job);
    return true;
}

static stage finish(const sigmote_sliced_key *key, work *w) {
    const sigmote_curve *curve = key->software->curve;
    presignature *prepared = &w->prepared;
    sigmote_presignature_take_point(curve, prepared, &w->product);
    sigmote_mod_mul(&curve->constants->n, &prepared->key_term, &prepared->key_term, &prepared->r);
    return end(w, sigmote_presignature_finish(curve, &w->signature, prepared, key->digest));
}

static stage step(const sigmote_sliced_key *key, work *w) {
    const sigmote_curve *curve = key->software->curve;
    const curve_constants *constants = curve->constants;
    switch (key->stage) {
    case NONCE:
        return draw_nonce(key, w);
    case DOUBLE:
        curve->twice(curve, &w->product);
        return ADD;
    case ADD:
        return add(curve, w);
    case INVERT_Z:
        return invert(w, &constants->p, &w->product.z) ? INVERT_NONCE : INVERT_Z;
    case INVERT_NONCE:
        return invert(w, &constants->n, &w->prepared.nonce_inverse) ? FINISH : INVERT_NONCE;
    default:
        return finish(key, w);
    }
}

static void forget(sigmote_sliced_key *key) {
    key->stage = IDLE;
    sigmote_wipe(key->work, sizeof key->work);
}

bool sigmote_sliced_key_advance(sigmote_sliced_key *key) {
    if (key->stage == IDLE || key->stage == DONE) {
        return false;
    }
    if (key->software->curve == NULL) { /* It has been wiped meanwhile. */
        forget(key);
        return false;
    }
    work w;
    memcpy(&w, key->work, sizeof w);
    for (uint32_t left = key->max_cycles; left >= STEP_CYCLES && key->stage != DONE;
         left -= STEP_CYCLES) {
        key->stage = (uint8_t)step(key, &w);
    }
    memcpy(key->work, &w, sizeof w);
    sigmote_wipe(&w, sizeof w);
    return true;
}

/* The first call and the last do no arithmetic, since their caller has just hashed a batch. The
 * nonce and the digest are never parted: another digest starts from nothing. */
static sigmote_status sign_digest(sigmote_key *handle, sigmote_signature *out,
                                  const uint8_t digest[32]) {
    sigmote_sliced_key *key = (sigmote_sliced_key *)handle;
    if (key->software->curve == NULL) {
        forget(key);
        return SIGMOTE_ERR_KEY;
    }
    if (key->stage == IDLE || memcmp(key->digest, digest, sizeof key->digest) != 0) {
        forget(key);
        memcpy(key->digest, digest, sizeof key->digest);
        key->stage = NONCE;
        return SIGMOTE_PENDING;
    }
    if (sigmote_sliced_key_advance(key)) {
        return SIGMOTE_PENDING;
    }
    sigmote_status status;
    memcpy(&status, key->work + offsetof(work, status), sizeof status);
    memcpy(out, key->work + offsetof(work, signature), sizeof *out);
    forget(key);
    return status;
}

uint32_t sigmote_sliced_least_cycles(sigmote_curve_id curve) {
    return (uint32_t)LEAST_CYCLES + (curve == SIGMOTE_P256 ? CERTIFICATE_CYCLES : 0);
}

sigmote_status sigmote_sliced_key_init(sigmote_sliced_key *key,
                                       const sigmote_software_key *software, uint32_t max_cycles) {
    _Static_assert((long)STEP_CYCLES <= (long)LEAST_CYCLES, "every slice has a step");
    memset(key, 0, sizeof *key);
    if (software->curve == NULL) {
        return SIGMOTE_ERR_KEY;
    }
    uint32_t least = sigmote_sliced_least_cycles(software->key.curve);
    if (max_cycles < least) {
        return SIGMOTE_ERR_RANGE;
    }
    key->key = software->key;
    key->key.sign_digest = sign_digest;
    key->software = software;
    key->max_cycles = max_cycles - least + LEAST_CYCLES; /* Without what certificates may take */
    return SIGMOTE_OK;
}
