/* The whole of a traced program but its work: under qemu-user, it answers each request on standard
 * input, and makes no system call meanwhile. */
#include "work.h"

#if defined(__arm__)
enum { EXIT = 1, READ = 3, WRITE = 4 };
__asm__(".text\n.syntax unified\n.thumb_func\n"
        "system_call: push {r7, lr}\n movs r7, r3\n svc 0\n pop {r7, pc}");
#elif defined(__xtensa__)
enum { EXIT = 118, READ = 12, WRITE = 13 };
__asm__(".text\n.align 4\nsystem_call: mov a6, a2\n mov a2, a5\n syscall\n ret");

/* The ESP8266 has these in ROM, so its compiler's library lacks them. The time of each depends on
 * its operands, as that of the library's own does. */
uint64_t __muldi3(uint64_t a, uint64_t b) {
    uint64_t product = 0;
    for (; b != 0; b >>= 1, a <<= 1) {
        product += b & 1 ? a : 0;
    }
    return product;
}

uint64_t __umulsidi3(uint32_t a, uint32_t b) {
    return __muldi3(a, b);
}

uint32_t __udivsi3(uint32_t a, uint32_t b) {
    uint32_t quotient = 0;
    for (int bit = 31; bit >= 0; bit--) {
        if (a >> bit >= b) {
            a -= b << bit;
            quotient |= 1U << bit;
        }
    }
    return quotient;
}

uint32_t __umodsi3(uint32_t a, uint32_t b) {
    return a - __udivsi3(a, b) * b;
}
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
    request asked;
    while (system_call(0, &asked, sizeof asked, READ) == sizeof asked) {
        answer given = {0};
        given.status = work(given.bytes, &asked);
        system_call(1, &given, sizeof given, WRITE);
    }
    system_call(0, 0, 0, EXIT);
}
