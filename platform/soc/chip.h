/* The SoC's registers, whose addresses are in map.ld. See docs/hardware/soc.md. */
#ifndef SOC_CHIP_H
#define SOC_CHIP_H

#include <stdint.h>

/* `chip_status` is one of the first three with a code in the low byte, and perhaps the last. */
enum { CHIP_RUNNING = 0x100, CHIP_EXITED = 0x200, CHIP_REFUSED = 0x300, CHIP_MEASURING = 0x400 };

extern volatile uint8_t uart;
extern volatile uint32_t chip_status, chip_sleep, chip_lock, chip_signer[];

_Noreturn void chip_start(void);

#endif
