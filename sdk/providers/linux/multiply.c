/* Point multiplication alone in hardware, as in Kromes and Verdier. */
#include "crypto/ec/presign.h"
#include "devices.h"

static void describe(uint8_t out[96], const sigmote_curve *curve) {
    const curve_constants *constants = curve->constants;
    num a = {0};
    num b;
    for (int i = 0; i < 3 && !constants->a_is_zero; i++) {
        curve->sub(&a, &a, &constants->one);
    }
    sigmote_field_store(curve, &a, &a);
    sigmote_field_store(curve, &b, &constants->b);
    sigmote_num_store(out, &constants->p.value);
    sigmote_num_store(out + 32, &a);
    sigmote_num_store(out + 64, &b);
}

static const uint8_t *generator(sigmote_linux *hardware, const sigmote_curve *curve) {
    uint8_t *known = hardware->generators[sigmote_curve_id_of(curve) == SIGMOTE_P256];
    sigmote_software_key one;
    if (known[0] == 0 &&
        sigmote_software_key_init(&one, curve, (uint8_t[32]){[31] = 1}) == SIGMOTE_OK) {
        memcpy(known, one.key.public_key, sizeof one.key.public_key);
    }
    return known + 1;
}

static sigmote_status on_block(sigmote_linux *hardware, sigmote_linux_block *block, uint8_t out[64],
                               const sigmote_curve *curve, const uint8_t scalar[32]) {
    int tag = SIGMOTE_LINUX_FUNCTIONS + (int)sigmote_curve_id_of(curve);
    if (block->setup != tag) {
        struct sigmote_block_setup setup = {.function = SIGMOTE_LINUX_MULTIPLY};
        describe(setup.curve, curve);
        TRY(sigmote_linux_set_up(hardware, block, tag, &setup));
    }
    uint8_t input[96];
    size_t size = sizeof input;
    memcpy(input, scalar, 32);
    memcpy(input + 32, generator(hardware, curve), 64);
    sigmote_status status = sigmote_linux_write(hardware, block, input, &size);
    sigmote_wipe(input, 32);
    TRY(status);
    return sigmote_linux_read(hardware, block, out, 64);
}

sigmote_status sigmote_linux_multiply(sigmote_linux *hardware, uint8_t out[64],
                                      const sigmote_curve *curve, const uint8_t scalar[32]) {
    sigmote_linux_block *block = sigmote_linux_find(hardware, SIGMOTE_LINUX_MULTIPLY);
    memset(out, 0, 64);
    if (block != NULL) {
        return on_block(hardware, block, out, curve, scalar);
    }
    struct sigmote_tile_request request = {.op = SIGMOTE_TILE_OP_PUBLIC_KEY,
                                           .algorithm = sigmote_curve_id_of(curve),
                                           .key = address_of(scalar),
                                           .key_size = 32,
                                           .result = address_of(out),
                                           .result_size = 64};
    return sigmote_linux_run(hardware, &request);
}

static sigmote_status presign(sigmote_linux_key *key, presignature *out, const uint8_t nonce[32]) {
    const sigmote_curve *curve = key->software.curve;
    if (!sigmote_secret_load(curve, &out->key_term, key->software.secret)) {
        return SIGMOTE_ERR_KEY;
    }
    if (!sigmote_secret_load(curve, &out->nonce_inverse, nonce)) {
        return SIGMOTE_ERR_RANGE;
    }
    /* The point is public: its x becomes r. */
    uint8_t encoded[65] = {4};
    affine point;
    TRY(sigmote_linux_multiply(key->hardware, encoded + 1, curve, nonce));
    if (!sigmote_point_parse_var(curve, &point, encoded, sizeof encoded)) {
        return SIGMOTE_ERR_PROVIDER;
    }
    out->recovery_id = sigmote_scalar_from_point(curve, &out->r, &point);
    curve->invert(&(invert_job){&curve->constants->n, &out->nonce_inverse}, 1);
    sigmote_mod_mul(&curve->constants->n, &out->key_term, &out->key_term, &out->r);
    return SIGMOTE_OK;
}

sigmote_status sigmote_linux_sign_multiplying(sigmote_linux_key *key, sigmote_signature *out,
                                              const uint8_t digest[32]) {
    const sigmote_curve *curve = key->software.curve;
    num z;
    uint8_t reduced[32];
    sigmote_scalar_load_digest(curve, &z, digest);
    sigmote_num_store(reduced, &z);

    nonce_generator nonces;
    presignature prepared;
    sigmote_status status = SIGMOTE_ERR_RANGE;
    sigmote_nonce_first(&nonces, &key->software, reduced, NULL);
    for (int i = 0; i < ATTEMPTS && status == SIGMOTE_ERR_RANGE; i++) {
        if (i > 0) {
            sigmote_nonce_next(&nonces);
        }
        status = presign(key, &prepared, nonces.v);
        if (status == SIGMOTE_OK) {
            status = sigmote_presignature_finish(curve, out, &prepared, reduced);
        }
    }
    sigmote_wipe(&prepared, sizeof prepared);
    sigmote_wipe(&nonces, sizeof nonces);
    return status == SIGMOTE_ERR_RANGE ? SIGMOTE_ERR_PROVIDER : status;
}
