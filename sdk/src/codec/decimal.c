#include "codec/decimal.h"
#include "base/bytes.h"

/* Doubles a row of decimal digits once for each bit: a 64-bit division would cost a 32-bit target
 * 700 bytes of run-time library. */
void sigmote_decimal_write(sigmote_sink *sink, uint64_t value) {
    char digits[20];
    size_t start = sizeof digits - 1;
    memset(digits, '0', sizeof digits);
    for (int bit = 0; bit < 64; bit++, value <<= 1) {
        int carry = (int)(value >> 63);
        for (size_t i = sizeof digits; i-- > start;) {
            int doubled = 2 * (digits[i] - '0') + carry;
            carry = doubled >= 10;
            digits[i] = (char)('0' + doubled - 10 * carry);
        }
        if (carry) {
            digits[--start] = '1';
        }
    }
    sigmote_sink_write(sink, digits + start, sizeof digits - start);
}
