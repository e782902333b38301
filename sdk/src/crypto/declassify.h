/* Marks where something computed from a secret becomes public. The constant-time test defines
 * SIGMOTE_VALGRIND, so that Valgrind objects to a branch on a secret anywhere else. */
#ifndef SIGMOTE_CRYPTO_DECLASSIFY_H
#define SIGMOTE_CRYPTO_DECLASSIFY_H

#ifdef SIGMOTE_VALGRIND
#include <valgrind/memcheck.h>
#define DECLASSIFY(object) (void)VALGRIND_MAKE_MEM_DEFINED(&(object), sizeof(object))
#else
#define DECLASSIFY(object) (void)0
#endif

#endif
