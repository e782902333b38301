/* Lets a program built with a bare-metal C library run under qemu-user, by making the few Linux
 * system calls that stdio needs. */
#if defined(__arm__) || defined(__riscv)
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

int main(int count, char **words);
long linux_call(long a, long b, long c, long number);

#ifdef __arm__
enum { EXIT = 1, READ = 3, WRITE = 4 };
__asm__(".text\n.syntax unified\n.global _start\n"
        ".thumb_func\n_start: mov r0, sp\n bl start\n"
        ".thumb_func\nlinux_call: push {r7, lr}\n movs r7, r3\n svc 0\n pop {r7, pc}");

int _read(int file, char *data, int size) {
    return linux_call(file, (long)data, size, READ);
}

int _write(int file, const char *data, int size) {
    return linux_call(file, (long)data, size, WRITE);
}
#else
enum { EXIT = 93, READ = 63, WRITE = 64 };
__asm__(".text\n.global _start\n.option push\n.option norelax\n"
        "_start: la gp, __global_pointer$\n la tp, __tls_base\n mv a0, sp\n call start\n"
        "linux_call: mv a7, a3\n ecall\n ret\n.option pop");

static int get(FILE *file) {
    static unsigned char buffer[4096];
    static long at, size;
    (void)file;
    if (at == size) {
        at = 0;
        size = linux_call(0, (long)buffer, sizeof buffer, READ);
    }
    return at < size ? buffer[at++] : _FDEV_EOF;
}

static int put(char byte, FILE *file) {
    return linux_call(file == stderr ? 2 : 1, (long)&byte, 1, WRITE) == 1 ? 0 : _FDEV_ERR;
}

static FILE console = FDEV_SETUP_STREAM(put, get, NULL, _FDEV_SETUP_RW);
static FILE errors = FDEV_SETUP_STREAM(put, NULL, NULL, _FDEV_SETUP_WRITE);
FILE *const stdin = &console, *const stdout = &console, *const stderr = &errors;
#endif

/* qemu-user maps only what the file holds, so the heap is an array. */
#ifdef __riscv
#define _sbrk sbrk
#endif
void *_sbrk(int size) {
    static _Alignas(8) char heap[1 << 24];
    static size_t used;
    used += size;
    return used > sizeof heap ? (void *)-1 : heap + used - size;
}

void _exit(int status) {
    for (;;) {
        linux_call(status, 0, 0, EXIT);
    }
}

void abort(void) {
    _exit(134);
}

void start(long *stack) {
#ifdef __riscv /* picolibc's layout leaves this to the start-up code. */
    extern char __bss_start[], __bss_end[];
    memset(__bss_start, 0, (size_t)(__bss_end - __bss_start));
#endif
    int status = main(stack[0], (char **)stack + 1);
    fflush(stdout);
    _exit(status);
}
#endif
