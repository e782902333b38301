/* The port for the Raspberry Pi Pico SDK 2. A Pico W's network is that of sigmote/lwip.h. */
#ifndef SIGMOTE_PICO_H
#define SIGMOTE_PICO_H

#include <sigmote/flash.h>

#ifdef __cplusplus
extern "C" {
#endif

/* The chip has no calendar that lasts, so the clock is unset until `sigmote_pico_set_time`. */
sigmote_clock sigmote_pico_clock(void);

/* Nanoseconds since 1970 UTC. Not from an interrupt handler. */
void sigmote_pico_set_time(int64_t unix_ns);

/* From pico_rand. An RP2350 has a true generator; an RP2040 has only its ring oscillator, which its
 * maker does not rate for keys. */
sigmote_entropy sigmote_pico_entropy(void);

/* `size` bytes of the board's flash, from `offset`. SIGMOTE_ERR_RANGE unless they are whole sectors
 * of 4 KiB behind the program. A program that runs the other core must call
 * flash_safe_execute_core_init there. */
sigmote_status sigmote_pico_flash_open(sigmote_flash *flash, uint32_t offset, uint32_t size);

/* Sleeps until `wake_ms` of the clock's ticks, or until any interrupt. */
void sigmote_pico_sleep(uint64_t wake_ms);

#ifdef __cplusplus
}
#endif
#endif
