/* For ports whose system has a calendar. */
#ifndef SIGMOTE_BASE_CALENDAR_H
#define SIGMOTE_BASE_CALENDAR_H

#include <stdbool.h>
#include <stdint.h>

/* A board without a battery boots into 1970 or 2000. This is the start of 2020. */
#define EARLIEST_SET_TIME 1577836800

/* The answer of a clock's `unix_ns`. */
static inline bool calendar_ns(int64_t *out, int64_t seconds, int64_t nanoseconds) {
    bool set = seconds >= EARLIEST_SET_TIME;
    *out = set ? seconds * 1000000000 + nanoseconds : 0;
    return set;
}

#endif
