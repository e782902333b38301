/* One lane, in plain C. */
#define BACKEND sigmote_verify_portable
#define BACKEND_NAME "portable"
#define BACKEND_NEEDS 0
#define LANES 1
#define RADIX 29
#include "batch/lanes/all.h"
