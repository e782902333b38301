#include "devices.h"

_Static_assert(SIGMOTE_SECP256K1 == SIGMOTE_TILE_CURVE_SECP256K1 &&
                   SIGMOTE_P256 == SIGMOTE_TILE_CURVE_P256,
               "the tile numbers curves as the SDK does");
_Static_assert(sizeof(sigmote_signature) == SIGMOTE_TILE_SIGNATURE_SIZE,
               "and lays a signature out as it does");

/* `hash` is 0 where `data` is a digest. */
static sigmote_status sign_on_tile(sigmote_linux_key *key, sigmote_signature *out, uint8_t hash,
                                   const uint8_t *data, size_t size) {
    bool locked = key->slot >= 0;
    struct sigmote_tile_request request = {.op = SIGMOTE_TILE_OP_SIGN,
                                           .algorithm = key->key.curve,
                                           .flags = locked ? SIGMOTE_TILE_FLAG_SLOT : 0,
                                           .slot = locked ? (uint8_t)key->slot : 0,
                                           .hash = hash,
                                           .key = address_of(key->software.secret),
                                           .key_size = locked ? 0 : sizeof key->software.secret,
                                           .source = address_of(data),
                                           .size = (uint32_t)size,
                                           .result = address_of(out),
                                           .result_size = sizeof *out};
    return sigmote_linux_run(key->hardware, &request);
}

static bool multiplies_in_hardware(sigmote_linux_key *key) {
    return key->slot >= 0 || sigmote_linux_pays(key->hardware, SIGMOTE_LINUX_MULTIPLY, 0);
}

static sigmote_status sign_digest(sigmote_key *handle, sigmote_signature *out,
                                  const uint8_t digest[32]) {
    sigmote_linux_key *key = (sigmote_linux_key *)handle;
    if (!multiplies_in_hardware(key)) {
        return sigmote_sign_digest(&key->software.key, out, digest);
    }
    if (key->slot >= 0 || sigmote_linux_tile_has(key->hardware, SIGMOTE_LINUX_MULTIPLY)) {
        return sign_on_tile(key, out, 0, digest, 32);
    }
    return sigmote_linux_sign_multiplying(key, out, digest);
}

static sigmote_status sign_message(sigmote_key *handle, sigmote_signature *out,
                                   sigmote_message_hash name, const sigmote_source *message) {
    sigmote_linux_key *key = (sigmote_linux_key *)handle;
    sigmote_linux *hardware = key->hardware;
    sigmote_linux_function hash =
        name == SIGMOTE_MESSAGE_SHA256 ? SIGMOTE_LINUX_SHA256 : SIGMOTE_LINUX_KECCAK256;
    /* One job does both, so here the hash is free of the driver's cost at any size. */
    if (sigmote_linux_tile_has(hardware, SIGMOTE_LINUX_MULTIPLY) && multiplies_in_hardware(key) &&
        hardware->break_even[hash] != SIGMOTE_LINUX_NEVER &&
        message->size <= sigmote_linux_view_limit(hardware, message)) {
        const uint8_t *data;
        TRY(sigmote_linux_view(hardware, &data, message, 0, message->size));
        return sign_on_tile(key, out, SIGMOTE_TILE_HASH_SHA224 + hash, data, message->size);
    }
    uint8_t digest[32];
    TRY(sigmote_linux_hash(hardware, digest, hash, message));
    return sigmote_sign_digest(handle, out, digest);
}

static sigmote_status sha512(sigmote_key *handle, uint8_t out[64], const sigmote_source *message) {
    return sigmote_linux_hash(((sigmote_linux_key *)handle)->hardware, out, SIGMOTE_LINUX_SHA512,
                              message);
}

static void attach(sigmote_linux_key *key, sigmote_linux *hardware) {
    key->hardware = hardware;
    key->key.sign_digest = sign_digest;
    key->key.sign_message = sign_message;
    key->key.sha512 = sha512;
    key->key.room = hardware->buffer;
    key->key.room_size = hardware->buffer_size;
}

sigmote_status sigmote_linux_key_init(sigmote_linux_key *key, sigmote_linux *hardware,
                                      const sigmote_curve *curve, const uint8_t secret[32]) {
    *key = (sigmote_linux_key){.slot = -1};
    TRY(sigmote_software_key_init(&key->software, curve, secret));
    key->key = key->software.key;
    attach(key, hardware);
    return SIGMOTE_OK;
}

