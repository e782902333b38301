/* One side of a comparison. `PROGRAM FILE SETTING...` reads an array of items from the file. For
 * each line "FIRST COUNT" that it is sent, it verifies those and prints the microseconds of CPU
 * time and of wall time, then the places of the bad ones. */
#ifndef SIGMOTE_BENCH_VERIFY_TIMER_H
#define SIGMOTE_BENCH_VERIFY_TIMER_H

#include <sigmote/verifier.h>

void require(bool holds);

/* Each side has these two. What `prepare` does is not timed. */
void prepare(const sigmote_verify_item *items, size_t count, char **settings);
void verify(uint8_t *verdicts, const sigmote_verify_item *items, size_t count, char **settings);

#endif
