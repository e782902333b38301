#define STAND_IN
#include "stand_in.h"

#define sigmote_verify_ifma stand_in_ifma
#include "batch/ifma.c" /* NOLINT(bugprone-suspicious-include) */

#define CHECK_FIELDS check_ifma_fields
#include "field_checks.h"