sigmote_status sigmote_linux_key_open(sigmote_linux_key *key, sigmote_linux *hardware,
                                      const sigmote_curve *curve, uint8_t slot) {
    memset(key, 0, sizeof *key);
    struct sigmote_tile_request request = {.op = SIGMOTE_TILE_OP_PUBLIC_KEY,
                                           .algorithm = sigmote_curve_id_of(curve),
                                           .flags = SIGMOTE_TILE_FLAG_SLOT,
                                           .slot = slot,
                                           .result = address_of(key->key.public_key + 1),
                                           .result_size = 64};
    TRY(sigmote_linux_run(hardware, &request));
    key->key.curve = sigmote_curve_id_of(curve);
    key->key.public_key[0] = 4;
    key->slot = slot;
    attach(key, hardware);
    return SIGMOTE_OK;
}

static sigmote_status fill_slot(sigmote_linux_key *key, sigmote_linux *hardware,
                                const sigmote_curve *curve, struct sigmote_tile_request *request) {
    memset(key, 0, sizeof *key);
    TRY(sigmote_linux_run(hardware, request));
    sigmote_status status = sigmote_linux_key_open(key, hardware, curve, request->slot);
    if (status != SIGMOTE_OK) {
        (void)sigmote_linux_key_erase(hardware, request->slot);
    }
    return status;
}

sigmote_status sigmote_linux_key_seal(sigmote_linux_key *key, sigmote_linux *hardware,
                                      const sigmote_curve *curve, uint8_t slot,
                                      const uint8_t secret[32]) {
    struct sigmote_tile_request request = {.op = SIGMOTE_TILE_OP_KEY_LOAD,
                                           .algorithm = sigmote_curve_id_of(curve),
                                           .purpose = SIGMOTE_TILE_OP_SIGN,
                                           .slot = slot,
                                           .key = address_of(secret),
                                           .key_size = 32};
    return fill_slot(key, hardware, curve, &request);
}

sigmote_status sigmote_linux_key_generate(sigmote_linux_key *key, sigmote_linux *hardware,
                                          const sigmote_curve *curve, uint8_t slot) {
    struct sigmote_tile_request request = {.op = SIGMOTE_TILE_OP_KEY_GENERATE,
                                           .algorithm = sigmote_curve_id_of(curve),
                                           .purpose = SIGMOTE_TILE_OP_SIGN,
                                           .slot = slot,
                                           .key_size = 32};
    return fill_slot(key, hardware, curve, &request);
}

sigmote_status sigmote_linux_key_unwrap(sigmote_linux_key *key, sigmote_linux *hardware,
                                        const sigmote_curve *curve, uint8_t slot,
                                        const uint8_t wrapped[SIGMOTE_LINUX_WRAPPED_SIZE]) {
    struct sigmote_tile_request request = {.op = SIGMOTE_TILE_OP_KEY_UNWRAP,
                                           .slot = slot,
                                           .source = address_of(wrapped),
                                           .size = SIGMOTE_LINUX_WRAPPED_SIZE};
    return fill_slot(key, hardware, curve, &request);
}

sigmote_status sigmote_linux_key_wrap(const sigmote_linux_key *key,
                                      uint8_t out[SIGMOTE_LINUX_WRAPPED_SIZE]) {
    memset(out, 0, SIGMOTE_LINUX_WRAPPED_SIZE);
    if (key->hardware == NULL || key->slot < 0) {
        return SIGMOTE_ERR_KEY;
    }
    struct sigmote_tile_request request = {.op = SIGMOTE_TILE_OP_KEY_WRAP,
                                           .slot = (uint8_t)key->slot,
                                           .result = address_of(out),
                                           .result_size = SIGMOTE_LINUX_WRAPPED_SIZE};
    return sigmote_linux_run(key->hardware, &request);
}

sigmote_status sigmote_linux_key_erase(sigmote_linux *hardware, uint8_t slot) {
    struct sigmote_tile_request request = {.op = SIGMOTE_TILE_OP_KEY_ERASE, .slot = slot};
    return sigmote_linux_run(hardware, &request);
}

sigmote_status sigmote_linux_verify(sigmote_linux *hardware, const sigmote_curve *curve,
                                    const uint8_t public_key[65], const uint8_t digest[32],
                                    const sigmote_signature *signature) {
    if (!sigmote_linux_tile_has(hardware, SIGMOTE_LINUX_MULTIPLY) || public_key[0] != 4 ||
        !sigmote_linux_pays(hardware, SIGMOTE_LINUX_MULTIPLY, 0)) {
        return sigmote_verify(curve, public_key, 65, digest, signature);
    }
    struct sigmote_tile_request request = {.op = SIGMOTE_TILE_OP_VERIFY,
                                           .algorithm = sigmote_curve_id_of(curve),
                                           .key = address_of(public_key + 1),
                                           .key_size = 64,
                                           .iv = address_of(signature),
                                           .iv_size = 64,
                                           .source = address_of(digest),
                                           .size = 32};
    return sigmote_linux_run(hardware, &request);
}
