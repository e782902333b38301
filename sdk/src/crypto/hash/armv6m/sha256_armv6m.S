/* SHA-256's compression in Thumb-1. The whole schedule is made first, on the stack. */
#include "base/config.h"

#if SIGMOTE_THUMB1
#include "base/thumb.inc"

/* The frame: the schedule, the constants' distance from it, its end, and the state's address. */
.set DISTANCE, 256
.set END, 260
.set STATE, 264

/* r1 = x rotated right by i, by j and by k. */
.macro big_sigma x, i, j, k
    movs r1, \x
    .irp bits, (\k - \j), (\j - \i)
    movs r2, #\bits
    rors r1, r2
    eors r1, \x
    .endr
    movs r2, #\i
    rors r1, r2
.endm

/* a to d are low registers, and e to h high ones. The new a is left in d, and the new e in h. */
.macro round a, b, c, d, e, f, g, h
    mov r0, \e
    big_sigma r0, 6, 11, 25
    add \h, r1
    mov r1, \f
    mov r2, \g
    eors r1, r2
    ands r0, r1
    eors r0, r2
    ldr r1, [sp, #DISTANCE]
    ldr r1, [r1, r3]
    ldm r3!, {r2}
    adds r0, r1
    adds r0, r2
    add r0, \h
    adds \d, r0
    mov \h, \d
    big_sigma \a, 2, 13, 22
    adds \d, r0, r1
    movs r0, \a
    eors r0, \b
    movs r1, \b
    eors r1, \c
    ands r0, r1
    eors r0, \b
    adds \d, r0
.endm

/* Adds the small sigma of word `at` to r0. The rotations are by `last`, and by that plus `first`. */
.macro small_sigma at, first, last, shift
    ldr r1, [r3, #4 * \at]
    lsrs r2, r1, #\shift
    rors r1, \last
    eors r2, r1
    rors r1, \first
    eors r2, r1
    adds r0, r2
.endm

/* Arguments: state, block, constants. The block need not be aligned. */
function sigmote_sha256_compress_arm
    push {r4-r7, lr}
    mov r4, r8
    mov r5, r11
    push {r0, r4, r5}
    sub sp, #STATE
    mov r3, sp
    subs r2, r2, r3
    str r2, [sp, #DISTANCE]
    add r4, sp, #64
1:  ldrb r0, [r1]
    .irp byte, 1, 2, 3
    ldrb r2, [r1, #\byte]
    lsls r0, r0, #8
    orrs r0, r2
    .endr
    adds r1, #4
    stm r3!, {r0}
    cmp r3, r4
    bne 1b

    add r3, sp, #256
    str r3, [sp, #END]
    subs r3, #64
    mov r12, r3
    mov r3, sp
    movs r4, #7
    movs r5, #18 - 7
    movs r6, #17
    movs r7, #19 - 17
2:  ldm r3!, {r0}
    ldr r1, [r3, #4 * 8]
    adds r0, r1
    small_sigma 0, r5, r4, 3
    small_sigma 13, r7, r6, 10
    str r0, [r3, #4 * 15]
    cmp r3, r12
    bne 2b

    ldr r0, [sp, #STATE]
    ldm r0!, {r4-r7}
    .irp word, r8, r11, r12, lr
    ldm r0!, {r1}
    mov \word, r1
    .endr
    mov r3, sp
3:  round r4, r5, r6, r7, r8, r11, r12, lr
    round r7, r4, r5, r6, lr, r8, r11, r12
    round r6, r7, r4, r5, r12, lr, r8, r11
    round r5, r6, r7, r4, r11, r12, lr, r8
    ldr r0, [sp, #END]
    cmp r3, r0
    beq 4f
    b 3b

4:  ldr r0, [sp, #STATE]
    .irp word, r4, r5, r6, r7, r8, r11, r12, lr
    ldr r1, [r0]
    add r1, \word
    stm r0!, {r1}
    .endr
    mov r0, sp
    .irp zero, r4, r5, r6, r7
    movs \zero, #0
    .endr
5:  stm r0!, {r4-r7}
    cmp r0, r3
    bne 5b
    add sp, #STATE + 4
    pop {r4, r5}
    mov r8, r4
    mov r11, r5
    pop {r4-r7, pc}
#endif

#if defined(__linux__) && defined(__ELF__)
    .section .note.GNU-stack, "", %progbits
#endif
