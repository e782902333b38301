/* With bulk memory, the first three are each one instruction. */
#include "include/string.h"

void *memcpy(void *out, const void *in, size_t size) {
    return __builtin_memcpy(out, in, size);
}

void *memmove(void *out, const void *in, size_t size) {
    return __builtin_memmove(out, in, size);
}

void *memset(void *out, int byte, size_t size) {
    return __builtin_memset(out, byte, size);
}

int memcmp(const void *one, const void *other, size_t size) {
    const unsigned char *left = one;
    const unsigned char *right = other;
    for (size_t at = 0; at < size; at++) {
        if (left[at] != right[at]) {
            return left[at] - right[at];
        }
    }
    return 0;
}

size_t strlen(const char *text) {
    size_t size = 0;
    while (text[size] != '\0') {
        size++;
    }
    return size;
}
