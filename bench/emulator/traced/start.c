/* The whole of a traced program but its work: under qemu-user, it answers each request on standard
 * input, and makes no system call meanwhile. */
#include "work.h"

#if defined(__arm__)
enum { EXIT = 1, READ = 3, WRITE = 4 };
__asm__(".text\n.syntax unified\n.thumb_func\n"
        "system_call: push {r7, lr}\n movs r7, r3\n svc 0\n pop {r7, pc}");
#elif defined(__aarch64__)
enum { EXIT = 93, READ = 63, WRITE = 64 };
__asm__(".text\nsystem_call: mov x8, x3\n svc 0\n ret");
#elif defined(__xtensa__)
enum { EXIT = 118, READ = 12, WRITE = 13 };
__asm__(".text\n.align 4\nsystem_call: mov a6, a2\n mov a2, a5\n syscall\n ret");
#else
enum { EXIT = 93, READ = 63, WRITE = 64 };
#ifdef __riscv_32e
__asm__(".text\nsystem_call: mv t0, a3\n ecall\n ret");
#else
__asm__(".text\nsystem_call: mv a7, a3\n ecall\n ret");
#endif
#endif

long system_call(long file, void *data, long size, long number);

void _start(void) {
#ifdef __XCHAL_HAVE_MUL32_HIGH
    extern void trap_high_multiplies(void);
    void (*volatile far)(void) = trap_high_multiplies; /* Out of a direct call's reach */
    far();
#endif
    request asked;
    while (system_call(0, &asked, sizeof asked, READ) == sizeof asked) {
        answer given = {0};
        given.status = work(given.bytes, &asked);
        system_call(1, &given, sizeof given, WRITE);
    }
    system_call(0, 0, 0, EXIT);
}
