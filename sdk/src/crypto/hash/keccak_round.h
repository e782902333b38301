/* One round of Keccak-f (FIPS 202, section 3.2) for any lane. Define LANE, an unsigned type or a
 * vector of one, and LANE_BITS; then include this, once in a file. */
#include "crypto/hash/bits.h"

#ifndef LANE_TARGET
#define LANE_TARGET
#endif

#define LANE_ROTATE(x, bits) ((LANE)((x) << (bits) | (x) >> ((LANE_BITS - (bits)) % LANE_BITS)))

/* Lane (x, y) is at x + 5y. */
ALWAYS_INLINE LANE_TARGET void keccak_round(LANE *restrict out, const LANE *restrict in,
                                            uint64_t constant) {
    static const uint8_t rho[25] = {0,  1,  62, 28, 27, 36, 44, 6,  55, 20, 3,  10, 43,
                                    25, 39, 41, 45, 15, 21, 8,  18, 2,  61, 56, 14};
    LANE parity[5], theta[5], row[5];
    UNROLLED for (unsigned x = 0; x < 5; x++) {
        parity[x] = in[x] ^ in[x + 5] ^ in[x + 10] ^ in[x + 15] ^ in[x + 20];
    }
    UNROLLED for (unsigned x = 0; x < 5; x++) {
        theta[x] = parity[(x + 4) % 5] ^ LANE_ROTATE(parity[(x + 1) % 5], 1);
    }
    UNROLLED for (unsigned y = 0; y < 5; y++) {
#ifndef LANES_IN_REGISTERS
        RELOAD(in, out);
#endif
        UNROLLED for (unsigned x = 0; x < 5; x++) {
            unsigned column = (x + 3 * y) % 5, from = column + 5 * x; /* pi */
            LANE mixed = in[from] ^ theta[column];
            row[x] = LANE_ROTATE(mixed, rho[from] % LANE_BITS);
        }
        UNROLLED for (unsigned x = 0; x < 5; x++) {
            out[x + 5 * y] = row[x] ^ (~row[(x + 1) % 5] & row[(x + 2) % 5]); /* chi */
        }
        if (y == 0) {
            out[0] ^= constant; /* iota; a narrow lane keeps the low bits. */
        }
    }
}
