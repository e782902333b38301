#include "devices.h"
#include <sigmote/hash.h>

static const sigmote_hash_algorithm *const algorithms[] = {
    &sigmote_hash_sha224,   &sigmote_hash_sha256,   &sigmote_hash_sha384,
    &sigmote_hash_sha512,   &sigmote_hash_sha3_224, &sigmote_hash_sha3_256,
    &sigmote_hash_sha3_384, &sigmote_hash_sha3_512, &sigmote_hash_keccak256};

static sigmote_status in_software(sigmote_linux *hardware, uint8_t *out,
                                  sigmote_linux_function hash, const sigmote_source *message) {
    sigmote_hash state;
    sigmote_hash_init(&state, algorithms[hash], sigmote_cpu_detect());
    for (size_t at = 0, size; at < message->size; at += size) {
        const uint8_t *part;
        size = min_size(message->size - at, sigmote_linux_view_limit(hardware, message));
        TRY(sigmote_linux_view(hardware, &part, message, at, size));
        sigmote_hash_update(&state, part, size);
    }
    sigmote_hash_final(&state, out);
    return SIGMOTE_OK;
}

static sigmote_status on_tile(sigmote_linux *hardware, uint8_t *out, sigmote_linux_function hash,
                              const sigmote_source *message) {
    uint8_t state[200];
    size_t limit = sigmote_linux_view_limit(hardware, message);
    for (size_t at = 0, size;; at += size) {
        const uint8_t *part;
        bool last = message->size - at <= limit;
        size = last ? message->size - at : limit - limit % algorithms[hash]->block_size;
        TRY(sigmote_linux_view(hardware, &part, message, at, size));
        struct sigmote_tile_request request = {
            .op = SIGMOTE_TILE_OP_HASH,
            .algorithm = SIGMOTE_TILE_HASH_SHA224 + hash,
            .flags = (at > 0 ? SIGMOTE_TILE_FLAG_RESTORE : 0) | (last ? 0 : SIGMOTE_TILE_FLAG_SAVE),
            .iv = address_of(state),
            .iv_size = at > 0 ? sizeof state : 0,
            .source = address_of(part),
            .size = (uint32_t)size,
            .result = address_of(last ? out : state),
            .result_size = last ? algorithms[hash]->digest_size : sizeof state};
        sigmote_status status = sigmote_linux_run(hardware, &request);
        if (last || status != SIGMOTE_OK) {
            return status;
        }
    }
}

static sigmote_status on_block(sigmote_linux *hardware, uint8_t *out, sigmote_linux_function hash,
                               const sigmote_source *message) {
    sigmote_linux_block *block = sigmote_linux_find(hardware, hash);
    if (block->setup != (int)hash) {
        struct sigmote_block_setup setup = {.function = hash};
        TRY(sigmote_linux_set_up(hardware, block, (int)hash, &setup));
    }
    block->setup = -1; /* Should the source fail, the driver holds half a message. */
    for (size_t at = 0, size; at < message->size; at += size) {
        const uint8_t *part;
        size = min_size(message->size - at, sigmote_linux_view_limit(hardware, message));
        TRY(sigmote_linux_view(hardware, &part, message, at, size));
        TRY(sigmote_linux_write(hardware, block, part, &size));
    }
    block->setup = (int)hash;
    return sigmote_linux_read(hardware, block, out, algorithms[hash]->digest_size);
}

sigmote_status sigmote_linux_hash(sigmote_linux *hardware, uint8_t *out,
                                  sigmote_linux_function hash, const sigmote_source *message) {
    if (!is_hash(hash)) {
        return SIGMOTE_ERR_ARGUMENT;
    }
    sigmote_status status = !sigmote_linux_pays(hardware, hash, message->size)
                                ? in_software(hardware, out, hash, message)
                            : sigmote_linux_tile_has(hardware, hash)
                                ? on_tile(hardware, out, hash, message)
                                : on_block(hardware, out, hash, message);
    if (status != SIGMOTE_OK) {
        memset(out, 0, algorithms[hash]->digest_size);
    }
    return status;
}
