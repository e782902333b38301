#include <sigmote/board.h>
#include <stdio.h>
#include <string.h>

#define MAX_PAYLOAD (16 << 20)
#define MAX_ARGUMENTS 32
#define PAGE 4096
#define TRAP_STATUS 128
#define TIMER_INTERRUPT (1U << 7)

/* From image.ld */
extern volatile uint32_t control[], plic_priorities[], plic_enable, plic_claim, timer_now[2],
    timer_alarm[2];

#define CONTROL(name) control[SIGMOTE_CONTROL_##name / 4]

board_job job;
static __attribute__((section(".noinit"),
                      aligned(PAGE))) uint32_t memory[(MAX_PAYLOAD + 2 * PAGE) / 4];
uint8_t *const payload = (uint8_t *)memory + PAGE;

static struct {
    uint32_t device_count, job_count;
    uint64_t waking, powering, radio, period; /* Ticks; all 0 unless a point is a whole period. */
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

static uint64_t ticks(void) {
    uint32_t high, low;
    do {
        high = timer_now[1];
        low = timer_now[0];
    } while (high != timer_now[1]);
    return (uint64_t)high << 32 | low;
}

static uint32_t swap_interrupts(uint32_t enabled) {
    __asm__ volatile(".option push\n.option arch, +zicsr\ncsrrw %0, mie, %0\n.option pop"
                     : "+r"(enabled));
    return enabled;
}

static void sleep_until(enum board_stage stage, uint64_t tick) {
    board_enter(stage);
    uint32_t enabled = swap_interrupts(TIMER_INTERRUPT);
    while (ticks() < tick) {
        timer_alarm[1] = (uint32_t)(tick >> 32);
        timer_alarm[0] = (uint32_t)tick;
        __asm__ volatile("wfi" ::: "memory");
    }
    swap_interrupts(enabled);
    board_enter(STAGE_OTHER);
}

static uint64_t woken_at;

void board_begin(void) {
    CONTROL(BEGIN) = 0;
    if (design.period != 0) {
        woken_at = ticks();
        sleep_until(STAGE_WAKING, woken_at + design.waking);
        sleep_until(STAGE_POWERING, woken_at + design.waking + design.powering);
    }
}

void board_end(int status) {
    if (design.period != 0) {
        sleep_until(STAGE_RADIO, ticks() + design.radio);
        sleep_until(STAGE_ASLEEP, woken_at + design.period);
    }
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
