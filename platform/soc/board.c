/* sigmote/board.h on the SoC in RTL, so that a program of the virtual platform runs unchanged. */
#include "chip.h"
#include <sigmote/board.h>
#include <stdio.h>
#include <string.h>

#define NS_PER_CYCLE 40
#define END_OF_INPUT 4 /* Ctrl-D */

board_job job = {.repeat = 1};
static uint8_t no_payload;
uint8_t *const payload = &no_payload;

static const board_device signer = {
    .name = "signer", .model = MODEL_SIGNER, .address = (uintptr_t)chip_signer};

static int get(FILE *file) {
    (void)file;
    const int byte = uart;
    return byte == END_OF_INPUT ? _FDEV_EOF : byte;
}

static FILE keyboard = FDEV_SETUP_STREAM(NULL, get, NULL, _FDEV_SETUP_READ);
FILE *const stdin = &keyboard;

_Noreturn void _exit(int status) {
    const uint8_t low = (uint8_t)status;
    chip_status = CHIP_EXITED | (low == 0 && status != 0 ? UINT8_MAX : low);
    for (;;) {
    }
}

const board_device *board_device_at(size_t index) {
    return index == 0 ? &signer : NULL;
}

const board_device *board_device_named(const char *name) {
    return board_device_at(strcmp(name, signer.name) != 0);
}

void board_sleep(const board_device *device) {
    (void)device;
    (void)chip_sleep;
}

enum board_stage board_enter(enum board_stage stage) {
    static enum board_stage current;
    const enum board_stage before = current;
    current = stage;
    return before;
}

void board_output(const void *data, size_t size) {
    for (size_t i = 0; i < 2 * size; i++) {
        uart = (uint8_t)"0123456789abcdef"[((const uint8_t *)data)[i / 2] >> (i % 2 ? 0 : 4) & 15];
    }
    uart = '\n';
}

uint64_t board_time_ns(void) {
    uint32_t high, low, again;
    do {
        __asm__ volatile(".option push; .option arch, +zicsr\n"
                         "rdcycleh %0; rdcycle %1; rdcycleh %2; .option pop"
                         : "=r"(high), "=r"(low), "=r"(again));
    } while (high != again);
    return ((uint64_t)high << 32 | low) * NS_PER_CYCLE;
}

static int outcome;

void board_begin(void) {
    chip_status = CHIP_RUNNING | CHIP_MEASURING;
}

void board_end(int status) {
    chip_status = CHIP_RUNNING;
    outcome = status;
}

__attribute__((weak)) int main(int argc, char **argv);

__attribute__((weak)) void board_run_job(void) {
    board_begin();
    board_end(main == NULL ? 1 : main(1, (char *[]){"program", NULL}));
}

_Noreturn void chip_start(void) {
    board_run_job();
    _exit(outcome);
}
