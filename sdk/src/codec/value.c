/* Binary floating point to exact decimals, with integers alone: a product in floating point would
 * round twice, and cost a processor without an FPU its run-time library. */
#include "base/bytes.h"
#include <sigmote/batch.h>

_Static_assert(sizeof(float) == 4 && sizeof(double) == 8, "IEEE 754 binary32 and binary64");

enum {
    MAX_DECIMALS = 128,
    PRODUCT_SIZE = 44 /* 53 bits, and 298 for 5^128 */
};

static const sigmote_value no_value = {.empty = true};

/* The nearest value to significand × 2^power, which is significand × 5^decimals × 2^(power +
 * decimals) units of the last decimal. */
static sigmote_value nearest(bool negative, uint64_t significand, int power, unsigned decimals) {
    uint8_t product[PRODUCT_SIZE];
    if (decimals > MAX_DECIMALS) {
        return no_value;
    }
    for (size_t i = 0; i < sizeof product; i++, significand >>= 8) {
        product[i] = (uint8_t)significand;
    }
    for (unsigned round = 0; round < decimals; round++) {
        unsigned carry = 0;
        for (size_t i = 0; i < sizeof product; i++, carry >>= 8) {
            carry += 5U * product[i];
            product[i] = (uint8_t)carry;
        }
    }

    int point = -(power + (int)decimals); /* The product's bit that is worth one unit. */
    uint64_t units = 0;
    bool half = false, more = false;
    for (int at = 8 * PRODUCT_SIZE - 1; at >= 0 || at >= point; at--) {
        bool bit = at >= 0 && (product[at / 8] >> at % 8 & 1) != 0;
        if (at >= point) {
            if (units >> 63 != 0) {
                return no_value;
            }
            units = units << 1 | bit;
        } else if (at == point - 1) {
            half = bit;
        } else {
            more |= bit;
        }
    }
    bool up = half && (more || (units & 1) != 0);
    if (units > (uint64_t)INT64_MAX + negative - up) {
        return no_value;
    }
    units += up;
    return (sigmote_value){(int64_t)(negative ? 0 - units : units), (int8_t)-(int)decimals, false};
}

sigmote_value sigmote_value_from_float(float number, unsigned decimals) {
    uint32_t bits;
    memcpy(&bits, &number, sizeof bits);
    int biased = (int)(bits >> 23 & 0xff);
    uint32_t significand = (bits & 0x7fffff) | (uint32_t)(biased != 0) << 23;
    return biased == 0xff
               ? no_value
               : nearest(bits >> 31 != 0, significand, biased + (biased == 0) - 150, decimals);
}

sigmote_value sigmote_value_from_double(double number, unsigned decimals) {
    uint64_t bits;
    memcpy(&bits, &number, sizeof bits);
    int biased = (int)(bits >> 52 & 0x7ff);
    uint64_t significand = (bits & 0xfffffffffffff) | (uint64_t)(biased != 0) << 52;
    return biased == 0x7ff
               ? no_value
               : nearest(bits >> 63 != 0, significand, biased + (biased == 0) - 1075, decimals);
}
