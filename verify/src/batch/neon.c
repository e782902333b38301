/* Two lanes, with 32-bit multiplications. */
#include "batch/backend.h"

#if SIGMOTE_AARCH64
#define BACKEND sigmote_verify_neon
#define BACKEND_NAME "neon"
#define BACKEND_NEEDS SIGMOTE_CPU_NEON
#define LANES 2
#define RADIX 29
#include "batch/lanes/all.h"
#endif
