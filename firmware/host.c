/* Arm's semihosting calls, which RISC-V shares. */
#include "board.h"
#include "firmware.h"
#include <string.h>

enum { SYS_OPEN = 0x01, SYS_WRITE = 0x05, SYS_READ = 0x06, SYS_SEEK = 0x0a, SYS_EXIT = 0x18 };

host_file host_open(const char *path, unsigned mode) {
    host_file file = cpu_semihost(SYS_OPEN, (uintptr_t[]){(uintptr_t)path, mode, strlen(path)});
    if (file < 0) {
        say_text("missing", path);
        halt("a file of the host cannot be opened");
    }
    return file;
}

void host_seek(host_file file, uint32_t offset) {
    if (cpu_semihost(SYS_SEEK, (uintptr_t[]){(uintptr_t)file, offset}) != 0) {
        halt("a file of the host cannot be sought");
    }
}

void host_read(host_file file, void *out, size_t size) {
    if (cpu_semihost(SYS_READ, (uintptr_t[]){(uintptr_t)file, (uintptr_t)out, size}) != 0) {
        halt("a file of the host is too short");
    }
}

void host_write(host_file file, const void *data, size_t size) {
    if (cpu_semihost(SYS_WRITE, (uintptr_t[]){(uintptr_t)file, (uintptr_t)data, size}) != 0) {
        halt("a file of the host cannot be written");
    }
}

void host_exit(void) {
    for (;;) {
        cpu_semihost(SYS_EXIT, NULL);
    }
}
