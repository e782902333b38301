/* A whole back end. The file that includes this has defined BACKEND and its NAME, NEEDS and TARGET,
 * the number of LANES, and the RADIX: how many bits a limb has. Each part uses those above it. */
#include "batch/backend.h"

#include "batch/lanes/vector.h"

#include "batch/lanes/limbs.h"

#if RADIX == 52
#include "batch/lanes/radix52.h"
#else
#include "batch/lanes/radix29.h"
#endif

#include "batch/lanes/field.h"

#include "batch/lanes/points.h"

#include "batch/lanes/rounds.h"

#include "batch/lanes/tables.h"

#include "batch/lanes/ecdsa.h"

const batch_backend BACKEND = {
    .name = BACKEND_NAME,
    .needs = BACKEND_NEEDS,
    .lanes = LANES,
    .constants_size = sizeof(curve_lanes),
    .workspace_size = sizeof(workspace),
    .prepare = prepare,
    .build = build,
    .divide = divide,
    .check = check,
};
