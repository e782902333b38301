#include "base/tiny.h"

/* The quotient's bits enter `number` from below as its own leave at the top. */
uint64_t sigmote_divide_slowly(uint64_t number, uint32_t divisor) {
    uint32_t rest = 0;
    for (unsigned bit = 0; bit < 64; bit++) {
        rest = rest << 1 | (uint32_t)(number >> 63);
        number <<= 1;
        if (rest >= divisor) {
            rest -= divisor;
            number |= 1;
        }
    }
    return number;
}

/* `volatile` keeps the compiler from making a memmove of the loop. */
void *sigmote_move_slowly(void *to, const void *from, size_t size) {
    for (size_t i = 0; i < size; i++) {
        size_t at = (uintptr_t)to < (uintptr_t)from ? i : size - 1 - i;
        ((volatile uint8_t *)to)[at] = ((const uint8_t *)from)[at];
    }
    return to;
}
