/* Eight lanes, with 32-bit multiplications. */
#include "batch/backend.h"

#if SIGMOTE_VERIFY_X86_64 || defined(STAND_IN)
#define BACKEND sigmote_verify_avx512
#define BACKEND_NAME "avx512"
#define BACKEND_NEEDS SIGMOTE_CPU_AVX512
#define BACKEND_TARGET "avx512f"
#define LANES 8
#define RADIX 29
#include "batch/lanes/all.h"
#endif
