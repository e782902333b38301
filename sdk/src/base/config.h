/* What the target and the build options allow. */
#ifndef SIGMOTE_BASE_CONFIG_H
#define SIGMOTE_BASE_CONFIG_H

/* Define SIGMOTE_PORTABLE to leave out every tuned back end. */
#if defined(__x86_64__) && defined(__GNUC__) && !defined(SIGMOTE_PORTABLE)
#define SIGMOTE_X86_64 1
#else
#define SIGMOTE_X86_64 0
#endif

/* Thumb-2 with UMAAL and SEL: Cortex-M4, M7, M33 with its DSP extension, and 32-bit Cortex-A. */
#if defined(__ARM_FEATURE_SIMD32) && __ARM_ARCH_ISA_THUMB == 2 && defined(__ARMEL__) && \
    defined(__ARM_FEATURE_UNALIGNED) && defined(__ELF__) && !defined(SIGMOTE_PORTABLE)
#define SIGMOTE_ARM 1
#else
#define SIGMOTE_ARM 0
#endif

/* RV32I with multiplication and all 32 registers, as in the ESP32-C3. */
#if defined(__riscv_mul) && __riscv_xlen == 32 && !defined(__riscv_32e) && \
    __BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__ && defined(__ELF__) && !defined(SIGMOTE_PORTABLE)
#define SIGMOTE_RV32 1
#else
#define SIGMOTE_RV32 0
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
#define SIGMOTE_PROFILE_PASTE(name) SIGMOTE_PROFILE_##name
#define SIGMOTE_PROFILE_NUMBER(name) SIGMOTE_PROFILE_PASTE(name)
#define SIGMOTE_TINY (SIGMOTE_PROFILE_NUMBER(SIGMOTE_PROFILE) == SIGMOTE_PROFILE_tiny)
#define SIGMOTE_FAST (SIGMOTE_PROFILE_NUMBER(SIGMOTE_PROFILE) == SIGMOTE_PROFILE_fast)

#if SIGMOTE_TINY
#define SIGMOTE_TINY_OR(if_tiny, otherwise) if_tiny
#else
#define SIGMOTE_TINY_OR(if_tiny, otherwise) otherwise
#endif

#if SIGMOTE_PROFILE_NUMBER(SIGMOTE_PROFILE) == 0
#error "SIGMOTE_PROFILE must be tiny, balanced or fast"
#endif

#endif
