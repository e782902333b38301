/* The console and the timer of the virt machine. */
#include "board.h"

enum { TIMER_PER_MS = 10000, IDLE_MS = 2 };
enum { UART_DATA = 0, UART_LINE_STATUS = 5, UART_TX_EMPTY = 0x20 };

extern volatile uint8_t uart[];
extern volatile uint32_t mtime[2], mtimecmp[2];

static uint64_t timer(void) {
    uint32_t high, low;
    do {
        high = mtime[1];
        low = mtime[0];
    } while (high != mtime[1]);
    return (uint64_t)high << 32 | low;
}

void board_init(void) {
    /* Both work as they come out of reset. */
}

void board_print(char character) {
    while (!(uart[UART_LINE_STATUS] & UART_TX_EMPTY)) {
    }
    uart[UART_DATA] = (uint8_t)character;
}

uint64_t board_ticks_ms(void) {
    return timer() / TIMER_PER_MS;
}

void board_idle(void) {
    uint64_t until = timer() + IDLE_MS * TIMER_PER_MS;
    mtimecmp[1] = (uint32_t)(until >> 32);
    mtimecmp[0] = (uint32_t)until;
    cpu_wait();
}
