/* LANES numbers of 64 bits. All but multiplication is written with the compiler's own vector
 * operators, which mean the same on every CPU. That leaves NEON's product and four intrinsics of
 * x86. A test defines STAND_IN and supplies those four in scalar C; then their code runs anywhere.
 */

#if LANES == 2
#include <arm_neon.h>
#define FUNCTION static
#define REGISTER "w"
#elif LANES > 1 && !defined(STAND_IN)
#include <immintrin.h>
#define FUNCTION static __attribute__((target(BACKEND_TARGET)))
#define INTRINSIC(name) name
#define REGISTER "v"
#else
#define FUNCTION static
#define INTRINSIC(name) stand_in##name
#endif

#ifdef __has_feature
#if __has_feature(address_sanitizer)
#define SANITIZED
#endif
#endif

/* Under a sanitizer, unrolled products take long to compile and gain nothing. */
#if defined(STAND_IN) || defined(SANITIZED) || defined(__SANITIZE_ADDRESS__)
#define INLINE FUNCTION inline
#define UNROLL
#undef REGISTER
#else
#define INLINE FUNCTION inline __attribute__((always_inline))
#define UNROLL _Pragma("GCC unroll 18")
#endif

/* Left alone, compilers reorder a long product until it no longer fits the registers. PIN has a
 * value computed here, and RELOAD has what a pointer leads to read again rather than kept. */
#ifdef REGISTER
#define PIN(value) __asm__ volatile("" : "+" REGISTER(value))
#else
#define PIN(value) (void)0
#endif

#if defined(REGISTER) && LANES > 2 /* NEON has to narrow what it reads, and has room to keep it. \
                                    */
#define RELOAD(pointer) __asm__ volatile("" : "+r"(pointer))
#else
#define RELOAD(pointer) (void)0
#endif

#ifndef CHECK_FACTORS
#define CHECK_FACTORS(a, b) (void)0 /* The stand-in asserts the bounds of limbs.h here. */
#endif

#if LANES == 1
typedef uint64_t lanes;
typedef int64_t signed_lanes;
#else
typedef uint64_t lanes __attribute__((vector_size(8 * LANES), aligned(8 * LANES)));
typedef int64_t signed_lanes __attribute__((vector_size(8 * LANES)));
typedef long long operand __attribute__((vector_size(8 * LANES)));
#endif
typedef lanes lanes_in_memory __attribute__((may_alias));

typedef union each_lane {
    lanes all;
    uint64_t of[LANES];
} each_lane;

INLINE lanes splat(uint64_t value) {
    return (lanes){0} + value;
}

/* The product of two signed 32-bit numbers. Of wider ones, only its low 32 bits are defined. */
INLINE lanes mul32(lanes a, lanes b) {
#if LANES == 1
    return a * b;
#elif LANES == 2
    return (lanes)vmull_s32(vmovn_s64((int64x2_t)a), vmovn_s64((int64x2_t)b));
#elif LANES == 4
    return (lanes)INTRINSIC(_mm256_mul_epi32)((operand)a, (operand)b);
#else
    return (lanes)INTRINSIC(_mm512_mul_epi32)((operand)a, (operand)b);
#endif
}

#if RADIX == 52
/* Of the product of the low 52 bits of `a` and `b`, these add the low or the high 52 bits. */
INLINE lanes add_low52(lanes sum, lanes a, lanes b) {
    return (lanes)INTRINSIC(_mm512_madd52lo_epu64)((operand)sum, (operand)a, (operand)b);
}

INLINE lanes add_high52(lanes sum, lanes a, lanes b) {
    return (lanes)INTRINSIC(_mm512_madd52hi_epu64)((operand)sum, (operand)a, (operand)b);
}
#endif

/* A signed shift that adds BIAS >> bits to its result, if BIAS was added to its operand. AVX2 has
 * only the unsigned shift, so there the bias makes every operand positive. */
#if LANES == 4
#define BIAS ((uint64_t)1 << 63)
#define SHIFT_BIASED(value, bits) ((value) >> (bits))
#else
#define BIAS ((uint64_t)0)
#define SHIFT_BIASED(value, bits) ((lanes)((signed_lanes)(value) >> (bits)))
#endif

