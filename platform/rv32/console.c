/* picolibc's standard output, on the UART. */
#include <stdint.h>
#include <stdio.h>

extern volatile uint8_t uart; /* From image.ld */

static int put(char character, FILE *file) {
    (void)file;
    uart = (uint8_t)character;
    return character;
}

static FILE console = FDEV_SETUP_STREAM(put, NULL, NULL, _FDEV_SETUP_WRITE);
FILE *const stdout = &console;
FILE *const stderr = &console;
