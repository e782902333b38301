/* The Arm and RV32 assembly uses every general register, so it is wrong where a build reserves one,
 * as -ffixed-r9 and -msingle-pic-base do: an interrupt handler would find its value gone. No macro
 * tells of those flags. This function, which nothing calls, asks the compiler for the registers, so
 * that such a build is refused. The compiler quotes the line that has the remedy. */
#ifndef SIGMOTE_BASE_REGISTERS_H
#define SIGMOTE_BASE_REGISTERS_H

#include "base/config.h"

#if SIGMOTE_ARM || SIGMOTE_RV32
#define ONE(i) "=r"(taken[i])
#define THREE(i) ONE(i), ONE((i) + 1), ONE((i) + 2)
#define TWELVE(i) THREE(i), THREE((i) + 3), THREE((i) + 6), THREE((i) + 9)

#ifdef __clang__
/* No function can decline a frame pointer here, so its register is named and not asked for. */
#pragma clang diagnostic ignored "-Winline-asm"
#define PROBE __attribute__((used))
#if SIGMOTE_ARM
#define ALL_REGISTERS TWELVE(0) : : "r7", "r11"
#else
#define ALL_REGISTERS TWELVE(0), TWELVE(12), THREE(24) : : "s0"
#endif
#else
#define PROBE __attribute__((used, optimize("O1", "omit-frame-pointer")))
#if SIGMOTE_ARM
#define ALL_REGISTERS TWELVE(0), ONE(12), ONE(13)
#elif __GNUC__ >= 14 /* It keeps ra for far jumps. */
#define ALL_REGISTERS TWELVE(0), TWELVE(12), THREE(24)
#else
#define ALL_REGISTERS TWELVE(0), TWELVE(12), THREE(24), ONE(27)
#endif
#endif

PROBE static void needs_every_register(void) {
    int taken[28];
    __asm__ volatile("" : ALL_REGISTERS); /* A register is reserved; define SIGMOTE_PORTABLE */
}
#endif

#endif
