#include "crypto.h"
#include "block.h"
#include <sigmote/aes.h>
#include <sigmote/signer.h>
#include <sigmote/tile.h>
#include <string.h>

#define MAX_MESSAGE ((16 << 20) + 4096)
#define GCM_NONCE_BYTES 12
#define ONE_SHOT_BYTES 256 /* The driver copies a message; past this, a second job is cheaper. */
#define WORTH_SLEEPING_BYTES 16384

extern uint8_t ram[], ram_size[]; /* From image.ld. A size is the address of its symbol. */

static const sigmote_hash_algorithm *const hashes[] = {
    &sigmote_hash_sha224,   &sigmote_hash_sha256,   &sigmote_hash_sha384,
    &sigmote_hash_sha512,   &sigmote_hash_sha3_224, &sigmote_hash_sha3_256,
    &sigmote_hash_sha3_384, &sigmote_hash_sha3_512, &sigmote_hash_keccak256};
const uint32_t crypto_key[8] = {0x04030201, 0x08070605, 0x0c0b0a09, 0x100f0e0d,
                                0x14131211, 0x18171615, 0x1c1b1a19, 0x201f1e1d};
const uint32_t crypto_iv[4] = {0x68676665, 0x6c6b6a69, 0x706f6e6d, 0x74737271};
static const uint8_t *const secret = (const uint8_t *)crypto_key;

static sigmote_software_key software;
static sigmote_aes aes;

static const board_device *signer_device;
static sigmote_signer signer;
static sigmote_signer_key signer_key;

static const board_device *tile_device;
static sigmote_tile tile;
static sigmote_tile_key sealed;
static __attribute__((section(".noinit"))) uint32_t scratch[MAX_MESSAGE / 4];

static bool tile_takes(size_t size) {
    return tile_device != NULL && job.offload == OFFLOAD_ALWAYS && size <= SIGMOTE_TILE_MAX_SIZE;
}

static bool on_tile(sigmote_tile_job work) {
    return sigmote_tile_run(&tile, &work) == SIGMOTE_OK;
}

static const board_device *block_for(uint32_t function) {
    bool allowed = job.offload == OFFLOAD_ALWAYS ||
                   (job.offload == OFFLOAD_ECPM && function == SIGMOTE_BLOCK_ECPM);
    return allowed && function < SIGMOTE_BLOCK_FUNCTION_COUNT ? block_find(function) : NULL;
}

size_t crypto_hash(uint32_t function, void *digest, const void *data, size_t size) {
    enum board_stage before = board_enter(STAGE_HASH);
    const board_device *device = block_for(function);
    bool good = true;
    if (tile_takes(size)) {
        uint8_t name = (uint8_t)(SIGMOTE_TILE_HASH_SHA224 + function);
        good = sigmote_tile_hash(&tile, digest, name, data, size) == SIGMOTE_OK;
    } else if (device != NULL) {
        good = block_hash(device, function, hashes[function], digest, data, size);
    } else {
        sigmote_hash_digest(hashes[function], digest, data, size);
    }
    board_enter(before);
    return good ? hashes[function]->digest_size : 0;
}

bool crypto_hmac(uint8_t tag[32], uint8_t *data, size_t size) {
    enum board_stage before = board_enter(STAGE_HASH);
    uint32_t outer[(64 + 32) / 4], digest[8];
    bool good;
    if (tile_takes(size)) {
        good = on_tile((sigmote_tile_job){.op = SIGMOTE_TILE_OP_HMAC,
                                          .algorithm = SIGMOTE_TILE_HASH_SHA256,
                                          .key = secret + 16,
                                          .key_size = 16,
                                          .source = data,
                                          .size = size,
                                          .result = digest,
                                          .result_size = sizeof digest});
    } else {
        for (size_t i = 0; i < 16; i++) {
            uint32_t word = i < 4 ? crypto_key[4 + i] : 0;
            ((uint32_t *)(data - CRYPTO_HEADROOM))[i] = word ^ 0x36363636;
            outer[i] = word ^ 0x5c5c5c5c;
        }
        good = crypto_hash(SIGMOTE_BLOCK_SHA256, outer + 16, data - CRYPTO_HEADROOM, 64 + size) &&
               crypto_hash(SIGMOTE_BLOCK_SHA256, digest, outer, sizeof outer);
    }
    memcpy(tag, digest, sizeof digest);
    board_enter(before);
    return good;
}

static bool encrypt_on_tile(uint32_t function, uint8_t *out, const uint8_t *data, size_t size) {
    sigmote_tile_job work = {
        .op = SIGMOTE_TILE_OP_AES,
        .algorithm = (uint8_t)(SIGMOTE_TILE_MODE_ECB + function - SIGMOTE_BLOCK_AES_ECB),
        .key = secret,
        .key_size = job.key_size,
        .iv = crypto_iv,
        .iv_size = function == SIGMOTE_BLOCK_AES_ECB ? 0 : sizeof crypto_iv,
        .source = data,
        .size = size,
        .destination = out};
    if (function == CRYPTO_AES_GCM) {
        work.algorithm = SIGMOTE_TILE_MODE_GCM;
        work.iv_size = GCM_NONCE_BYTES;
        work.result = out + size;
        work.result_size = 16;
    }
    return on_tile(work);
}

