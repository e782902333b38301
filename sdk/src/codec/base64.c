#include "codec/base64.h"

bool sigmote_base64_take(sigmote_sink *out, uint16_t *bits, uint8_t *count, char character) {
    static const char digits[] = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
    unsigned value = 0;
    while (digits[value] != character) {
        if (++value == 64) {
            return false;
        }
    }
    *bits = (uint16_t)(*bits << 6 | value);
    *count += 6;
    if (*count >= 8) {
        *count -= 8;
        sigmote_sink_byte(out, (uint8_t)(*bits >> *count));
    }
    return true;
}
