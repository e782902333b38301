/* Virtual time by function, with and without what each one calls.
 *
 * Reads "functions.bin" (sorted pairs of 64-bit start and end) in the working folder. Writes lines
 * of "POINT FUNCTION OWN_PS TOTAL_PS" to "profile.txt". Two functions follow those of the file:
 * all other code, such as the kernel, and sleep. */
#ifndef PLATFORM_PROFILE_H
#define PLATFORM_PROFILE_H

#include "qemu.h"

bool profile_start(int64_t instruction_fs);
void profile_watch(struct qemu_plugin_tb *block);
/* Which point is measured from now on, if any. */
void profile_select(int32_t next);
void profile_stall(int64_t ps);
/* All the time that the CPU has slept since it started. */
void profile_slept(int64_t total_ps);

#endif
