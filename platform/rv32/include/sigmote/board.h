/* What a program for the bare-metal RV32 SoC can call. See docs/hardware/models.md.
 *
 * A program defines `main`, which is measured from start to end and returns 0 for success. It may
 * use the C library's `printf`, and the SDK. */
#ifndef PLATFORM_BOARD_H
#define PLATFORM_BOARD_H

#include <sigmote_platform.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* The numbers are those of src/sigmote/platform/bare_metal.py. */
enum board_offload { OFFLOAD_AUTO, OFFLOAD_ALWAYS, OFFLOAD_NEVER, OFFLOAD_ECPM };
enum board_wait { WAIT_ADAPTIVE, WAIT_INTERRUPT, WAIT_POLL };
enum board_stage {
    STAGE_OTHER,
    STAGE_ENCODE,
    STAGE_HASH,
    STAGE_SIGN,
    STAGE_CIPHER,
    STAGE_VERIFY,
    STAGE_RESTORE,
    STAGE_WAKING,
    STAGE_POWERING,
    STAGE_RADIO,
    STAGE_ASLEEP
};
enum board_model { MODEL_CUSTOM, MODEL_BLOCK, MODEL_TILE, MODEL_SIGNER };

typedef struct board_device {
    char name[36];
    uint32_t model, address, irq;
    uint32_t gated; /* It has had no power since the last job: set it up again in each. */
} board_device;

typedef struct board_job {
    uint32_t workload, algorithm, key_size, size, repeat, offload, wait;
    char input[1024]; /* A program's arguments, each ended by a zero; else the workload's own. */
    uint32_t argument_count;
} board_job;

/* The job in hand, and its `size` bytes of payload, with a spare page on each side. */
extern board_job job;
extern uint8_t *const payload;

/* The design's enabled accelerators. NULL past the last, or for a name that is not there. */
const board_device *board_device_at(size_t index);
const board_device *board_device_named(const char *name);

static inline volatile uint32_t *board_register(const board_device *device, uint32_t offset) {
    return (volatile uint32_t *)(uintptr_t)(device->address + offset); /* NOLINT: an address */
}

/* Sleeps until the device interrupts. Clear the cause in the device afterwards. */
void board_sleep(const board_device *device);

/* Time from now on belongs to that stage. Returns the one before. */
enum board_stage board_enter(enum board_stage stage);

/* Appends to the job's `output`. */
void board_output(const void *data, size_t size);

uint64_t board_time_ns(void);

/* A program with work to do outside the measurement defines this instead of `main`. */
void board_run_job(void);
void board_begin(void);
void board_end(int status);

#endif
