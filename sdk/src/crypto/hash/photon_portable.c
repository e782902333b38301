/* PHOTON's permutation without tables: a row at a time, and the S-box bit-sliced. */
#include "base/bytes.h"
#include "crypto/hash/photon.h"

#define LOW_BITS UINT64_C(0x0101010101010101)

/* Swaps the index of a word with the index of a bit within each byte. It is its own inverse. */
static void transpose(uint64_t words[8]) {
    static const uint64_t masks[3] = {0x55 * LOW_BITS, 0x33 * LOW_BITS, 0x0f * LOW_BITS};
    for (unsigned level = 0; level < 3; level++) {
        unsigned step = 1U << level;
        for (unsigned i = 0; i < 8; i = (i + step + 1) & ~step) {
            uint64_t moved = (words[i] >> step ^ words[i + step]) & masks[level];
            words[i] ^= moved << step;
            words[i + step] ^= moved;
        }
    }
}

/* Also clears what the S-box left beyond the last column. */
static void shift_rows(uint64_t rows[8], unsigned side) {
    uint64_t columns = side < 8 ? (UINT64_C(1) << 8 * side) - 1 : UINT64_MAX;
    rows[0] &= columns;
    for (unsigned i = 1; i < side; i++) {
        uint64_t row = rows[i] & columns;
        rows[i] = (row >> 8 * i | row << 8 * (side - i)) & columns;
    }
}

/* Each cell times x, modulo x^4 + x + 1 or x^8 + x^4 + x^3 + x + 1. */
static uint64_t times_two(uint64_t row, unsigned cell_bits) {
    if (cell_bits == 4) {
        uint64_t carry = row >> 3 & LOW_BITS;
        return (row & 0x07 * LOW_BITS) << 1 ^ carry << 1 ^ carry;
    }
    uint64_t carry = row >> 7 & LOW_BITS;
    carry ^= carry << 1;
    return (row & 0x7f * LOW_BITS) << 1 ^ carry << 3 ^ carry;
}

static void mix_columns(uint64_t rows[8], const photon_shape *shape) {
    unsigned side = shape->side;
    for (unsigned step = 0; step < side; step++) {
        /* The new row replaces the oldest, so the column now starts at `step`. */
        uint64_t sums[4] = {0}; /* Of the rows whose factor has each bit */
        for (unsigned j = 0, i = step; j < side; j++, i = i + 1 == side ? 0 : i + 1) {
            unsigned factor = shape->mix[j];
            sums[0] ^= factor & 1 ? rows[i] : 0;
            sums[1] ^= factor & 2 ? rows[i] : 0;
            sums[2] ^= factor & 4 ? rows[i] : 0;
            sums[3] ^= factor & 8 ? rows[i] : 0;
        }
        uint64_t sum = times_two(sums[3], shape->cell_bits) ^ sums[2];
        sum = times_two(sum, shape->cell_bits) ^ sums[1];
        rows[step] = times_two(sum, shape->cell_bits) ^ sums[0];
    }
}

void sigmote_photon_permute(uint64_t rows[8], const photon_shape *shape, photon_sbox *sbox) {
    for (size_t round = 0; round < PHOTON_ROUNDS; round++) {
        for (size_t i = 0; i < shape->side; i++) {
            rows[i] ^= photon_round_constants[round] ^ shape->row_constants[i];
        }
        transpose(rows);
        sbox(rows);
        transpose(rows);
        shift_rows(rows, shape->side);
        mix_columns(rows, shape);
    }
}
