/* The instruction-set extensions that tuned back ends choose from at run time. */
#ifndef SIGMOTE_CPU_H
#define SIGMOTE_CPU_H

#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

/* A set of SIGMOTE_CPU_* bits. Contexts keep the set that they were made with, so a test can force
 * a back end by passing fewer bits; 0 is the portable code. */
typedef uint32_t sigmote_cpu;

enum {
    SIGMOTE_CPU_ADX = 1, /* with BMI1 and BMI2 */
    SIGMOTE_CPU_AVX2 = 2,
    SIGMOTE_CPU_SHA = 4,     /* SHA-256, on x86-64 or AArch64 */
    SIGMOTE_CPU_AES = 8,     /* with carry-less multiply */
    SIGMOTE_CPU_AVX512 = 16, /* F, VL, BW and DQ */
    SIGMOTE_CPU_IFMA = 32,
    SIGMOTE_CPU_NEON = 64, /* on AArch64 */
    SIGMOTE_CPU_VAES = 128 /* AES and carry-less multiply, in AVX-512's width */
};

/* What this CPU has. Cheap enough to call for every operation. */
sigmote_cpu sigmote_cpu_detect(void);

#ifdef __cplusplus
}
#endif
#endif
