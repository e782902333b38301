/* Four lanes, with 32-bit multiplications. */
#include "batch/backend.h"

#if SIGMOTE_VERIFY_X86_64 || defined(STAND_IN)
#define BACKEND sigmote_verify_avx2
#define BACKEND_NAME "avx2"
#define BACKEND_NEEDS SIGMOTE_CPU_AVX2
#define BACKEND_TARGET "avx2"
#define LANES 4
#define RADIX 29
#include "batch/lanes/all.h"
#endif
