/* The platform's control device, mapped into the process. */
#define _FILE_OFFSET_BITS 64
#include <errno.h>
#include <fcntl.h>
#include <sigmote/guest.h>
#include <sigmote_platform.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <termios.h>
#include <unistd.h>

static volatile uint32_t *device;
static sigmote_stage current;

/* /init names each slot's address in the environment. */
static volatile uint32_t *map(const char *variable) {
    const char *address = getenv(variable);
    if (address == NULL) {
        errno = ENODEV;
        return NULL;
    }
    int memory = open("/dev/mem", O_RDWR | O_SYNC | O_CLOEXEC);
    if (memory < 0) {
        return NULL;
    }
    void *mapped = mmap(NULL, SIGMOTE_SLOT_BYTES, PROT_READ | PROT_WRITE, MAP_SHARED, memory,
                        (off_t)strtoull(address, NULL, 0));
    close(memory);
    return mapped == MAP_FAILED ? NULL : mapped;
}

static volatile uint32_t *control(size_t offset) {
    if (device == NULL) {
        device = map("SIGMOTE_CONTROL");
    }
    if (device == NULL) {
        perror("the platform's control device");
        exit(1);
    }
    return device + offset / 4;
}

volatile uint32_t *sigmote_guest_registers(const char *name) {
    char variable[128];
    (void)snprintf(variable, sizeof variable, "SIGMOTE_SLOT_%s", name);
    for (char *dash = variable; (dash = strchr(dash, '-')) != NULL;) {
        *dash = '_';
    }
    volatile uint32_t *registers = map(variable);
    if (registers == NULL) {
        sigmote_guest_fail("the design has no accelerator %s that is free of a driver: %s", name,
                           strerror(errno));
    }
    return registers;
}

sigmote_stage sigmote_guest_stage(sigmote_stage stage) {
    sigmote_stage before = current;
    if (stage != before) {
        *control(SIGMOTE_CONTROL_STAGE) = current = stage;
    }
    return before;
}

sigmote_stage sigmote_guest_current_stage(void) {
    return current;
}

uint64_t sigmote_guest_time_ns(void) {
    uint32_t low = *control(SIGMOTE_CONTROL_TIME_LO);
    return (uint64_t)*control(SIGMOTE_CONTROL_TIME_HI) << 32 | low;
}

void sigmote_guest_begin(void) {
    sigmote_guest_stage(SIGMOTE_STAGE_OTHER);
    *control(SIGMOTE_CONTROL_BEGIN) = 0;
}

void sigmote_guest_end(void) {
    *control(SIGMOTE_CONTROL_END) = 0;
}

static size_t bufferful(size_t size) {
    return size < SIGMOTE_CONTROL_BUFFER_BYTES ? size : SIGMOTE_CONTROL_BUFFER_BYTES;
}

static void put(const uint8_t *data, size_t size) {
    for (size_t at = 0; at < size; at += 4) {
        uint32_t word = 0;
        memcpy(&word, data + at, size - at < 4 ? size - at : 4);
        *control(SIGMOTE_CONTROL_BUFFER + at) = word;
    }
}

static void get(uint8_t *out, size_t size) {
    for (size_t at = 0; at < size; at += 4) {
        uint32_t word = *control(SIGMOTE_CONTROL_BUFFER + at);
        memcpy(out + at, &word, size - at < 4 ? size - at : 4);
    }
}

void sigmote_guest_output(const void *data, size_t size) {
    for (size_t at = 0; at < size; at += SIGMOTE_CONTROL_BUFFER_BYTES) {
        put((const uint8_t *)data + at, bufferful(size - at));
        *control(SIGMOTE_CONTROL_OUTPUT) = (uint32_t)bufferful(size - at);
    }
}

uint8_t *sigmote_guest_input(size_t *size) {
    *size = *control(SIGMOTE_CONTROL_JOB_SIZE);
    uint8_t *input = malloc(*size + 1);
    if (input == NULL) {
        sigmote_guest_fail("the guest has no memory for %zu bytes of input", *size);
    }
    for (size_t at = 0; at < *size; at += SIGMOTE_CONTROL_BUFFER_BYTES) {
        *control(SIGMOTE_CONTROL_FETCH) = (uint32_t)at;
        get(input + at, bufferful(*size - at));
    }
    return input;
}

size_t sigmote_guest_call(void *reply, size_t capacity, const void *request, size_t size) {
    put(request, bufferful(size));
    *control(SIGMOTE_CONTROL_CALL) = (uint32_t)bufferful(size);
    size_t length = *control(SIGMOTE_CONTROL_CALL);
    length = length < capacity ? length : capacity;
    get(reply, length);
    return length;
}

void sigmote_guest_exit(int status) {
    (void)fflush(NULL);
    tcdrain(STDERR_FILENO);
    *control(SIGMOTE_CONTROL_EXIT) = (uint32_t)status;
    exit(status);
}

void sigmote_guest_fail(const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    (void)vfprintf(stderr, format, arguments);
    va_end(arguments);
    (void)fputc('\n', stderr);
    sigmote_guest_exit(1);
}

void sigmote_guest_check(sigmote_status status, const char *doing) {
    if (status != SIGMOTE_OK) {
        sigmote_guest_fail("%s: %s", doing, sigmote_status_text(status));
    }
}
