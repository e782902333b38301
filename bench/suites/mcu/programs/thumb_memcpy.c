/* For Cortex-A, where newlib's own is not Thumb code, which is all that the emulator can count. */
#include <stddef.h>

void *memcpy(void *restrict to, const void *restrict from, size_t size) {
    unsigned char *out = to;
    const unsigned char *in = from;
    for (; size >= 4; size -= 4, out += 4, in += 4) {
        __builtin_memcpy(out, in, 4);
    }
    while (size-- > 0) {
        *out++ = *in++;
    }
    return to;
}
