/* The two modes that authenticate with CBC: CMAC and CCM. */
#include "crypto/aes/aes.h"
#include "crypto/equal.h"

void sigmote_aes_cmac_init(sigmote_aes_cmac *cmac, const sigmote_aes *aes) {
    *cmac = (sigmote_aes_cmac){.aes = aes};
}

/* Chains the block that was held back, padded with zeros. */
static void flush(sigmote_aes_cmac *mac) {
    if (mac->filled > 0) {
        sigmote_aes_chain(mac->aes, mac->chain, NULL, mac->block, 1);
        memset(mac->block, 0, BLOCK);
        mac->filled = 0;
    }
}

/* Holds the last block back, even a whole one, because CMAC masks it. */
void sigmote_aes_cmac_update(sigmote_aes_cmac *cmac, const uint8_t *data, size_t size) {
    for (size_t done = 0, step; done < size; done += step) {
        if (cmac->filled == BLOCK) {
            flush(cmac);
        }
        if (cmac->filled == 0 && size - done > BLOCK) {
            step = (size - done - 1) / BLOCK * BLOCK;
            sigmote_aes_chain(cmac->aes, cmac->chain, NULL, data + done, step / BLOCK);
        } else {
            step = min_size(size - done, BLOCK - cmac->filled);
            memcpy(cmac->block + cmac->filled, data + done, step);
            cmac->filled += step;
        }
    }
}

static void double_big_endian(uint8_t block[BLOCK]) {
    uint64_t high = load_be64(block);
    uint64_t low = load_be64(block + 8);
    store_be64(block, high << 1 | low >> 63);
    store_be64(block + 8, low << 1 ^ (0x87 & mask_of_top_bit((uint32_t)(high >> 32))));
}

void sigmote_aes_cmac_final(sigmote_aes_cmac *cmac, uint8_t tag[16]) {
    uint8_t subkey[BLOCK] = {0};
    sigmote_aes_ecb_encrypt(cmac->aes, subkey, subkey, 1);
    double_big_endian(subkey);
    if (cmac->filled < BLOCK) {
        cmac->block[cmac->filled] = 0x80;
        double_big_endian(subkey);
    }
    xor_bytes(cmac->block, cmac->block, subkey, BLOCK);
    sigmote_aes_chain(cmac->aes, cmac->chain, tag, cmac->block, 1);
    sigmote_wipe(subkey, sizeof subkey);
    sigmote_wipe(cmac, sizeof *cmac);
}

sigmote_status sigmote_aes_cmac_verify(sigmote_aes_cmac *cmac, const uint8_t *tag, size_t size) {
    uint8_t expected[BLOCK];
    sigmote_status status = SIGMOTE_ERR_ARGUMENT;
    sigmote_aes_cmac_final(cmac, expected);
    if (size >= 4 && size <= BLOCK) {
        status = secrets_equal(expected, tag, size) ? SIGMOTE_OK : SIGMOTE_ERR_TAG;
    }
    sigmote_wipe(expected, sizeof expected);
    return status;
}

/* The nonce leaves the rest of a block for the message's size, which must fit it. */
static bool ccm_allows(size_t size, const sigmote_aead *aead) {
    size_t nonce = aead->nonce_size;
    size_t tag = aead->tag_size;
    return nonce >= 7 && nonce <= 13 && tag >= 4 && tag <= BLOCK && tag % 2 == 0 &&
           (nonce == 7 || (uint64_t)size >> 8 * (15 - nonce) == 0) &&
           (uint64_t)aead->associated_size >> 32 == 0 && (uint64_t)size >> 35 == 0;
}

static void ccm_block(uint8_t block[BLOCK], const sigmote_aead *aead, uint64_t number) {
    block[0] = (uint8_t)(14 - aead->nonce_size);
    store_be64(block + 8, number);
    memcpy(block + 1, aead->nonce, aead->nonce_size);
}

static void ccm_crypt(const sigmote_aes *aes, uint8_t *out, const uint8_t *in, size_t size,
                      const sigmote_aead *aead, uint32_t first) {
    uint8_t counter[BLOCK];
    ccm_block(counter, aead, first);
    sigmote_aes_ctr32(aes, counter, out, in, size);
}

static void ccm_tag(const sigmote_aes *aes, uint8_t *tag, const uint8_t *plain, size_t size,
                    const sigmote_aead *aead) {
    size_t associated = aead->associated_size;
    sigmote_aes_cmac mac = {.aes = aes, .filled = BLOCK};
    ccm_block(mac.block, aead, size);
    mac.block[0] |= (uint8_t)((associated > 0 ? 0x40 : 0) | (aead->tag_size / 2 - 1) << 3);
    if (associated > 0) {
        uint8_t length[6] = {0xff, 0xfe};
        size_t skipped = associated < 0xff00 ? 4 : 0;
        store_be32(length + 2, (uint32_t)associated);
        sigmote_aes_cmac_update(&mac, length + skipped, sizeof length - skipped);
        sigmote_aes_cmac_update(&mac, aead->associated, associated);
    }
    flush(&mac);
    sigmote_aes_cmac_update(&mac, plain, size);
    flush(&mac);
    ccm_crypt(aes, tag, mac.chain, aead->tag_size, aead, 0);
    sigmote_wipe(&mac, sizeof mac);
}

sigmote_status sigmote_aes_ccm_seal(const sigmote_aes *aes, uint8_t *out, const uint8_t *in,
                                    size_t size, const sigmote_aead *aead) {
    if (!ccm_allows(size, aead)) {
        sigmote_wipe(out, size);
        return SIGMOTE_ERR_ARGUMENT;
    }
    ccm_tag(aes, out + size, in, size, aead);
    ccm_crypt(aes, out, in, size, aead, 1);
    return SIGMOTE_OK;
}

sigmote_status sigmote_aes_ccm_open(const sigmote_aes *aes, uint8_t *out, const uint8_t *in,
                                    size_t size, const sigmote_aead *aead) {
    sigmote_status status = SIGMOTE_ERR_ARGUMENT;
    if (ccm_allows(size, aead)) {
        uint8_t tag[BLOCK];
        ccm_crypt(aes, out, in, size, aead, 1);
        ccm_tag(aes, tag, out, size, aead);
        status = secrets_equal(tag, in + size, aead->tag_size) ? SIGMOTE_OK : SIGMOTE_ERR_TAG;
        sigmote_wipe(tag, sizeof tag);
    }
    if (status != SIGMOTE_OK && size > 0) {
        sigmote_wipe(out, size);
    }
    return status;
}
