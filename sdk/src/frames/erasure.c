/* A systematic Reed-Solomon code from a Cauchy matrix: any n of its pieces give back a message of
 * n. All of it is public, so it need not run in constant time, and it has no tables. */
#include "base/bytes.h"
#include "frames/parts.h"

/* In the field of AES. */
static unsigned times(unsigned a, unsigned b) {
    unsigned product = 0;
    for (; b != 0; b >>= 1) {
        product ^= b & 1 ? a : 0;
        a = a << 1 ^ (a & 0x80 ? 0x11b : 0);
    }
    return product;
}

/* The 254th power. */
static unsigned inverse(unsigned a) {
    unsigned power = 1;
    for (unsigned i = 0; i < 7; i++) {
        a = times(a, a);
        power = times(power, a);
    }
    return power;
}

void sigmote_erasure_piece(uint8_t *out, size_t piece_size, uint8_t index, const uint8_t *message,
                           size_t size) {
    memset(out, 0, piece_size);
    for (unsigned part = 0, at = 0; at < size; part++) {
        unsigned weight = index < FIRST_CODED ? index == part : inverse(index ^ part);
        for (size_t i = 0; i < piece_size && at < size; i++) {
            out[i] ^= (uint8_t)times(message[at++], weight);
        }
    }
}
