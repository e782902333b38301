#include <sigmote/board.h>
#include <stdio.h>
#include <string.h>

#define MAX_PAYLOAD (16 << 20)
#define MAX_ARGUMENTS 32
#define PAGE 4096
#define TRAP_STATUS 128

/* From image.ld */
extern volatile uint32_t control[], plic_priorities[], plic_enable, plic_claim;

#define CONTROL(name) control[SIGMOTE_CONTROL_##name / 4]

board_job job;
static __attribute__((section(".noinit"),
                      aligned(PAGE))) uint32_t memory[(MAX_PAYLOAD + 2 * PAGE) / 4];
uint8_t *const payload = (uint8_t *)memory + PAGE;

static struct {
    uint32_t device_count, job_count;
    board_device devices[SIGMOTE_SLOTS - 1];
} design;

_Noreturn void _exit(int status) {
    CONTROL(EXIT) = (uint32_t)status;
    for (;;) {
    }
}

_Noreturn void board_trap(uint32_t cause, uint32_t address) {
    printf("trap %lu at 0x%lx\n", (unsigned long)cause, (unsigned long)address);
    _exit(TRAP_STATUS);
}

const board_device *board_device_at(size_t index) {
    return index < design.device_count ? &design.devices[index] : NULL;
}

const board_device *board_device_named(const char *name) {
    size_t index = 0;
    while (index < design.device_count && strcmp(design.devices[index].name, name) != 0) {
        index++;
    }
    return board_device_at(index);
}

/* Interrupts end a `wfi` but never trap: mstatus keeps them off. */
void board_sleep(const board_device *device) {
    plic_enable = 1U << device->irq;
    uint32_t claimed;
    /* Look first: QEMU's PLIC does not signal an interrupt that came before it was enabled. */
    while ((claimed = plic_claim) == 0) {
        __asm__ volatile("wfi" ::: "memory");
    }
    __asm__ volatile("" ::: "memory");
    plic_claim = claimed;
}

enum board_stage board_enter(enum board_stage stage) {
    enum board_stage before = (enum board_stage)CONTROL(STAGE);
    CONTROL(STAGE) = stage;
    return before;
}

void board_output(const void *data, size_t size) {
    for (size_t done = 0, part; done < size; done += part) {
        part =
            size - done < SIGMOTE_CONTROL_BUFFER_BYTES ? size - done : SIGMOTE_CONTROL_BUFFER_BYTES;
        memcpy((void *)&CONTROL(BUFFER), (const uint8_t *)data + done, part);
        __asm__ volatile("" ::: "memory");
        CONTROL(OUTPUT) = part;
    }
}

uint64_t board_time_ns(void) {
    uint32_t low = CONTROL(TIME_LO);
    return (uint64_t)CONTROL(TIME_HI) << 32 | low;
}

void board_begin(void) {
    CONTROL(BEGIN) = 0;
}

void board_end(int status) {
    CONTROL(END) = (uint32_t)status;
}

__attribute__((weak)) int main(int argc, char **argv);

__attribute__((weak)) void board_run_job(void) {
    char *arguments[MAX_ARGUMENTS + 2] = {"program"}, *next = job.input;
    for (uint32_t i = 1; i <= job.argument_count; i++, next += strlen(next) + 1) {
        arguments[i] = next;
    }
    if (main == NULL) {
        puts("the program has no main");
        _exit(1);
    }
    int status = 0;
    board_begin();
    for (uint32_t i = 0; i < job.repeat && status == 0; i++) {
        status = main((int)job.argument_count + 1, arguments);
    }
    board_end(status);
}

static void fetch(void *out, size_t offset, size_t size) {
    CONTROL(FETCH) = offset;
    for (size_t i = 0; i < size / 4; i++) {
        ((uint32_t *)out)[i] = (&CONTROL(BUFFER))[i];
    }
}

_Noreturn void board_start(void) {
    fetch(&design, 0, sizeof design);
    for (size_t i = 0; i < design.device_count; i++) {
        plic_priorities[design.devices[i].irq] = 1;
    }
    for (size_t i = 0; i < design.job_count; i++) {
        fetch(&job, sizeof design + i * sizeof job, sizeof job);
        for (size_t at = 0; at < (job.size + 3) / 4; at++) {
            memory[PAGE / 4 + at] = (at + 1) * 2654435761U; /* As in sigmote.platform.checks */
        }
        board_run_job();
    }
    _exit(0);
}
