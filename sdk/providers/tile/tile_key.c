/* The provider. A message may lie in flash, or on a stack that is gone when the SDK asks again, so
 * the tile reads a copy. */
#include "base/bytes.h"
#include "tile_private.h"

enum { DIGEST = 32, SHA512 = 64 };

static bool is_copied(const sigmote_tile_key *key, const sigmote_source *message) {
    uint8_t piece[DIGEST];
    for (size_t at = 0; at < message->size; at += sizeof piece) {
        size_t size = message->size - at < sizeof piece ? message->size - at : sizeof piece;
        if (sigmote_source_read(message, piece, at, size) != SIGMOTE_OK ||
            memcmp(piece, key->message + at, size) != 0) {
            return false;
        }
    }
    return true;
}

static sigmote_status sign(sigmote_tile_key *key, sigmote_signature *out, uint8_t hash,
                           const sigmote_source *message) {
    if (!key->tile->active || !is_copied(key, message)) {
        TRY(sigmote_tile_settle(key->tile));
        TRY(sigmote_source_read(message, key->message, 0, message->size));
    }
    sigmote_tile_job job = {.op = SIGMOTE_TILE_OP_SIGN,
                            .algorithm = (uint8_t)key->key.curve,
                            .flags = SIGMOTE_TILE_FLAG_SLOT,
                            .slot = key->slot,
                            .hash = hash,
                            .source = key->message,
                            .size = message->size,
                            .result = key->answer,
                            .result_size = sizeof key->answer};
    TRY(sigmote_tile_run(key->tile, &job));
    memcpy(out->r, key->answer, sizeof out->r);
    memcpy(out->s, key->answer + sizeof out->r, sizeof out->s);
    out->recovery_id = key->answer[sizeof out->r + sizeof out->s];
    return SIGMOTE_OK;
}

static sigmote_status sign_digest(sigmote_key *key, sigmote_signature *out,
                                  const uint8_t digest[32]) {
    sigmote_source source = sigmote_source_buffer(digest, DIGEST);
    return sign((sigmote_tile_key *)key, out, 0, &source);
}

static sigmote_status sign_message(sigmote_key *key, sigmote_signature *out,
                                   sigmote_message_hash hash, const sigmote_source *message) {
    sigmote_status status = SIGMOTE_ERR_UNSUPPORTED;
    if (message->size <= key->room_size) {
        uint8_t name =
            hash == SIGMOTE_MESSAGE_SHA256 ? SIGMOTE_TILE_HASH_SHA256 : SIGMOTE_TILE_HASH_KECCAK256;
        status = sign((sigmote_tile_key *)key, out, name, message);
    }
    if (status != SIGMOTE_OK) {
        memset(out, 0, sizeof *out);
    }
    return status;
}

static sigmote_status sha512(sigmote_key *base, uint8_t out[64], const sigmote_source *message) {
    sigmote_tile_key *key = (sigmote_tile_key *)base;
    memset(out, 0, SHA512);
    if (message->size > base->room_size) {
        return SIGMOTE_ERR_UNSUPPORTED;
    }
    TRY(sigmote_source_read(message, key->message, 0, message->size));
    TRY(sigmote_tile_hash(key->tile, key->answer, SIGMOTE_TILE_HASH_SHA512, key->message,
                          message->size));
    memcpy(out, key->answer, SHA512);
    return SIGMOTE_OK;
}

sigmote_status sigmote_tile_key_init(sigmote_tile_key *key, sigmote_tile *tile, uint8_t slot,
                                     sigmote_curve_id curve, uint8_t *memory, size_t size) {
    memset(&key->key, 0, sizeof key->key);
    if (size / 2 < DIGEST) {
        return SIGMOTE_ERR_SPACE;
    }
    sigmote_tile_job job = {.op = SIGMOTE_TILE_OP_PUBLIC_KEY,
                            .algorithm = (uint8_t)curve,
                            .flags = SIGMOTE_TILE_FLAG_SLOT,
                            .slot = slot,
                            .result = key->answer,
                            .result_size = sizeof key->key.public_key - 1};
    TRY(sigmote_tile_run(tile, &job));
    key->key.curve = curve;
    key->key.public_key[0] = 4;
    memcpy(key->key.public_key + 1, key->answer, job.result_size);
    key->key.sign_digest = sign_digest;
    key->key.sign_message = sign_message;
    key->key.sha512 = tile->port.wait != NULL ? sha512 : NULL; /* It may not be pending. */
    key->key.room = memory;
    key->key.room_size = size / 2;
    key->message = memory + size / 2;
    key->tile = tile;
    key->slot = slot;
    return SIGMOTE_OK;
}