static bool encrypt_in_software(uint32_t function, uint8_t *out, const uint8_t *data, size_t size) {
    uint8_t iv[16];
    memcpy(iv, crypto_iv, sizeof iv);
    sigmote_aes_ctr counter;
    switch (function) {
    case SIGMOTE_BLOCK_AES_ECB:
        sigmote_aes_ecb_encrypt(&aes, out, data, size / 16);
        return true;
    case SIGMOTE_BLOCK_AES_CBC:
        sigmote_aes_cbc_encrypt(&aes, iv, out, data, size / 16);
        return true;
    case SIGMOTE_BLOCK_AES_CTR:
        sigmote_aes_ctr_init(&counter, &aes, iv);
        sigmote_aes_ctr_update(&counter, out, data, size);
        return true;
    default:
        return sigmote_aes_gcm_seal(&aes, out, data, size,
                                    &(sigmote_aead){iv, GCM_NONCE_BYTES, NULL, 0, 16}) ==
               SIGMOTE_OK;
    }
}

bool crypto_encrypt(uint32_t function, void *out, const void *data, size_t size) {
    enum board_stage before = board_enter(STAGE_CIPHER);
    const board_device *device = block_for(function);
    bool good = tile_takes(size) ? encrypt_on_tile(function, out, data, size)
                : device != NULL
                    ? block_encrypt(device, function, crypto_key, crypto_iv, out, data, size)
                    : encrypt_in_software(function, out, data, size);
    board_enter(before);
    return good;
}

bool crypto_verify(const uint8_t public_key[65], const uint8_t digest[32],
                   const sigmote_signature *signature) {
    enum board_stage before = board_enter(STAGE_VERIFY);
    bool good;
    if (tile_takes(32)) {
        good = on_tile((sigmote_tile_job){.op = SIGMOTE_TILE_OP_VERIFY,
                                          .algorithm = (uint8_t)software.key.curve,
                                          .key = public_key + 1,
                                          .key_size = 64,
                                          .iv = signature,
                                          .iv_size = 64,
                                          .source = digest,
                                          .size = 32});
    } else {
        good = sigmote_verify(software.curve, public_key, 65, digest, signature) == SIGMOTE_OK;
    }
    board_enter(before);
    return good;
}

static sigmote_status sign_digest(sigmote_key *key, sigmote_signature *out,
                                  const uint8_t digest[32]) {
    (void)key;
    enum board_stage before = board_enter(STAGE_SIGN);
    const board_device *device = block_for(SIGMOTE_BLOCK_ECPM);
    sigmote_key *holder = &software.key;
    if (job.offload != OFFLOAD_NEVER && (tile_device != NULL || signer_device != NULL)) {
        holder = tile_device != NULL ? &sealed.key : &signer_key.key;
        device = NULL;
    }
    bool good = device != NULL ? block_sign(device, &software, out, digest)
                               : sigmote_sign_digest(holder, out, digest) == SIGMOTE_OK;
    board_enter(before);
    return good ? SIGMOTE_OK : SIGMOTE_ERR_PROVIDER;
}

/* Where no accelerator helps, the SDK streams the message through its own hash. */
static sigmote_status hash_source(uint32_t function, uint8_t *out, const sigmote_source *source) {
    if (!tile_takes(source->size) && block_for(function) == NULL) {
        return SIGMOTE_ERR_UNSUPPORTED;
    }
    /* The payload and the key's room lie in RAM already. Anything else is gathered first. */
    const void *data = source->context;
    if (source->read != sigmote_source_buffer(payload, 0).read || source->base != 0 ||
        ((uintptr_t)data % 4 != 0 && !tile_takes(source->size))) {
        data = scratch;
        sigmote_source_read(source, (uint8_t *)scratch, 0, source->size);
    }
    uint32_t digest[SIGMOTE_HASH_MAX_DIGEST / 4];
    size_t size = crypto_hash(function, digest, data, source->size);
    memcpy(out, digest, size);
    return size != 0 ? SIGMOTE_OK : SIGMOTE_ERR_PROVIDER;
}

static sigmote_status sha512(sigmote_key *key, uint8_t out[64], const sigmote_source *message) {
    (void)key;
    return hash_source(SIGMOTE_BLOCK_SHA512, out, message);
}

static sigmote_status sign_message(sigmote_key *key, sigmote_signature *out,
                                   sigmote_message_hash hash, const sigmote_source *message) {
    if (tile_takes(message->size) && message->size <= ONE_SHOT_BYTES) {
        enum board_stage before = board_enter(STAGE_SIGN);
        sigmote_status status = sealed.key.sign_message(&sealed.key, out, hash, message);
        board_enter(before);
        return status;
    }
    uint8_t digest[32];
    sigmote_status status =
        hash_source(hash == SIGMOTE_MESSAGE_SHA256 ? SIGMOTE_BLOCK_SHA256 : SIGMOTE_BLOCK_KECCAK256,
                    digest, message);
    return status == SIGMOTE_OK ? sign_digest(key, out, digest) : status;
}

