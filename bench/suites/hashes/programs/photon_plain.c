/* PHOTON-256/32/32 as its specification reads: a cell at a time, the S-box from a table, and the
 * serial matrix by shift-and-add multiplication that stops with the factor's last bit. */
#ifndef __clang__
#pragma GCC optimize("O3") /* As the SDK is built */
#endif
#include "timer.h"
#include <string.h>

enum { SIDE = 6, RATE = 4 };

static uint8_t sbox[256];

static uint8_t multiply(uint8_t cell, uint8_t factor) {
    uint8_t product = 0;
    for (; factor != 0; factor >>= 1) {
        product ^= factor & 1 ? cell : 0;
        cell = (uint8_t)(cell << 1 ^ (cell >> 7) * 0x1b);
    }
    return product;
}

static void fill_sbox(void) {
    for (unsigned x = 0; x < 256; x++) {
        unsigned inverse = 255;
        while (inverse > 0 && multiply((uint8_t)x, (uint8_t)inverse) != 1) {
            inverse--;
        }
        unsigned spread = inverse ^ inverse << 1 ^ inverse << 2 ^ inverse << 3 ^ inverse << 4;
        sbox[x] = (uint8_t)(spread ^ spread >> 8 ^ 0x63);
    }
}

static void mix_column(uint8_t cells[SIDE][SIDE], size_t j) {
    static const uint8_t factors[SIDE] = {2, 3, 1, 2, 1, 4};
    uint8_t column[2 * SIDE];
    for (size_t i = 0; i < SIDE; i++) {
        column[i] = cells[i][j];
    }
    for (size_t i = 0; i < SIDE; i++) {
        uint8_t sum = 0;
        for (size_t k = 0; k < SIDE; k++) {
            sum ^= multiply(column[i + k], factors[k]);
        }
        cells[i][j] = column[SIDE + i] = sum;
    }
}

static void permute(uint8_t cells[SIDE][SIDE]) {
    static const uint8_t round_constants[12] = {1, 3, 7, 14, 13, 11, 6, 12, 9, 2, 5, 10};
    static const uint8_t row_constants[SIDE] = {0, 1, 3, 7, 6, 4};
    for (size_t round = 0; round < 12; round++) {
        for (size_t i = 0; i < SIDE; i++) {
            uint8_t row[SIDE];
            cells[i][0] ^= round_constants[round] ^ row_constants[i];
            for (size_t j = 0; j < SIDE; j++) {
                row[j] = sbox[cells[i][(i + j) % SIDE]];
            }
            memcpy(cells[i], row, SIDE);
        }
        for (size_t j = 0; j < SIDE; j++) {
            mix_column(cells, j);
        }
    }
}

static void photon256(uint8_t *out, const uint8_t *data, size_t size) {
    if (sbox[0] == 0) {
        fill_sbox();
    }
    uint8_t cells[SIDE][SIDE] = {[SIDE - 1] = {0, 0, 0, 256 / 4, 8 * RATE, 8 * RATE}};
    for (size_t i = 0; i < size; i++) {
        cells[0][i % RATE] ^= data[i];
        if (i % RATE == RATE - 1) {
            permute(cells);
        }
    }
    cells[0][size % RATE] ^= 0x80;
    for (size_t at = 0; at < 32; at += RATE) {
        permute(cells);
        memcpy(out + at, cells[0], RATE);
    }
}

const operation operations[] = {{"photon256", photon256, 1}, {0}};
