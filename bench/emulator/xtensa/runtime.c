/* What an ESP8266 or an ESP32 has in ROM, so that the compiler's library lacks it. The time of a
 * product or a quotient depends on its operands, as that of the library's own does. */
#include <stddef.h>
#include <stdint.h>

#ifdef __XCHAL_HAVE_MUL32_HIGH
uint64_t __umulsidi3(uint32_t a, uint32_t b) {
    uint32_t high;
    __asm__("muluh %0, %1, %2" : "=r"(high) : "r"(a), "r"(b));
    return (uint64_t)high << 32 | (a * b);
}

uint64_t __muldi3(uint64_t a, uint64_t b) {
    uint32_t cross = (uint32_t)a * (uint32_t)(b >> 32) + (uint32_t)(a >> 32) * (uint32_t)b;
    return __umulsidi3((uint32_t)a, (uint32_t)b) + ((uint64_t)cross << 32);
}
#else
uint64_t __muldi3(uint64_t a, uint64_t b) {
    uint64_t product = 0;
    for (; b != 0; b >>= 1, a <<= 1) {
        product += b & 1 ? a : 0;
    }
    return product;
}

uint64_t __umulsidi3(uint32_t a, uint32_t b) {
    return __muldi3(a, b);
}
#endif

uint32_t __udivsi3(uint32_t a, uint32_t b) {
    uint32_t quotient = 0;
    for (int bit = 31; bit >= 0; bit--) {
        if (a >> bit >= b) {
            a -= b << bit;
            quotient |= 1U << bit;
        }
    }
    return quotient;
}

uint32_t __umodsi3(uint32_t a, uint32_t b) {
    return a - __udivsi3(a, b) * b;
}

#ifdef __XTENSA_WINDOWED_ABI__ /* The C library is for call0. */
void *memcpy(void *restrict to, const void *restrict from, size_t size) {
    for (size_t i = 0; i < size; i++) {
        ((uint8_t *)to)[i] = ((const uint8_t *)from)[i];
    }
    return to;
}

int memcmp(const void *a, const void *b, size_t size) {
    int difference = 0;
    for (size_t i = 0; i < size && difference == 0; i++) {
        difference = ((const uint8_t *)a)[i] - ((const uint8_t *)b)[i];
    }
    return difference;
}

void *memset(void *to, int byte, size_t size) {
    for (size_t i = 0; i < size; i++) {
        ((uint8_t *)to)[i] = (uint8_t)byte;
    }
    return to;
}
#endif
