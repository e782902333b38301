/* The table scan of point.c. SEL takes each byte from one register or another as the GE flags say,
 * so a word costs a load and one more cycle. */
#include "base/config.h"

#if SIGMOTE_ARM
#include "base/thumb.inc"

/* The frame: what is pushed, then the caller's last two arguments. */
.set CURVE, 0
.set OUT, 4
.set TABLE, 8
.set END, 12
.set INDEX, 52
.set NEGATE, 56

.macro select w0, w1, w2, w3
    sel \w0, r8, \w0
    sel \w1, r9, \w1
    sel \w2, r10, \w2
    sel \w3, r11, \w3
.endm

.macro select_difference first, w0, w1, w2, w3
    ldm r12!, {r8-r11}
    \first r8, r8, \w0
    sbcs r9, r9, \w1
    sbcs r10, r10, \w2
    sbcs r11, r11, \w3
    select \w0, \w1, \w2, \w3
.endm

/* One coordinate, from r12 on, into r0-r7. Every entry up to the wanted one replaces the last:
 * each byte of lr counts down from 128 + index, and its top bit becomes a GE flag. */
.macro scan
    ldr lr, [sp, #INDEX]
    orr lr, lr, lr, lsl #8
    orr lr, lr, lr, lsl #16
    orr lr, lr, #0x80808080
1:  .rept SIGMOTE_TINY_OR(2, 4)
    uadd8 r8, lr, lr
    sub lr, lr, #0x01010101
    ldm r12!, {r8-r11}
    select r0, r1, r2, r3
    ldm r12, {r8-r11}
    select r4, r5, r6, r7
    add r12, r12, #48
    .endr
    ldr r8, [sp, #END]
    cmp r12, r8
    blo 1b
.endm

function sigmote_point_lookup_umaal
    add r3, r2, r3, lsl #6
    push {r0-r11, lr}
    mov r12, r2
    scan
    ldr r8, [sp, #OUT]
    ldr r12, [sp, #TABLE]
    stm r8, {r0-r7}
    add r12, r12, #32
    scan

    ldr r12, [sp, #CURVE]
    ldr r8, [sp, #NEGATE]
    ldr lr, [sp, #OUT]
    ldr r12, [r12]
    uadd8 r8, r8, r8
    select_difference subs, r0, r1, r2, r3
    select_difference sbcs, r4, r5, r6, r7
    add lr, lr, #32
    stm lr, {r0-r7}
    add sp, #16
    pop {r4-r11, pc}
#endif

#if defined(__ELF__) && defined(__linux__)
    .section .note.GNU-stack, "", %progbits
#endif
