#include "base/config.h"
#include "base/registers.h"
#include <sigmote/cpu.h>

/* CPUID traps in a virtual machine and the SDK keeps no globals, so ask the compiler's run time,
 * which has read it once at start-up. */
#if SIGMOTE_X86_64
#define HAS(name) __builtin_cpu_supports(name)

#if defined(__clang__) ? __clang_major__ >= 19 : __GNUC__ >= 11
#define HAS_NEWER(name) HAS(name)
#else
#define HAS_NEWER(name) 0 /* An older run time does not record ADX or SHA-NI. */
#endif

sigmote_cpu sigmote_cpu_detect(void) {
    sigmote_cpu cpu = 0;
    cpu |= HAS_NEWER("adx") && HAS("bmi") && HAS("bmi2") ? SIGMOTE_CPU_ADX : 0;
    cpu |= HAS("avx2") ? SIGMOTE_CPU_AVX2 : 0;
    cpu |= HAS_NEWER("sha") && HAS("sse4.1") ? SIGMOTE_CPU_SHA : 0;
    cpu |= HAS("aes") && HAS("pclmul") && HAS("sse4.1") ? SIGMOTE_CPU_AES : 0;
    if (HAS("avx512f") && HAS("avx512vl") && HAS("avx512bw") && HAS("avx512dq")) {
        cpu |= SIGMOTE_CPU_AVX512 | (HAS("avx512ifma") ? SIGMOTE_CPU_IFMA : 0);
        cpu |= HAS_NEWER("vaes") && HAS("vpclmulqdq") ? SIGMOTE_CPU_VAES : 0;
    }
    return cpu;
}
#elif SIGMOTE_AARCH64
#if defined(__ARM_FEATURE_SHA2) || defined(__APPLE__)
#define HAS_SHA2 1
#elif defined(__linux__) && __STDC_HOSTED__
/* Only the kernel may read the ID registers, and the C library has kept what it said. Not every one
 * names the bit, HWCAP_SHA2. */
#include <sys/auxv.h>
#define HAS_SHA2 (getauxval(AT_HWCAP) & 1 << 6)
#else
#define HAS_SHA2 0
#endif

sigmote_cpu sigmote_cpu_detect(void) {
    return SIGMOTE_CPU_NEON | (HAS_SHA2 ? SIGMOTE_CPU_SHA : 0);
}
#else
sigmote_cpu sigmote_cpu_detect(void) {
    return 0;
}
#endif
