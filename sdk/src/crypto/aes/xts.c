#include "crypto/aes/aes.h"
#include "crypto/equal.h"

enum { BLOCK_BITS = 8 * BLOCK, MAX_BYTES = BLOCK << 20 };

sigmote_status sigmote_aes_xts_init_on(sigmote_aes_xts *xts, sigmote_cpu cpu, const uint8_t *key,
                                       size_t size) {
    size_t half = size / 2;
    if ((size != 32 && size != 64) || secrets_equal(key, key + half, half)) {
        memset(xts, 0, sizeof *xts);
        return SIGMOTE_ERR_KEY;
    }
    TRY(sigmote_aes_init_on(&xts->data, cpu, key, half));
    return sigmote_aes_init_on(&xts->tweak, cpu, key + half, half);
}

sigmote_status sigmote_aes_xts_init(sigmote_aes_xts *xts, const uint8_t *key, size_t size) {
    return sigmote_aes_xts_init_on(xts, sigmote_cpu_detect(), key, size);
}

static void double_little_endian(uint8_t block[BLOCK]) {
    uint64_t low = load_le64(block);
    uint64_t high = load_le64(block + 8);
    store_le64(block, low << 1 ^ (0x87 & mask_of_top_bit((uint32_t)(high >> 32))));
    store_le64(block + 8, high << 1 | low >> 63);
}

/* Masks, ciphers and masks again each block, and moves `mask` on. */
static void xex(const sigmote_aes *aes, uint8_t mask[BLOCK], uint8_t *out, const uint8_t *in,
                size_t blocks, bool decrypt) {
    PREFER_AESNI(aes, sigmote_aesni_xex(aes, mask, out, in, blocks, decrypt));
    uint8_t masks[2 * BLOCK];
    for (size_t done = 0; done < blocks; done += 2) {
        size_t count = min_size(blocks - done, 2);
        uint8_t *pair = out + done * BLOCK;
        for (size_t i = 0; i < count; i++) {
            memcpy(masks + i * BLOCK, mask, BLOCK);
            double_little_endian(mask);
        }
        xor_bytes(pair, in + done * BLOCK, masks, count * BLOCK);
        (decrypt ? sigmote_aes_sliced_decrypt : sigmote_aes_sliced_encrypt)(aes, pair, pair, count);
        xor_bytes(pair, pair, masks, count * BLOCK);
    }
    sigmote_wipe(masks, sizeof masks);
}

/* The last whole block and the `bits` after it. Decryption takes their masks in reverse. */
static void steal(const sigmote_aes *aes, uint8_t masks[2][BLOCK], uint8_t *out, const uint8_t *in,
                  size_t bits, bool decrypt) {
    memcpy(masks[1], masks[0], BLOCK);
    double_little_endian(masks[1]);
    xex(aes, masks[decrypt], out, in, 1, decrypt);
    for (size_t i = 0; 8 * i < bits; i++) {
        uint8_t used = (uint8_t)(0xff00U >> min_size(bits - 8 * i, 8));
        uint8_t tail = in[BLOCK + i];
        out[BLOCK + i] = out[i] & used;
        out[i] ^= (out[i] ^ tail) & used;
    }
    xex(aes, masks[!decrypt], out, out, 1, decrypt);
}

sigmote_status sigmote_aes_xts_bits(const sigmote_aes_xts *xts, uint8_t *out, const uint8_t *in,
                                    size_t bits, const uint8_t tweak[16], bool decrypt) {
    if (bits < BLOCK_BITS || bits > 8 * (size_t)MAX_BYTES) {
        sigmote_wipe(out, bits / 8 + (bits % 8 > 0));
        return SIGMOTE_ERR_ARGUMENT;
    }
    uint8_t masks[2][BLOCK];
    size_t rest = bits % BLOCK_BITS;
    size_t blocks = bits / BLOCK_BITS - (rest > 0);
    sigmote_aes_ecb_encrypt(&xts->tweak, masks[0], tweak, 1);
    xex(&xts->data, masks[0], out, in, blocks, decrypt);
    if (rest > 0) {
        steal(&xts->data, masks, out + blocks * BLOCK, in + blocks * BLOCK, rest, decrypt);
    }
    sigmote_wipe(masks, sizeof masks);
    return SIGMOTE_OK;
}

static sigmote_status whole_bytes(const sigmote_aes_xts *xts, uint8_t *out, const uint8_t *in,
                                  size_t size, const uint8_t tweak[16], bool decrypt) {
    if (size > MAX_BYTES) { /* Its bits might not fit a size_t. */
        sigmote_wipe(out, size);
        return SIGMOTE_ERR_ARGUMENT;
    }
    return sigmote_aes_xts_bits(xts, out, in, 8 * size, tweak, decrypt);
}

sigmote_status sigmote_aes_xts_encrypt(const sigmote_aes_xts *xts, uint8_t *out, const uint8_t *in,
                                       size_t size, const uint8_t tweak[16]) {
    return whole_bytes(xts, out, in, size, tweak, false);
}

sigmote_status sigmote_aes_xts_decrypt(const sigmote_aes_xts *xts, uint8_t *out, const uint8_t *in,
                                       size_t size, const uint8_t tweak[16]) {
    return whole_bytes(xts, out, in, size, tweak, true);
}
