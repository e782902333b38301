#include "base/bytes.h"
#include <sigmote/hash.h>

void sigmote_hash_init(sigmote_hash *hash, const sigmote_hash_algorithm *algorithm,
                       sigmote_cpu cpu) {
    hash->algorithm = algorithm;
    algorithm->init(hash, cpu);
}

void sigmote_hash_update(sigmote_hash *hash, const void *data, size_t size) {
    hash->algorithm->update(hash, data, size);
}

void sigmote_hash_final(sigmote_hash *hash, uint8_t *out) {
    hash->algorithm->final(hash, out, hash->algorithm->digest_size);
}

sigmote_status sigmote_hash_squeeze(sigmote_hash *hash, uint8_t *out, size_t size) {
    if (!hash->algorithm->extendable && size != hash->algorithm->digest_size) {
        if (size > 0) {
            memset(out, 0, size);
        }
        sigmote_wipe(&hash->state, sizeof hash->state);
        return SIGMOTE_ERR_UNSUPPORTED;
    }
    hash->algorithm->final(hash, out, size);
    return SIGMOTE_OK;
}

void sigmote_hash_digest(const sigmote_hash_algorithm *algorithm, uint8_t *out, const void *data,
                         size_t size) {
    sigmote_hash hash;
    sigmote_hash_init(&hash, algorithm, sigmote_cpu_detect());
    sigmote_hash_update(&hash, data, size);
    sigmote_hash_final(&hash, out);
}

static sigmote_status write_hash(sigmote_sink *sink, const uint8_t *data, size_t size) {
    sigmote_hash_update(sink->context, data, size);
    return SIGMOTE_OK;
}

sigmote_sink sigmote_hash_sink(sigmote_hash *hash) {
    return (sigmote_sink){.write = write_hash, .context = hash};
}
