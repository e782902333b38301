/* What must hold if the code is right. Test builds check it; others compile it to nothing. */
#ifndef SIGMOTE_BASE_INVARIANT_H
#define SIGMOTE_BASE_INVARIANT_H

#ifdef SIGMOTE_INVARIANTS
#undef NDEBUG
#include <assert.h>
#define INVARIANT(condition) assert(condition)
#else
#define INVARIANT(condition) ((void)sizeof(condition))
#endif

#endif
