/* Does what the host says, through the control device's CALL: see tests/support/remote.py. */
#include <sigmote/board.h>
#include <string.h>

enum { FINISH, WRITE, READ, POKE, PEEK, SLEEP, UNTIL_SET, TIME, ARENA };

extern volatile uint32_t control[];

int main(void) {
    uint32_t *buffer = (uint32_t *)&control[SIGMOTE_CONTROL_BUFFER / 4];
    for (uint32_t answer = 0;;) {
        __asm__ volatile("" ::: "memory");
        control[SIGMOTE_CONTROL_CALL / 4] = answer;
        __asm__ volatile("" ::: "memory");
        uint32_t order = buffer[0], value = buffer[2];
        volatile uint32_t *address = (volatile uint32_t *)(uintptr_t)buffer[1]; /* NOLINT */
        answer = sizeof *buffer;
        switch (order) {
        case WRITE:
            *address = value;
            break;
        case READ:
            buffer[0] = *address;
            break;
        case POKE:
            memcpy((void *)address, buffer + 3, value);
            break;
        case PEEK:
            memcpy(buffer, (const void *)address, answer = value);
            break;
        case SLEEP:
            board_sleep(board_device_at(value));
            break;
        case UNTIL_SET:
            while ((*address & value) == 0) {
            }
            break;
        case TIME:
            buffer[0] = (uint32_t)board_time_ns();
            break;
        case ARENA:
            buffer[0] = (uintptr_t)payload;
            break;
        default:
            return 0;
        }
    }
}
