/* What each folder in boards/ supplies. */
#ifndef FIRMWARE_BOARD_H
#define FIRMWARE_BOARD_H

#include <stddef.h>
#include <stdint.h>

#define ETHERNET_FRAME_MAX 1536

void board_init(void);
void board_print(char character);
uint64_t board_ticks_ms(void);
/* Sleeps for a millisecond or two. */
void board_idle(void);

void ethernet_init(const uint8_t address[6]);
void ethernet_send(const uint32_t frame[ETHERNET_FRAME_MAX / 4], size_t size);
/* The size of the next frame; 0 if none waits. */
size_t ethernet_receive(uint32_t frame[ETHERNET_FRAME_MAX / 4]);

/* In cpu.S, whose `reset` calls `start` with a stack, and whose traps call `fault`. */
void cpu_wait(void);
intptr_t cpu_semihost(uintptr_t operation, const uintptr_t *arguments);

#endif
