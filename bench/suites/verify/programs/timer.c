#include "timer.h"
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

enum { MOST_ITEMS = 1 << 17 };

static sigmote_verify_item all_items[MOST_ITEMS];
static uint8_t all_verdicts[MOST_ITEMS];

void require(bool holds) {
    if (!holds) {
        (void)fputs("an operation failed\n", stderr);
        exit(1);
    }
}

static double microseconds(clockid_t clock) {
    struct timespec now;
    clock_gettime(clock, &now);
    return (double)now.tv_sec * 1e6 + (double)now.tv_nsec / 1e3;
}

int main(int word_count, char **words) {
    FILE *file = word_count > 1 ? fopen(words[1], "rb") : NULL;
    require(file != NULL);
    size_t total = fread(all_items, sizeof *all_items, MOST_ITEMS, file);
    (void)fclose(file);

    for (char line[64], *rest; fgets(line, sizeof line, stdin) != NULL;) {
        size_t first = strtoul(line, &rest, 10), count = strtoul(rest, NULL, 10);
        require(first <= total && count <= total - first);
        prepare(all_items + first, count, words + 2);
        double cpu = microseconds(CLOCK_PROCESS_CPUTIME_ID), wall = microseconds(CLOCK_MONOTONIC);
        verify(all_verdicts, all_items + first, count, words + 2);
        wall = microseconds(CLOCK_MONOTONIC) - wall;
        printf("%f %f", microseconds(CLOCK_PROCESS_CPUTIME_ID) - cpu, wall);
        for (size_t i = 0; i < count; i++) {
            if (!all_verdicts[i]) {
                printf(" %zu", first + i);
            }
        }
        puts("");
        (void)fflush(stdout);
    }
    return 0;
}
