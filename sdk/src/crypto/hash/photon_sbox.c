/* The S-boxes of PRESENT and AES as logic on bit planes. */
#include "base/bytes.h"
#include "crypto/hash/bits.h"
#include "crypto/hash/photon.h"

/* The algebraic normal form of each output bit, with shared terms named. */
void sigmote_present_sbox(uint64_t planes[8]) {
    uint64_t a = planes[0], b = planes[1], c = planes[2], d = planes[3];
    uint64_t bc = b & c, bd_cd = (b ^ c) & d, cubic = a & (bc ^ bd_cd);
    planes[0] = a ^ c ^ d ^ bc;
    planes[1] = b ^ d ^ bd_cd ^ cubic;
    planes[2] = ~(c ^ d ^ (b & d) ^ (a & (b ^ d ^ bd_cd)));
    planes[3] = ~(a ^ b ^ d ^ bc ^ cubic);
}

/* Modulo x^8 + x^4 + x^3 + x + 1. */
ALWAYS_INLINE void reduce(uint64_t out[8], uint64_t wide[15]) {
    UNROLLED for (size_t i = 14; i >= 8; i--) {
        wide[i - 4] ^= wide[i];
        wide[i - 5] ^= wide[i];
        wide[i - 7] ^= wide[i];
        wide[i - 8] ^= wide[i];
    }
    memcpy(out, wide, 8 * sizeof *out);
}

static void multiply(uint64_t out[8], const uint64_t a[8], const uint64_t b[8]) {
    uint64_t wide[15] = {0};
    for (size_t i = 0; i < 8; i++) {
        UNROLLED for (size_t j = 0; j < 8; j++) {
            wide[i + j] ^= a[i] & b[j];
        }
    }
    reduce(out, wide);
}

static void square(uint64_t out[8], const uint64_t a[8]) {
    uint64_t wide[15] = {0};
    UNROLLED for (size_t i = 0; i < 8; i++) {
        wide[2 * i] = a[i];
    }
    reduce(out, wide);
}

/* The inverse, which is x^254, and then the affine map (FIPS 197, section 5.1.1). */
void sigmote_aes_sbox(uint64_t planes[8]) {
    uint64_t x14[8], power[8];
    square(x14, planes);            /* 2 */
    multiply(power, x14, planes);   /* 3 */
    square(planes, power);          /* 6 */
    square(planes, planes);         /* 12 */
    multiply(x14, x14, planes);     /* 14 */
    multiply(power, power, planes); /* 15 */
    for (size_t i = 0; i < 4; i++) {
        square(power, power); /* 240 */
    }
    multiply(power, power, x14);
    for (size_t i = 0; i < 8; i++) {
        uint64_t sum = power[i] ^ power[(i + 4) % 8] ^ power[(i + 5) % 8] ^ power[(i + 6) % 8] ^
                       power[(i + 7) % 8];
        planes[i] = 0x63 >> i & 1 ? ~sum : sum;
    }
}
