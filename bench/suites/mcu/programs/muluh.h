/* The products that the ESP32's own gcc makes in line, for a gcc that would call a function. */
#include <stdint.h>

static inline __attribute__((always_inline)) uint64_t product_of_uint(uint32_t a, uint32_t b) {
    uint32_t high;
    if (__builtin_constant_p(b) && (b & (b - 1)) == 0) {
        return (uint64_t)a * b;
    }
    __asm__("muluh %0, %1, %2" : "=r"(high) : "r"(a), "r"(b));
    return (union {
               uint32_t halves[2];
               uint64_t whole;
           }){{a * b, high}}
        .whole;
}

static inline __attribute__((always_inline)) int64_t product_of_int(int32_t a, int32_t b) {
    uint32_t high;
    __asm__("mulsh %0, %1, %2" : "=r"(high) : "r"(a), "r"(b));
    return (union {
               uint32_t halves[2];
               int64_t whole;
           }){{(uint32_t)a * (uint32_t)b, high}}
        .whole;
}
