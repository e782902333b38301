#include "devices.h"

static sigmote_status with_key(const sigmote_aes *aes, uint8_t *out, const uint8_t *in, size_t size,
                               const sigmote_linux_cipher *cipher) {
    size_t blocks = size / SIGMOTE_AES_BLOCK;
    if (cipher->mode == SIGMOTE_LINUX_AES_GCM) {
        return (cipher->decrypt ? sigmote_aes_gcm_open : sigmote_aes_gcm_seal)(aes, out, in, size,
                                                                               &cipher->aead);
    }
    if (cipher->mode == SIGMOTE_LINUX_AES_ECB) {
        (cipher->decrypt ? sigmote_aes_ecb_decrypt : sigmote_aes_ecb_encrypt)(aes, out, in, blocks);
    } else if (cipher->mode == SIGMOTE_LINUX_AES_CBC) {
        uint8_t iv[SIGMOTE_AES_BLOCK];
        memcpy(iv, cipher->iv, sizeof iv);
        (cipher->decrypt ? sigmote_aes_cbc_decrypt : sigmote_aes_cbc_encrypt)(aes, iv, out, in,
                                                                              blocks);
    } else {
        sigmote_aes_ctr ctr;
        sigmote_aes_ctr_init(&ctr, aes, cipher->iv);
        sigmote_aes_ctr_update(&ctr, out, in, size);
        sigmote_wipe(&ctr, sizeof ctr);
    }
    return SIGMOTE_OK;
}

static sigmote_status in_software(uint8_t *out, const uint8_t *in, size_t size,
                                  const sigmote_linux_cipher *cipher) {
    sigmote_aes aes;
    TRY(sigmote_aes_init(&aes, cipher->key, cipher->key_size));
    sigmote_status status = with_key(&aes, out, in, size, cipher);
    sigmote_wipe(&aes, sizeof aes);
    return status;
}

static struct sigmote_tile_request request_for(uint8_t *out, const uint8_t *in, size_t size,
                                               const sigmote_linux_cipher *cipher) {
    return (struct sigmote_tile_request){.op = SIGMOTE_TILE_OP_AES,
                                         .flags = cipher->decrypt ? SIGMOTE_TILE_FLAG_DECRYPT : 0,
                                         .key = address_of(cipher->key),
                                         .key_size = (uint16_t)cipher->key_size,
                                         .source = address_of(in),
                                         .size = (uint32_t)size,
                                         .destination = address_of(out)};
}

static bool fits_one_job(size_t size, const sigmote_aead *aead) {
    return size <= SIGMOTE_TILE_MAX_SIZE && aead->associated_size <= SIGMOTE_TILE_MAX_SIZE &&
           aead->nonce_size <= UINT8_MAX && aead->tag_size <= SIGMOTE_AES_BLOCK;
}

static sigmote_status gcm_on_tile(sigmote_linux *hardware, uint8_t *out, const uint8_t *in,
                                  size_t size, const sigmote_linux_cipher *cipher) {
    struct sigmote_tile_request request = request_for(out, in, size, cipher);
    request.algorithm = SIGMOTE_TILE_MODE_GCM;
    request.iv = address_of(cipher->aead.nonce);
    request.iv_size = (uint16_t)cipher->aead.nonce_size;
    request.aad = address_of(cipher->aead.associated);
    request.aad_size = (uint32_t)cipher->aead.associated_size;
    request.result = address_of((cipher->decrypt ? in : out) + size);
    request.result_size = request.tag_size = (uint8_t)cipher->aead.tag_size;
    return sigmote_linux_run(hardware, &request);
}

