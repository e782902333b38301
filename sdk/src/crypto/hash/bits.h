/* Rotations and compiler hints that the hashes share. */
#ifndef SIGMOTE_CRYPTO_HASH_BITS_H
#define SIGMOTE_CRYPTO_HASH_BITS_H

#include <stdint.h>

#ifdef __GNUC__
#define ALWAYS_INLINE static inline __attribute__((always_inline))
#else
#define ALWAYS_INLINE static inline
#endif

/* For a short loop whose indices must become constants, at any optimization level. */
#define UNROLLED _Pragma("GCC unroll 32")

/* Hides how a value in a register of `kind` was made, so that the compiler keeps a sum in the order
 * written: the term that arrives last is added last. */
#define KEEP_ORDER(value, kind) __asm__("" : "+" kind(value))

/* These take 1 to 31 and 1 to 63 bits, and work on vectors too. */
#define ROTATE_RIGHT32(x, bits) ((x) >> (bits) | (x) << (32 - (bits)))
#define ROTATE_RIGHT64(x, bits) ((x) >> (bits) | (x) << (64 - (bits)))

#endif
