/* Usage: PROGRAM OPERATION BYTES. Prints the best nanoseconds of CPU time for one message, and the
 * first 64 bytes of the output. */
#include "timer.h"
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

enum { ROUNDS = 30, ROUND_NS = 60000 };

static _Alignas(64) uint8_t input[MAX_BYTES], output[MAX_BYTES];

static double now(void) {
    struct timespec time;
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &time);
    return (double)time.tv_sec * 1e9 + (double)time.tv_nsec;
}

static double time_calls(const operation *chosen, size_t size, size_t calls) {
    double start = now();
    for (size_t i = 0; i < calls; i++) {
        chosen->run(output, input, size);
    }
    return now() - start;
}

static double best_time(const operation *chosen, size_t size) {
    chosen->run(output, input, size); /* A library may set itself up on first use. */
    size_t calls = 1;
    double best;
    while ((best = time_calls(chosen, size, calls)) < ROUND_NS) {
        calls *= 2;
    }
    for (int round = 0; round < ROUNDS; round++) {
        double time = time_calls(chosen, size, calls);
        best = time < best ? time : best;
    }
    return best / (double)(calls * chosen->messages);
}

int main(int count, char **arguments) {
    size_t size = count == 3 ? strtoul(arguments[2], NULL, 10) : SIZE_MAX;
    for (const operation *each = operations; each->name != NULL && size <= MAX_BYTES; each++) {
        if (strcmp(each->name, arguments[1]) == 0) {
            for (size_t i = 0; i < MAX_BYTES; i++) {
                input[i] = (uint8_t)(i % 251);
            }
            printf("%.2f ", best_time(each, size));
            for (size_t i = 0; i < 64; i++) {
                printf("%02x", output[i]);
            }
            return 0;
        }
    }
    (void)fprintf(stderr, "usage: %s OPERATION BYTES, with at most %d bytes\n", arguments[0],
                  MAX_BYTES);
    return 2;
}