static sigmote_status on_tile(sigmote_linux *hardware, uint8_t *out, const uint8_t *in, size_t size,
                              const sigmote_linux_cipher *cipher) {
    uint8_t iv[SIGMOTE_AES_BLOCK];
    bool chained = cipher->mode != SIGMOTE_LINUX_AES_ECB;
    for (size_t at = 0, now; at < size; at += now) {
        now = min_size(size - at, LINUX_PART_MAX);
        struct sigmote_tile_request request = request_for(out + at, in + at, now, cipher);
        request.algorithm = SIGMOTE_TILE_MODE_ECB + (cipher->mode - SIGMOTE_LINUX_AES_ECB);
        if (chained) {
            request.iv = address_of(at == 0 ? cipher->iv : iv);
            request.iv_size = sizeof iv;
        }
        if (chained && at + now < size) {
            request.flags |= SIGMOTE_TILE_FLAG_SAVE;
            request.result = address_of(iv);
            request.result_size = sizeof iv;
        }
        TRY(sigmote_linux_run(hardware, &request));
    }
    return SIGMOTE_OK;
}

static sigmote_status on_block(sigmote_linux *hardware, uint8_t *out, const uint8_t *in,
                               size_t size, const sigmote_linux_cipher *cipher) {
    sigmote_linux_block *block = sigmote_linux_find(hardware, cipher->mode);
    struct sigmote_block_setup setup = {.function = cipher->mode,
                                        .decrypt = cipher->decrypt &&
                                                   cipher->mode != SIGMOTE_LINUX_AES_CTR,
                                        .key_size = (uint16_t)cipher->key_size};
    memcpy(setup.key, cipher->key, cipher->key_size);
    if (cipher->mode != SIGMOTE_LINUX_AES_ECB) {
        memcpy(setup.iv, cipher->iv, sizeof setup.iv);
    }
    sigmote_status status = sigmote_linux_set_up(hardware, block, -1, &setup);
    sigmote_wipe(&setup, sizeof setup);
    TRY(status);

    size_t whole = size - size % SIGMOTE_AES_BLOCK;
    for (size_t at = 0, now; at < whole; at += now) {
        now = whole - at;
        TRY(sigmote_linux_write(hardware, block, in + at, &now));
        TRY(sigmote_linux_read(hardware, block, out + at, now));
    }
    if (whole < size) {
        uint8_t last[SIGMOTE_AES_BLOCK] = {0};
        size_t now = sizeof last;
        memcpy(last, in + whole, size - whole);
        TRY(sigmote_linux_write(hardware, block, last, &now));
        TRY(sigmote_linux_read(hardware, block, last, sizeof last));
        memcpy(out + whole, last, size - whole);
        sigmote_wipe(last, sizeof last);
    }
    return SIGMOTE_OK;
}

static sigmote_status run(sigmote_linux *hardware, uint8_t *out, const uint8_t *in, size_t size,
                          const sigmote_linux_cipher *cipher) {
    sigmote_linux_function mode = cipher->mode;
    bool gcm = mode == SIGMOTE_LINUX_AES_GCM;
    bool in_blocks = mode == SIGMOTE_LINUX_AES_ECB || mode == SIGMOTE_LINUX_AES_CBC;
    if (in_blocks ? size % SIGMOTE_AES_BLOCK != 0 : !gcm && mode != SIGMOTE_LINUX_AES_CTR) {
        return SIGMOTE_ERR_ARGUMENT;
    }
    if (cipher->key_size != 16 && cipher->key_size != 32) {
        return SIGMOTE_ERR_KEY;
    }
    if (!sigmote_linux_pays(hardware, mode, size) || (gcm && !fits_one_job(size, &cipher->aead))) {
        return in_software(out, in, size, cipher);
    }
    if (gcm) {
        return gcm_on_tile(hardware, out, in, size, cipher);
    }
    return (sigmote_linux_tile_has(hardware, mode) ? on_tile : on_block)(hardware, out, in, size,
                                                                         cipher);
}

sigmote_status sigmote_linux_aes(sigmote_linux *hardware, uint8_t *out, const uint8_t *in,
                                 size_t size, const sigmote_linux_cipher *cipher) {
    sigmote_status status = run(hardware, out, in, size, cipher);
    if (status != SIGMOTE_OK && size > 0) {
        memset(out, 0, size);
    }
    return status;
}
