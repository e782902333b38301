#define STAND_IN
#include "stand_in.h"

#define sigmote_verify_avx512 stand_in_avx512
#include "batch/avx512.c" /* NOLINT(bugprone-suspicious-include) */

#define CHECK_FIELDS check_avx512_fields
#include "field_checks.h"
