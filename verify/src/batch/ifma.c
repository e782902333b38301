/* Eight lanes, with 52-bit multiplications. */
#include "batch/backend.h"

#if SIGMOTE_VERIFY_X86_64 || defined(STAND_IN)
#define BACKEND sigmote_verify_ifma
#define BACKEND_NAME "avx512-ifma"
#define BACKEND_NEEDS (SIGMOTE_CPU_AVX512 | SIGMOTE_CPU_IFMA)
#define BACKEND_TARGET "avx512f,avx512ifma"
#define LANES 8
#define RADIX 52
#include "batch/lanes/all.h"
#endif
