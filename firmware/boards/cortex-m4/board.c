/* The console and the timer of the MPS2 board. */
#include "board.h"

enum { CPU_HZ = 25000000, BAUD = 115200, TICK_MS = 2 };
enum { UART_TX_FULL = 1, UART_TX_ENABLE = 1, SYSTICK_RUN_WITH_INTERRUPT = 7 };

extern volatile struct {
    uint32_t data, state, control, interrupts, divider;
} uart;

extern volatile struct {
    uint32_t control, reload, current;
} systick;

static volatile uint32_t ticks;

void on_systick(void) {
    ticks++;
}

void board_init(void) {
    uart.divider = CPU_HZ / BAUD;
    uart.control = UART_TX_ENABLE;
    systick.reload = CPU_HZ / 1000 * TICK_MS - 1;
    systick.current = 0;
    systick.control = SYSTICK_RUN_WITH_INTERRUPT;
}

void board_print(char character) {
    while (uart.state & UART_TX_FULL) {
    }
    uart.data = (uint8_t)character;
}

/* Widened here, since an interrupt could split the reading of a 64-bit counter. */
uint64_t board_ticks_ms(void) {
    static uint64_t total;
    total += (uint32_t)(ticks - (uint32_t)total);
    return total * TICK_MS;
}

void board_idle(void) {
    cpu_wait();
}
