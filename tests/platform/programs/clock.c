/* With "spin", runs 200,000 instructions. With "bus", reads a register 1,000 times. With "trap" or
 * "hang", does that. Outputs the ticks of the guest's own 10 MHz timer. */
#include <sigmote/board.h>
#include <string.h>

#define MTIME (*(volatile uint32_t *)0x0200bff8) /* NOLINT: an address */

int main(int argc, char **argv) {
    const char *what = argc > 1 ? argv[1] : "";
    uint32_t ticks = MTIME, count = 100000;
    if (strcmp(what, "spin") == 0) {
        __asm__ volatile("1: addi %0, %0, -1; bnez %0, 1b" : "+r"(count));
    } else if (strcmp(what, "bus") == 0) {
        for (int i = 0; i < 1000; i++) {
            (void)*board_register(board_device_at(0), SIGMOTE_BLOCK_STATUS);
        }
    } else if (strcmp(what, "trap") == 0) {
        __builtin_trap();
    } else if (strcmp(what, "hang") == 0) {
        board_sleep(board_device_at(0));
    } else {
        return 7;
    }
    ticks = MTIME - ticks;
    board_output(&ticks, sizeof ticks);
    return 0;
}
