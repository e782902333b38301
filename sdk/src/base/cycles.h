/* What the parts of a poll take at most, in cycles, for keeping one within a bound. The figures
 * leave a margin over simulated Cortex-M0+, Cortex-M4 and RV32 cores in every profile, and
 * tests/mcu/test_short_steps.py holds them to that. */
#ifndef SIGMOTE_BASE_CYCLES_H
#define SIGMOTE_BASE_CYCLES_H

#include "base/config.h"

/* STEP_CYCLES is a step of a signature: the nonce, or about one addition of points. POLL_CYCLES is
 * the longest poll of a batch without its rows: the hashes, a request, or a move of the journal. */
#if SIGMOTE_ARM
enum { STEP_CYCLES = 55000, POLL_CYCLES = 400000 };
#elif SIGMOTE_ARMV6M
enum { STEP_CYCLES = 130000, POLL_CYCLES = 400000 };
#elif SIGMOTE_LONG_MULTIPLY
enum { STEP_CYCLES = 200000, POLL_CYCLES = 400000 };
#elif !SIGMOTE_NO_MULTIPLY
enum { STEP_CYCLES = 200000, POLL_CYCLES = 550000 };
#else
enum { STEP_CYCLES = 1500000, POLL_CYCLES = 1500000 };
#endif

/* To make or to parse what a stream moves in one call */
enum { TRANSFER_CYCLES = 150000 };

/* What a poll takes more on Fabric, whose requests hold up to three certificates */
enum { CERTIFICATE_CYCLES = 300000 };

/* What each row of a batch adds, and each value of a row. The least bound has room for one row with
 * as many values as a `sigmote_device` has. */
enum { ROW_CYCLES = 10000, VALUE_CYCLES = 5000 };
enum { LEAST_CYCLES = POLL_CYCLES + ROW_CYCLES + 8 * VALUE_CYCLES };

/* The sender of frames forms a batch in this, and half as much again for each row and value, since
 * it hashes the batch twice in that poll. */
enum { FORM_CYCLES = POLL_CYCLES / 4 * 3 };

#endif
