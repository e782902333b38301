/* The usual jobs. */
#include <sigmote/tile.h>

static size_t digest_size(uint8_t hash) {
    static const uint8_t sizes[] = {
        [SIGMOTE_TILE_HASH_SHA224] = 28,    [SIGMOTE_TILE_HASH_SHA256] = 32,
        [SIGMOTE_TILE_HASH_SHA384] = 48,    [SIGMOTE_TILE_HASH_SHA512] = 64,
        [SIGMOTE_TILE_HASH_SHA3_224] = 28,  [SIGMOTE_TILE_HASH_SHA3_256] = 32,
        [SIGMOTE_TILE_HASH_SHA3_384] = 48,  [SIGMOTE_TILE_HASH_SHA3_512] = 64,
        [SIGMOTE_TILE_HASH_KECCAK256] = 32,
    };
    return hash < sizeof sizes ? sizes[hash] : 0;
}

static sigmote_tile_job hashing(uint8_t *out, uint8_t hash, const void *data, size_t size) {
    return (sigmote_tile_job){.op = SIGMOTE_TILE_OP_HASH,
                              .algorithm = hash,
                              .source = data,
                              .size = size,
                              .result = out,
                              .result_size = digest_size(hash)};
}

sigmote_status sigmote_tile_hash(sigmote_tile *tile, uint8_t *out, uint8_t hash, const void *data,
                                 size_t size) {
    sigmote_tile_job job = hashing(out, hash, data, size);
    return sigmote_tile_run(tile, &job);
}

sigmote_status sigmote_tile_hmac(sigmote_tile *tile, uint8_t *out, uint8_t hash, uint8_t slot,
                                 const void *data, size_t size) {
    sigmote_tile_job job = hashing(out, hash, data, size);
    job.op = SIGMOTE_TILE_OP_HMAC;
    job.flags = SIGMOTE_TILE_FLAG_SLOT;
    job.slot = slot;
    return sigmote_tile_run(tile, &job);
}

static sigmote_status aead_run(sigmote_tile *tile, uint8_t *out, const uint8_t *in, size_t size,
                               uint8_t mode, uint8_t slot, const sigmote_aead *aead, bool opening) {
    if (mode != SIGMOTE_TILE_MODE_GCM && mode != SIGMOTE_TILE_MODE_CCM) {
        sigmote_wipe(out, size);
        return SIGMOTE_ERR_ARGUMENT;
    }
    sigmote_tile_job job = {
        .op = SIGMOTE_TILE_OP_AES,
        .algorithm = mode,
        .flags = SIGMOTE_TILE_FLAG_SLOT | (opening ? SIGMOTE_TILE_FLAG_DECRYPT : 0),
        .slot = slot,
        .iv = aead->nonce,
        .iv_size = aead->nonce_size,
        .aad = aead->associated,
        .aad_size = aead->associated_size,
        .source = in,
        .destination = out,
        .size = size,
        .tag = opening ? in + size : NULL,
        .result = opening ? NULL : out + size,
        .result_size = aead->tag_size,
    };
    return sigmote_tile_run(tile, &job);
}

sigmote_status sigmote_tile_seal(sigmote_tile *tile, uint8_t *out, const uint8_t *in, size_t size,
                                 uint8_t mode, uint8_t slot, const sigmote_aead *aead) {
    return aead_run(tile, out, in, size, mode, slot, aead, false);
}

sigmote_status sigmote_tile_open(sigmote_tile *tile, uint8_t *out, const uint8_t *in, size_t size,
                                 uint8_t mode, uint8_t slot, const sigmote_aead *aead) {
    return aead_run(tile, out, in, size, mode, slot, aead, true);
}

sigmote_status sigmote_tile_random(sigmote_tile *tile, uint8_t *out, size_t size) {
    sigmote_tile_job job = {.op = SIGMOTE_TILE_OP_RANDOM, .size = size};
    job.destination = out;
    return sigmote_tile_run(tile, &job);
}

static sigmote_status new_key(sigmote_tile *tile, uint8_t op, uint8_t slot, uint8_t purpose,
                              uint8_t algorithm, const uint8_t *key, size_t size) {
    sigmote_tile_job job = {.op = op,
                            .algorithm = algorithm,
                            .flags = SIGMOTE_TILE_FLAG_PRIVILEGED,
                            .slot = slot,
                            .purpose = purpose,
                            .key = key,
                            .key_size = size};
    return sigmote_tile_run(tile, &job);
}

sigmote_status sigmote_tile_key_load(sigmote_tile *tile, uint8_t slot, uint8_t purpose,
                                     uint8_t algorithm, const uint8_t *key, size_t size) {
    return new_key(tile, SIGMOTE_TILE_OP_KEY_LOAD, slot, purpose, algorithm, key, size);
}

sigmote_status sigmote_tile_key_generate(sigmote_tile *tile, uint8_t slot, uint8_t purpose,
                                         uint8_t algorithm, size_t size) {
    return new_key(tile, SIGMOTE_TILE_OP_KEY_GENERATE, slot, purpose, algorithm, NULL, size);
}

sigmote_status sigmote_tile_key_erase(sigmote_tile *tile, uint8_t slot) {
    sigmote_tile_job job = {.op = SIGMOTE_TILE_OP_KEY_ERASE, .slot = slot};
    return sigmote_tile_run(tile, &job);
}

sigmote_status sigmote_tile_key_wrap(sigmote_tile *tile, uint8_t out[SIGMOTE_TILE_WRAPPED_KEY_SIZE],
                                     uint8_t slot) {
    sigmote_tile_job job = {
        .op = SIGMOTE_TILE_OP_KEY_WRAP, .slot = slot, .result_size = SIGMOTE_TILE_WRAPPED_KEY_SIZE};
    job.result = out;
    return sigmote_tile_run(tile, &job);
}

sigmote_status sigmote_tile_key_unwrap(sigmote_tile *tile, uint8_t slot,
                                       const uint8_t wrapped[SIGMOTE_TILE_WRAPPED_KEY_SIZE]) {
    sigmote_tile_job job = {.op = SIGMOTE_TILE_OP_KEY_UNWRAP,
                            .slot = slot,
                            .source = wrapped,
                            .size = SIGMOTE_TILE_WRAPPED_KEY_SIZE};
    return sigmote_tile_run(tile, &job);
}