static sigmote_status sleep_for_tile(void *context) {
    (void)context;
    board_sleep(tile_device);
    return SIGMOTE_OK;
}

static sigmote_status sleep_for_signer(void *context) {
    (void)context;
    board_sleep(signer_device);
    return SIGMOTE_OK;
}

static sigmote_status look_again(void *context) {
    (void)context;
    return SIGMOTE_OK;
}

static const board_device *device_of(enum board_model model) {
    const board_device *device;
    size_t index = 0;
    do {
        device = board_device_at(index++);
    } while (device != NULL && device->model != model);
    return device;
}

static bool start_signer(void) {
    sigmote_signer_port port = sigmote_signer_at((void *)board_register(signer_device, 0));
    port.wait = job.wait == WAIT_POLL ? look_again : sleep_for_signer;
    return sigmote_signer_init(&signer, port) == SIGMOTE_OK;
}

static bool prepare_signer(sigmote_curve_id curve) {
    uint8_t blob[SIGMOTE_SIGNER_SEALED_SIZE];
    signer_device = device_of(MODEL_SIGNER);
    return signer_device == NULL ||
           (start_signer() && sigmote_signer_import(&signer, blob, curve, secret) == SIGMOTE_OK &&
            sigmote_signer_key_init(&signer_key, &signer, blob) == SIGMOTE_OK);
}

static bool start_tile(void) {
    sigmote_tile_port port = sigmote_tile_at((void *)board_register(tile_device, 0));
    bool sleeping = job.wait == WAIT_INTERRUPT ||
                    (job.wait == WAIT_ADAPTIVE && job.size >= WORTH_SLEEPING_BYTES);
    port.wait = sleeping ? sleep_for_tile : look_again;
    if (sigmote_tile_init(&tile, port, 0, SIGMOTE_TILE_DMA) != SIGMOTE_OK) {
        return false;
    }
    *board_register(tile_device, SIGMOTE_TILE_IRQ_ENABLE) = sleeping;
    return sigmote_tile_allow(&tile, 0, ram, (uintptr_t)ram_size) == SIGMOTE_OK;
}

static bool load_tile_key(void) {
    return sigmote_tile_key_erase(&tile, 0) == SIGMOTE_OK &&
           sigmote_tile_key_load(&tile, 0, SIGMOTE_TILE_OP_SIGN, (uint8_t)software.key.curve,
                                 secret, 32) == SIGMOTE_OK;
}

static bool prepare_tile(sigmote_curve_id curve) {
    static uint8_t memory[2 * ONE_SHOT_BYTES];
    tile_device = device_of(MODEL_TILE);
    return tile_device == NULL ||
           (start_tile() && load_tile_key() &&
            sigmote_tile_key_init(&sealed, &tile, 0, curve, memory, sizeof memory) == SIGMOTE_OK);
}

static bool was_off(const board_device *device) {
    return device != NULL && device->gated && job.offload != OFFLOAD_NEVER;
}

bool crypto_restore(bool signing) {
    const board_device *multiplier = signing ? block_for(SIGMOTE_BLOCK_ECPM) : NULL;
    bool signer_off = signing && was_off(signer_device);
    if (!was_off(multiplier) && !was_off(tile_device) && !signer_off) {
        return true;
    }
    enum board_stage before = board_enter(STAGE_RESTORE);
    if (was_off(multiplier)) {
        block_select_curve(multiplier, software.curve);
    }
    /* The signer's driver unseals the key again when it next signs. */
    bool good = (!signer_off || start_signer()) &&
                (!was_off(tile_device) || (start_tile() && (!signing || load_tile_key())));
    board_enter(before);
    return good;
}

sigmote_key *crypto_prepare(const sigmote_curve *curve) {
    static sigmote_key key;
    for (uint32_t function = 0; function < SIGMOTE_BLOCK_FUNCTION_COUNT; function++) {
        block_find(function);
    }
    if (block_find(SIGMOTE_BLOCK_ECPM) != NULL) {
        block_select_curve(block_find(SIGMOTE_BLOCK_ECPM), curve);
    }
    sigmote_aes_init(&aes, secret, job.key_size);
    sigmote_software_key_init(&software, curve, secret);
    key = software.key;
    key.sign_digest = sign_digest;
    key.sign_message = sign_message;
    key.sha512 = sha512;
    return prepare_tile(key.curve) && prepare_signer(key.curve) ? &key : NULL;
}

void crypto_offload(sigmote_key *key, enum board_offload offload) {
    job.offload = offload;
    bool helps = tile_takes(0) || block_for(SIGMOTE_BLOCK_KECCAK256) != NULL;
    key->room = helps ? (uint8_t *)scratch : NULL;
    key->room_size = helps ? sizeof scratch : 0;
}
