/* The S-box as a circuit: change basis, invert in a tower of fields, and change back.
 * scripts/aes_sbox.py defines the tower and derives the changes of basis.
 *
 * Each level extends the one below by a root x of x^2 + x + c, so that
 *     1 / (high x + low) = (high x + high + low) / (c high^2 + low (high + low)).
 */
#include "crypto/aes/aes.h"

/* As calls, these few gates would cost more time and more flash, whatever -Os believes. */
#ifdef __GNUC__
#define GATES static inline __attribute__((always_inline))
#else
#define GATES static inline
#endif

#include "crypto/aes/generated/basis.inc"

typedef struct gf4 {
    uint32_t low, high;
} gf4;

typedef struct gf16 {
    gf4 low, high;
} gf16;

GATES gf4 add4(gf4 a, gf4 b) {
    return (gf4){a.low ^ b.low, a.high ^ b.high};
}

GATES gf4 multiply4(gf4 a, gf4 b) {
    uint32_t lows = a.low & b.low;
    return (gf4){lows ^ (a.high & b.high), lows ^ ((a.low ^ a.high) & (b.low ^ b.high))};
}

GATES gf4 times_w(gf4 a) {
    return (gf4){a.high, a.low ^ a.high};
}

/* Also the inverse, since every cube but 0's is 1. */
GATES gf4 square4(gf4 a) {
    return (gf4){a.low ^ a.high, a.high};
}

GATES gf16 add16(gf16 a, gf16 b) {
    return (gf16){add4(a.low, b.low), add4(a.high, b.high)};
}

GATES gf16 multiply16(gf16 a, gf16 b) {
    gf4 lows = multiply4(a.low, b.low);
    gf4 sums = multiply4(add4(a.low, a.high), add4(b.low, b.high));
    return (gf16){add4(lows, times_w(multiply4(a.high, b.high))), add4(lows, sums)};
}

GATES gf16 invert16(gf16 a) {
    gf4 sum = add4(a.low, a.high);
    gf4 factor = square4(add4(times_w(square4(a.high)), multiply4(a.low, sum)));
    return (gf16){multiply4(sum, factor), multiply4(a.high, factor)};
}

GATES gf16 load16(const uint32_t planes[4]) {
    return (gf16){{planes[0], planes[1]}, {planes[2], planes[3]}};
}

GATES void store16(uint32_t planes[4], gf16 a) {
    planes[0] = a.low.low;
    planes[1] = a.low.high;
    planes[2] = a.high.low;
    planes[3] = a.high.high;
}

GATES void invert256(uint32_t planes[8]) {
    uint32_t scaled[4];
    square_and_scale(scaled, planes + 4);
    gf16 low = load16(planes);
    gf16 high = load16(planes + 4);
    gf16 sum = add16(low, high);
    gf16 factor = invert16(add16(load16(scaled), multiply16(low, sum)));
    store16(planes, multiply16(sum, factor));
    store16(planes + 4, multiply16(high, factor));
}

GATES void add_0x63(uint32_t planes[8]) {
    planes[0] = ~planes[0];
    planes[1] = ~planes[1];
    planes[5] = ~planes[5];
    planes[6] = ~planes[6];
}

void sigmote_aes_sliced_sbox(uint32_t planes[8]) {
    uint32_t tower[8];
    into_tower(tower, planes);
    invert256(tower);
    out_of_tower_then_affine(planes, tower);
    add_0x63(planes);
}

void sigmote_aes_sliced_inverse_sbox(uint32_t planes[8]) {
    uint32_t tower[8];
    add_0x63(planes);
    undo_affine_then_into_tower(tower, planes);
    invert256(tower);
    out_of_tower(planes, tower);
}
