#define STAND_IN
#include "stand_in.h"

#define sigmote_verify_avx2 stand_in_avx2
#include "batch/avx2.c" /* NOLINT(bugprone-suspicious-include) */

#define CHECK_FIELDS check_avx2_fields
#include "field_checks.h"
