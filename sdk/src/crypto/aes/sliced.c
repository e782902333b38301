/* Portable AES, bit-sliced over two blocks, with no table and no multiplication.
 *
 * The state is eight planes, one for each bit of a byte. Within a plane, a byte of the state is at
 * bit 8 row + 2 column + block. So ShiftRows turns each byte of a plane, and MixColumns the whole.
 */
#include "crypto/aes/aes.h"

#define FIRST_BLOCK 0x55555555U

static uint32_t rotate_right(uint32_t word, unsigned bits) {
    return word >> bits | word << (32 - bits);
}

static void exchange(uint32_t state[8], unsigned distance, uint32_t mask) {
    for (unsigned i = 0; i < 8; i++) {
        if ((i & distance) == 0) {
            uint32_t moved = (state[i] >> distance ^ state[i + distance]) & mask;
            state[i + distance] ^= moved;
            state[i] ^= moved << distance;
        }
    }
}

/* From columns, at index 2 column + block, to planes; and back. */
static void transpose(uint32_t state[8]) {
    exchange(state, 1, 0x55555555U);
    exchange(state, 2, 0x33333333U);
    exchange(state, 4, 0x0f0f0f0fU);
}

/* A lone block fills both places. */
static void load(uint32_t state[8], const uint8_t *in, size_t blocks) {
    for (size_t column = 0; column < 4; column++) {
        state[2 * column] = load_le32(in + 4 * column);
        state[2 * column + 1] = load_le32(in + 4 * column + (blocks > 1 ? BLOCK : 0));
    }
    transpose(state);
}

static void store(uint8_t *out, uint32_t state[8], size_t blocks) {
    transpose(state);
    for (size_t column = 0; column < 4; column++) {
        store_le32(out + 4 * column, state[2 * column]);
        store_le32(out + 4 * column + (blocks > 1 ? BLOCK : 0), state[2 * column + 1]);
    }
}

uint32_t sigmote_aes_sliced_sub_word(uint32_t word) {
    uint32_t planes[8];
    for (unsigned bit = 0; bit < 8; bit++) {
        planes[bit] = word >> bit;
    }
    sigmote_aes_sliced_sbox(planes);
    word = 0;
    for (unsigned bit = 0; bit < 8; bit++) {
        word |= (planes[bit] & 0x01010101U) << bit;
    }
    sigmote_wipe(planes, sizeof planes);
    return word;
}

/* Both blocks have one key, so two of its planes share a word. */
void sigmote_aes_sliced_keys(sigmote_aes *aes) {
    uint32_t planes[8];
    for (size_t round = 0; round <= aes->rounds; round++) {
        uint32_t *key = aes->round_keys + 4 * round;
        for (size_t i = 0; i < 8; i++) {
            planes[i] = key[i / 2];
        }
        transpose(planes);
        for (size_t i = 0; i < 4; i++) {
            key[i] = (planes[2 * i] & FIRST_BLOCK) | (planes[2 * i + 1] & ~FIRST_BLOCK);
        }
    }
    sigmote_wipe(planes, sizeof planes);
}

static void add_round_key(uint32_t state[8], const sigmote_aes *aes, size_t round) {
    for (size_t i = 0; i < 4; i++) {
        uint32_t even = aes->round_keys[4 * round + i] & FIRST_BLOCK;
        uint32_t odd = aes->round_keys[4 * round + i] & ~FIRST_BLOCK;
        state[2 * i] ^= even | even << 1;
        state[2 * i + 1] ^= odd | odd >> 1;
    }
}

/* Turns the rows that `mask` covers, by its low nibbles, two columns on. */
static uint32_t half_turn(uint32_t plane, uint32_t mask) {
    uint32_t moved = (plane ^ plane >> 4) & mask;
    return plane ^ moved ^ moved << 4;
}

/* Rows 1 and 3 turn by one column. Then rows 2 and 3 turn by two, or for the inverse 1 and 2. */
static void shift_rows(uint32_t state[8], bool inverse) {
    for (size_t i = 0; i < 8; i++) {
        uint32_t x = state[i];
        x = (x & 0x00ff00ffU) | (x >> 2 & 0x3f003f00U) | (x << 6 & 0xc000c000U);
        state[i] = half_turn(x, inverse ? 0x000f0f00U : 0x0f0f0000U);
    }
}

/* A byte becomes 2 (itself + the next) + the other three. */
static void mix_columns(uint32_t state[8]) {
    uint32_t carry = state[7] ^ rotate_right(state[7], 8);
    uint32_t doubled = 0;
    for (size_t i = 0; i < 8; i++) {
        uint32_t next = rotate_right(state[i], 8);
        uint32_t pair = state[i] ^ next;
        state[i] = doubled ^ next ^ rotate_right(pair, 16);
        doubled = pair;
    }
    state[0] ^= carry;
    state[1] ^= carry;
    state[3] ^= carry;
    state[4] ^= carry;
}

/* The inverse is MixColumns after adding 4 (a byte + the one two rows away) to each byte. */
static void unmix_columns(uint32_t state[8]) {
    uint32_t sums[8];
    for (size_t i = 0; i < 8; i++) {
        sums[i] = state[i] ^ rotate_right(state[i], 16);
    }
    for (size_t i = 0; i < 6; i++) {
        state[i + 2] ^= sums[i];
    }
    for (size_t i = 0; i < 2; i++) {
        state[i] ^= sums[6 + i];
        state[i + 1] ^= sums[6 + i];
        state[i + 3] ^= sums[6 + i];
        state[i + 4] ^= sums[6 + i];
    }
    mix_columns(state);
}

void sigmote_aes_sliced_encrypt(const sigmote_aes *aes, uint8_t *out, const uint8_t *in,
                                size_t blocks) {
    uint32_t state[8];
    for (size_t done = 0; done < blocks; done += 2) {
        load(state, in + done * BLOCK, blocks - done);
        add_round_key(state, aes, 0);
        for (size_t round = 1; round <= aes->rounds; round++) {
            sigmote_aes_sliced_sbox(state);
            shift_rows(state, false);
            if (round < aes->rounds) {
                mix_columns(state);
            }
            add_round_key(state, aes, round);
        }
        store(out + done * BLOCK, state, blocks - done);
    }
    sigmote_wipe(state, sizeof state);
}

void sigmote_aes_sliced_decrypt(const sigmote_aes *aes, uint8_t *out, const uint8_t *in,
                                size_t blocks) {
    uint32_t state[8];
    for (size_t done = 0; done < blocks; done += 2) {
        load(state, in + done * BLOCK, blocks - done);
        for (size_t round = aes->rounds; round > 0; round--) {
            add_round_key(state, aes, round);
            if (round < aes->rounds) {
                unmix_columns(state);
            }
            shift_rows(state, true);
            sigmote_aes_sliced_inverse_sbox(state);
        }
        add_round_key(state, aes, 0);
        store(out + done * BLOCK, state, blocks - done);
    }
    sigmote_wipe(state, sizeof state);
}
