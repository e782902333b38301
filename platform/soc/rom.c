/* The boot ROM. */
#include "admit.h"
#include "chip.h"

extern const volatile uint32_t chip_flash[];
extern volatile fuse_bank chip_fuses;
extern uint32_t image_start[];

_Noreturn void chip_start(void) {
    const verdict found = admit(image_start, &chip_fuses, chip_flash);
    chip_lock = 1;
    if (found == ACCEPTED) {
        chip_status = CHIP_RUNNING;
        __asm__ volatile("jr %0" : : "r"(image_start) : "memory");
    }
    chip_status = CHIP_REFUSED | found;
    for (;;) {
    }
}
