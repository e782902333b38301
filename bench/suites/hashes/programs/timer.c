/* Usage: PROGRAM OPERATION BYTES. Prints the first 64 bytes of the output in hex. Then, for each
 * line that it reads, times a short turn and prints the nanoseconds of CPU time for one message. */
#include "timer.h"
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

enum { ROUNDS = 3, ROUND_NS = 50000 };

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

static double best_round(const operation *chosen, size_t size, size_t calls) {
    double best = time_calls(chosen, size, calls);
    for (int round = 1; round < ROUNDS; round++) {
        double time = time_calls(chosen, size, calls);
        best = time < best ? time : best;
    }
    return best;
}

static void serve(const operation *chosen, size_t size) {
    for (size_t i = 0; i < MAX_BYTES; i++) {
        input[i] = (uint8_t)(i % 251);
    }
    size_t calls = 1;
    while (best_round(chosen, size, calls) < ROUND_NS) {
        calls += 1 + calls / 4;
    }
    for (size_t i = 0; i < 64; i++) {
        printf("%02x", output[i]);
    }
    puts("");
    while (fflush(stdout) == 0 && getchar() != EOF) {
        printf("%.2f\n", best_round(chosen, size, calls) / (double)(calls * chosen->messages));
    }
}

int main(int count, char **arguments) {
    size_t size = count == 3 ? strtoul(arguments[2], NULL, 10) : SIZE_MAX;
    for (const operation *each = operations; each->name != NULL && size <= MAX_BYTES; each++) {
        if (strcmp(each->name, arguments[1]) == 0) {
            serve(each, size);
            return 0;
        }
    }
    (void)fprintf(stderr, "usage: %s OPERATION BYTES, with at most %d bytes\n", arguments[0],
                  MAX_BYTES);
    return 2;
}
