/* Lets glibc's static library serve a program that has no start-up code. That code would choose
 * these routines for a Cortex-A72, and keep what the kernel says of the processor. */
#ifdef __aarch64__
#include <sys/auxv.h>

#define CHOOSE(name, kind) ".global " #name "\n" #name ": b __" #name "_" #kind "\n"
__asm__(".text\n" CHOOSE(memcpy, generic) CHOOSE(memmove, generic) CHOOSE(memset, generic)
            CHOOSE(strlen, asimd));

extern const char capabilities[]; /* The linker is given its address. */

unsigned long getauxval(unsigned long type) {
    return type == AT_HWCAP ? (unsigned long)capabilities : 0;
}
#endif
