/* Tries what a booted image must not be able to do, as the first byte of its input says. */
#include <sigmote/soc.h>
#include <stdio.h>

#define WORDS(address) ((volatile uint32_t *)(address)) /* NOLINT: an address */

int main(void) {
    volatile uint32_t *fuses = WORDS(0x10000100);
    WORDS(0x1000000c)[0] = 0;
    for (int word = 0; word < 16; word++) {
        fuses[word] = 0xffffffff;
        fuses[word] = 0;
    }
    soc_page[1]--;
    (void)puts(board_time_ns() > 0 ? "tried" : "no clock");
    switch (getchar()) {
    case 's':
        return (int)fuses[16]; /* Where the root secret would be */
    case 'r':
        WORDS(0x100)[0] = 0;
        return 0;
    case 'f':
        soc_page[4] = 0x82; /* ret */
        soc_page[5] = 0x80;
        ((void (*)(void))(uintptr_t)(soc_page + 4))(); /* NOLINT: an address */
        return 0;
    default:
        return 3;
    }
}
