/* PHOTON (Guo, Peyrin and Poschmann, "The PHOTON Family of Lightweight Hash Functions", 2011).
 * The state is a square of cells of 4 or 8 bits. Each row is a word with a cell in each byte. */
#ifndef SIGMOTE_CRYPTO_HASH_PHOTON_H
#define SIGMOTE_CRYPTO_HASH_PHOTON_H

#include <sigmote/hash.h>

enum { PHOTON_ROUNDS = 12 };

typedef struct photon_shape {
    uint8_t side;
    uint8_t cell_bits;
    uint8_t row_constants[8];
    uint8_t mix[8]; /* The last row of the serial matrix; each entry is below 16. */
} photon_shape;

/* By the bits of the state. They stand here so that the tuned code is compiled for each. */
static const photon_shape photon_100 = {5, 4, {0, 1, 3, 6, 4}, {1, 2, 9, 9, 2}};
static const photon_shape photon_144 = {6, 4, {0, 1, 3, 7, 6, 4}, {1, 2, 8, 5, 8, 2}};
static const photon_shape photon_196 = {7, 4, {0, 1, 2, 5, 3, 6, 4}, {1, 4, 6, 1, 1, 6, 4}};
static const photon_shape photon_256 = {
    8, 4, {0, 1, 3, 7, 15, 14, 12, 8}, {2, 4, 2, 11, 2, 8, 5, 6}};
static const photon_shape photon_288 = {6, 8, {0, 1, 3, 7, 6, 4}, {2, 3, 1, 2, 1, 4}};

static const uint8_t photon_round_constants[PHOTON_ROUNDS] = {1, 3,  7, 14, 13, 11,
                                                              6, 12, 9, 2,  5,  10};

/* An S-box on 64 cells at once: plane b holds bit b of each. */
typedef void photon_sbox(uint64_t planes[8]);
photon_sbox sigmote_present_sbox, sigmote_aes_sbox;

void sigmote_photon_permute(uint64_t rows[8], const photon_shape *shape, photon_sbox *sbox);

/* These need AVX2, and the last AES-NI too. */
typedef void photon_tuned(uint64_t rows[8]);
photon_tuned sigmote_photon_100_x86, sigmote_photon_144_x86, sigmote_photon_196_x86,
    sigmote_photon_256_x86, sigmote_photon_288_x86;

#endif
