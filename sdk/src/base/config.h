/* What the target and the build options allow. */
#ifndef SIGMOTE_BASE_CONFIG_H
#define SIGMOTE_BASE_CONFIG_H

/* SIGMOTE_MULTIPLY is what the processor does in a time that does not depend on the operands:
 *
 *   long    products of two words, and sums of two words without a branch for the carry
 *   short   products that fit one word
 *   none    no multiplication, so shifts and masks stand in. Any processor not named here gets
 * this.
 *
 * The long multiply of a Cortex-M3 ends early, a Cortex-M0 or M23 has none, and Xtensa has no carry
 * flag. Before Armv6 even the short one may end early. */
#ifndef SIGMOTE_MULTIPLY
#if defined(__x86_64__) || defined(__i386__) || defined(__aarch64__) || defined(_M_X64) || \
    defined(_M_ARM64) || defined(__riscv_mul) || defined(__riscv_zmmul) ||                 \
    defined(__ARM_ARCH_8M_MAIN__) || defined(__ARM_ARCH_8_1M_MAIN__) ||                    \
    (defined(__ARM_FEATURE_DSP) && __ARM_ARCH_ISA_THUMB == 2)
#define SIGMOTE_MULTIPLY long
#elif (defined(__ARM_ARCH) && __ARM_ARCH >= 6) || defined(__xtensa__)
#define SIGMOTE_MULTIPLY short
#else
#define SIGMOTE_MULTIPLY none
#endif
#endif

#define SIGMOTE_PASTE(prefix, name) prefix##name
#define SIGMOTE_NUMBER(prefix, name) SIGMOTE_PASTE(prefix, name)

#define SIGMOTE_MULTIPLY_none 1
#define SIGMOTE_MULTIPLY_short 2
#define SIGMOTE_MULTIPLY_long 3
#define SIGMOTE_MULTIPLY_NUMBER SIGMOTE_NUMBER(SIGMOTE_MULTIPLY_, SIGMOTE_MULTIPLY)
#define SIGMOTE_NO_MULTIPLY (SIGMOTE_MULTIPLY_NUMBER == SIGMOTE_MULTIPLY_none)
#define SIGMOTE_LONG_MULTIPLY (SIGMOTE_MULTIPLY_NUMBER == SIGMOTE_MULTIPLY_long)

#if SIGMOTE_MULTIPLY_NUMBER == 0
#error "SIGMOTE_MULTIPLY must be long, short or none"
#endif

/* Define SIGMOTE_PORTABLE to leave out every tuned back end. Most use the long multiply. */
#if SIGMOTE_LONG_MULTIPLY && !defined(SIGMOTE_PORTABLE)
#define SIGMOTE_TUNED 1
#else
#define SIGMOTE_TUNED 0
#endif

/* Thumb-1 with the short multiply, for the curves: Cortex-M0, M0+, M23 and M3. It leaves r9 and r10
 * alone, which a build may reserve. */
#if defined(__ARM_ARCH_PROFILE) && __ARM_ARCH_PROFILE == 'M' && defined(__ARMEL__) && \
    defined(__ELF__) && !SIGMOTE_LONG_MULTIPLY && !SIGMOTE_NO_MULTIPLY &&             \
    !defined(SIGMOTE_PORTABLE)
#define SIGMOTE_ARMV6M 1
#else
#define SIGMOTE_ARMV6M 0
#endif

/* Its hashes too, but on a Cortex-M3, where the compiler does better with Thumb-2. */
#if SIGMOTE_ARMV6M && __ARM_ARCH_ISA_THUMB == 1
#define SIGMOTE_THUMB1 1
#else
#define SIGMOTE_THUMB1 0
#endif

#if defined(__x86_64__) && defined(__GNUC__) && SIGMOTE_TUNED
#define SIGMOTE_X86_64 1
#else
#define SIGMOTE_X86_64 0
#endif

