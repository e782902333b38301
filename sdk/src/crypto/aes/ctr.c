#include "crypto/aes/aes.h"

static void count_blocks(const sigmote_aes *aes, uint8_t counter[16], uint8_t *out,
                         const uint8_t *in, size_t blocks) {
    PREFER_AESNI(aes, sigmote_aesni_ctr32(aes, counter, out, in, blocks));
    uint8_t stream[2 * BLOCK];
    for (size_t done = 0; done < blocks; done += 2) {
        size_t count = min_size(blocks - done, 2);
        for (size_t i = 0; i < count; i++) {
            memcpy(stream + i * BLOCK, counter, BLOCK);
            store_be32(counter + 12, load_be32(counter + 12) + 1);
        }
        sigmote_aes_sliced_encrypt(aes, stream, stream, count);
        xor_bytes(out + done * BLOCK, in + done * BLOCK, stream, count * BLOCK);
    }
    sigmote_wipe(stream, sizeof stream);
}

void sigmote_aes_ctr32(const sigmote_aes *aes, uint8_t counter[16], uint8_t *out, const uint8_t *in,
                       size_t size) {
    size_t whole = size - size % BLOCK;
    count_blocks(aes, counter, out, in, size / BLOCK);
    if (whole < size) {
        uint8_t stream[BLOCK] = {0};
        count_blocks(aes, counter, stream, stream, 1);
        xor_bytes(out + whole, in + whole, stream, size - whole);
        sigmote_wipe(stream, sizeof stream);
    }
}

/* Stops wherever the counter's low word wraps, to carry into the rest. */
static void count_with_carry(sigmote_aes_ctr *ctr, uint8_t *out, const uint8_t *in, size_t blocks) {
    for (size_t done = 0, count; done < blocks; done += count) {
        uint32_t before_last = UINT32_MAX - load_be32(ctr->counter + 12);
        count = min_size(blocks - done - 1, before_last) + 1;
        count_blocks(ctr->aes, ctr->counter, out + done * BLOCK, in + done * BLOCK, count);
        bool carry = count > before_last;
        for (size_t i = 12; carry && i > 0; i--) {
            carry = ++ctr->counter[i - 1] == 0;
        }
    }
}

void sigmote_aes_ctr_init(sigmote_aes_ctr *ctr, const sigmote_aes *aes, const uint8_t counter[16]) {
    *ctr = (sigmote_aes_ctr){.aes = aes};
    memcpy(ctr->counter, counter, BLOCK);
}

void sigmote_aes_ctr_update(sigmote_aes_ctr *ctr, uint8_t *out, const uint8_t *in, size_t size) {
    for (size_t done = 0, step; done < size; done += step) {
        step = size - done;
        if (ctr->unused == 0 && step >= BLOCK) {
            step -= step % BLOCK;
            count_with_carry(ctr, out + done, in + done, step / BLOCK);
            continue;
        }
        if (ctr->unused == 0) {
            memset(ctr->stream, 0, BLOCK);
            count_with_carry(ctr, ctr->stream, ctr->stream, 1);
            ctr->unused = BLOCK;
        }
        step = min_size(step, ctr->unused);
        xor_bytes(out + done, in + done, ctr->stream + BLOCK - ctr->unused, step);
        ctr->unused -= step;
    }
}
