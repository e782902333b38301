/* For programs that run on the virtual platform's Linux. None of this costs bus time. */
#ifndef SIGMOTE_GUEST_H
#define SIGMOTE_GUEST_H

#include <sigmote/status.h>
#include <stddef.h>
#include <stdint.h>

/* In the order of STAGES in sigmote.platform.linux. */
typedef enum sigmote_stage {
    SIGMOTE_STAGE_OTHER,
    SIGMOTE_STAGE_SETUP,
    SIGMOTE_STAGE_ENCODE,
    SIGMOTE_STAGE_HASH,
    SIGMOTE_STAGE_CIPHER,
    SIGMOTE_STAGE_SIGN,
    SIGMOTE_STAGE_VERIFY
} sigmote_stage;

/* Time from now on belongs to `stage`. Returns the stage before. */
sigmote_stage sigmote_guest_stage(sigmote_stage stage);
sigmote_stage sigmote_guest_current_stage(void);

uint64_t sigmote_guest_time_ns(void);

/* The registers of an accelerator that has no driver, by its name in the design file. */
volatile uint32_t *sigmote_guest_registers(const char *name);

/* Ends the simulation with a message. */
_Noreturn void sigmote_guest_fail(const char *format, ...) __attribute__((format(printf, 1, 2)));
void sigmote_guest_check(sigmote_status status, const char *doing);

/* The rest serves the workloads. `platform run` begins and ends a user's program by itself. */
void sigmote_guest_begin(void);
void sigmote_guest_end(void);
void sigmote_guest_output(const void *data, size_t size);
_Noreturn void sigmote_guest_exit(int status);

/* What the host gave this boot, in memory from malloc. */
uint8_t *sigmote_guest_input(size_t *size);

/* Asks the host while time stands still, and returns the size of its reply. Up to 32 KiB. */
size_t sigmote_guest_call(void *reply, size_t capacity, const void *request, size_t size);

#endif
