/* What the target and the build options allow. */
#ifndef SIGMOTE_BASE_CONFIG_H
#define SIGMOTE_BASE_CONFIG_H

/* Define SIGMOTE_PORTABLE to leave out every tuned back end. */
#if defined(__x86_64__) && defined(__GNUC__) && !defined(SIGMOTE_PORTABLE)
#define SIGMOTE_X86_64 1
#else
#define SIGMOTE_X86_64 0
#endif

#endif