/* A mask has all bits of a lane set, or none. */
INLINE lanes where_negative(lanes a) {
    return 0 - (a >> 63);
}

INLINE lanes where_odd(lanes a) {
    return 0 - (a & 1);
}

INLINE lanes choose(lanes mask, lanes if_set, lanes if_clear) {
    return if_clear ^ ((if_set ^ if_clear) & mask);
}

#ifdef __clang__
#define SHUFFLE(a, b, ...) __builtin_shufflevector(a, b, __VA_ARGS__)
#else
#define SHUFFLE(a, b, ...) __builtin_shuffle(a, b, (lanes){__VA_ARGS__})
#endif

/* In each square of 2 `size` rows and lanes, swaps the two corners that are off the diagonal. */
#if LANES > 1
#define UPPER(size, lane) ((lane) & (size) ? LANES + (lane) - (size) : (lane))
#define LOWER(size, lane) ((lane) & (size) ? LANES + (lane) : (lane) + (size))
#define FOUR_LANES(F, size, at) F(size, at), F(size, (at) + 1), F(size, (at) + 2), F(size, (at) + 3)
#if LANES == 2
#define ALL_LANES(F, size) F(size, 0), F(size, 1)
#elif LANES == 4
#define ALL_LANES(F, size) FOUR_LANES(F, size, 0)
#else
#define ALL_LANES(F, size) FOUR_LANES(F, size, 0), FOUR_LANES(F, size, 4)
#endif
#define SWAP_CORNERS(rows, size)                                                \
    UNROLL for (int i = 0; i < LANES; i++) {                                    \
        if (!(i & (size))) {                                                    \
            lanes upper = (rows)[i], lower = (rows)[i + (size)];                \
            (rows)[i] = SHUFFLE(upper, lower, ALL_LANES(UPPER, size));          \
            (rows)[i + (size)] = SHUFFLE(upper, lower, ALL_LANES(LOWER, size)); \
        }                                                                       \
    }
#endif

INLINE void transpose(lanes rows[LANES]) {
    (void)rows;
#if LANES > 1
    SWAP_CORNERS(rows, 1)
#endif
#if LANES > 2
    SWAP_CORNERS(rows, 2)
#endif
#if LANES > 4
    SWAP_CORNERS(rows, 4)
#endif
}

/* Lane i gets lane i ^ distance, for a power of two below LANES. */
INLINE lanes swap_lanes(lanes a, int distance) {
    (void)distance;
#if LANES > 1
#define PARTNER(size, lane) (((lane) ^ (size)) % LANES)
    return distance == 1   ? SHUFFLE(a, a, ALL_LANES(PARTNER, 1))
           : distance == 2 ? SHUFFLE(a, a, ALL_LANES(PARTNER, 2))
                           : SHUFFLE(a, a, ALL_LANES(PARTNER, 4));
#else
    return a;
#endif
}

/* Each lane holds the address of a record. Bit 0 is free for a flag. */
INLINE lanes_in_memory *record_at(const each_lane *addresses, int lane) {
    /* NOLINTNEXTLINE(performance-no-int-to-ptr) */
    return (lanes_in_memory *)(uintptr_t)(addresses->of[lane] & ~(uint64_t)1);
}

/* words[i] gets word i of each lane's record. */
INLINE void load_words(lanes words[8], const each_lane *addresses) {
    UNROLL for (int part = 0; part < 8; part += LANES) {
        UNROLL for (int lane = 0; lane < LANES; lane++) {
            words[part + lane] = record_at(addresses, lane)[part / LANES];
        }
        transpose(words + part);
    }
}

/* Overwrites `words`. */
INLINE void store_words(const each_lane *addresses, lanes words[8]) {
    UNROLL for (int part = 0; part < 8; part += LANES) {
        transpose(words + part);
        UNROLL for (int lane = 0; lane < LANES; lane++) {
            record_at(addresses, lane)[part / LANES] = words[part + lane];
        }
    }
}

INLINE void prefetch(const each_lane *addresses) {
    UNROLL for (int lane = 0; lane < LANES; lane++) {
        __builtin_prefetch(record_at(addresses, lane));
    }
}