/* A kernel's build may forbid the vector registers, and a boot loader's unaligned loads. */
#if defined(__AARCH64EL__) && defined(__LP64__) && defined(__ARM_NEON) && \
    defined(__ARM_FEATURE_UNALIGNED) && (defined(__ELF__) || defined(__APPLE__)) && SIGMOTE_TUNED
#define SIGMOTE_AARCH64 1
#else
#define SIGMOTE_AARCH64 0
#endif

/* Thumb-2 with UMAAL and SEL: Cortex-M4, M7, M33 with its DSP extension, and 32-bit Cortex-A.
 * The assembly uses r9, where RWPI keeps the address of static data. */
#if defined(__ARM_FEATURE_SIMD32) && __ARM_ARCH_ISA_THUMB == 2 && defined(__ARMEL__) && \
    !defined(__ARM_RWPI) && defined(__ELF__) && SIGMOTE_TUNED
#define SIGMOTE_ARM 1
#else
#define SIGMOTE_ARM 0
#endif

/* RV32I with multiplication and all 32 registers, as in the ESP32-C3. */
#if defined(__riscv_mul) && __riscv_xlen == 32 && !defined(__riscv_32e) && \
    __BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__ && defined(__ELF__) && SIGMOTE_TUNED
#define SIGMOTE_RV32 1
#else
#define SIGMOTE_RV32 0
#endif

/* Xtensa with MULUH, as in the ESP32, S2 and S3, under either calling convention. gcc 13 and later
 * say what the core has; before that, its vendor's header does. */
#if defined(__XTENSA_EL__) && !defined(__XCHAL_HAVE_MUL32_HIGH) && defined(__has_include)
#if __has_include(<xtensa/config/core-isa.h>)
#include <xtensa/config/core-isa.h>
#endif
#endif

#if defined(__XTENSA_EL__) && !SIGMOTE_LONG_MULTIPLY && !SIGMOTE_NO_MULTIPLY && \
    (defined(__XTENSA_CALL0_ABI__) || defined(__XTENSA_WINDOWED_ABI__)) &&      \
    ((defined(__XCHAL_HAVE_MUL32_HIGH) && __XCHAL_HAVE_MUL32_HIGH) ||           \
     (defined(XCHAL_HAVE_MUL32_HIGH) && XCHAL_HAVE_MUL32_HIGH)) &&              \
    !defined(SIGMOTE_PORTABLE)
#define SIGMOTE_XTENSA 1
#else
#define SIGMOTE_XTENSA 0
#endif

/* A computer, with a scheduler that is fair and memory to spare. */
#if defined(__linux__) || defined(__APPLE__) || defined(_WIN32)
#define SIGMOTE_HOSTED 1
#else
#define SIGMOTE_HOSTED 0
#endif

/* SIGMOTE_PROFILE trades flash for speed: define it as tiny, balanced or fast. */
#ifndef SIGMOTE_PROFILE
#ifdef __SIZEOF_INT128__
#define SIGMOTE_PROFILE fast
#else
#define SIGMOTE_PROFILE balanced
#endif
#endif

#define SIGMOTE_PROFILE_tiny 1
#define SIGMOTE_PROFILE_balanced 2
#define SIGMOTE_PROFILE_fast 3
#define SIGMOTE_PROFILE_NUMBER SIGMOTE_NUMBER(SIGMOTE_PROFILE_, SIGMOTE_PROFILE)
#define SIGMOTE_TINY (SIGMOTE_PROFILE_NUMBER == SIGMOTE_PROFILE_tiny)
#define SIGMOTE_FAST (SIGMOTE_PROFILE_NUMBER == SIGMOTE_PROFILE_fast)

#if SIGMOTE_TINY
#define SIGMOTE_TINY_OR(if_tiny, otherwise) if_tiny
#else
#define SIGMOTE_TINY_OR(if_tiny, otherwise) otherwise
#endif

#if SIGMOTE_PROFILE_NUMBER == 0
#error "SIGMOTE_PROFILE must be tiny, balanced or fast"
#endif

#endif
