/* Rotations and compiler hints that the hashes share. No hint changes a result. */
#ifndef SIGMOTE_CRYPTO_HASH_BITS_H
#define SIGMOTE_CRYPTO_HASH_BITS_H

#include "base/bytes.h"

#ifdef __GNUC__
#define ALWAYS_INLINE static inline __attribute__((always_inline))
/* For a short loop whose indices must become constants, at any optimization level. */
#ifndef UNROLLED
#define UNROLLED _Pragma("GCC unroll 32")
#endif
/* Hides how a value in a register of `kind` was made. A sum then stays in the order written, with
 * the term that arrives last added last. */
#define OPAQUE(value, kind) __asm__("" : "+" kind(value))
/* Makes the compiler read two arrays again, where it would keep copies and spill them. */
#define RELOAD(a, b) __asm__ __volatile__("" : : "m"(*(a)), "m"(*(b)) : "memory")
#else
#define ALWAYS_INLINE static inline
#define UNROLLED
#define OPAQUE(value, kind)
#define RELOAD(a, b)
#endif

/* These take 1 to 31 and 1 to 63 bits, and work on vectors too. */
#define ROTATE_RIGHT32(x, bits) ((x) >> (bits) | (x) << (32 - (bits)))
#define ROTATE_RIGHT64(x, bits) ((x) >> (bits) | (x) << (64 - (bits)))

/* When GCC knows that a size is about a block's, it uses x86's string instructions, whose start-up
 * is a tenth of a short hash. These two reach the C library instead. */
static inline void copy_bytes(void *to, const void *from, size_t size) {
    if (size > 0) {
        OPAQUE(size, "r");
        memcpy(to, from, size);
    }
}

static inline void clear_bytes(void *bytes, size_t size) {
    OPAQUE(size, "r");
    memset(bytes, 0, size);
}

#endif
