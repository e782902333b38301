/* The inner loops of invert.c. Each function takes its `inversion` in r0. */
#include "base/config.h"

#if SIGMOTE_ARM
#include "base/thumb.inc"

.set NUMBER, 36 /* The size of nine digits: g follows f, and e follows d. */
.set F, 36
.set D, 108
.set DELTA, 184
.set BATCH, 188

u .req r4
v .req r5
q .req r6
r .req r7

g .req r1
zeta .req r8 /* -(delta + 1) / 2: negative when delta is positive */
sign .req r9 /* Of the f that is added to g: 0, 1, or -1 for a swap */
unused .req r11

/* UMLAL serves as a multiply-add of one cycle. */
.macro follow upper, lower
    sel r10, \lower, \upper
    umlal \lower, unused, sign, \upper
    lsls \upper, r10, #1
.endm

.macro divstep f, next_f
    and r10, zeta, g, lsl #31
    and sign, g, #1
    orr sign, sign, r10, asr #31
    eor zeta, zeta, r10, asr #31
    sub zeta, zeta, #1
    uadd8 r10, sign, sign
    sel \next_f, g, \f
    umlal g, unused, sign, \f
    lsrs g, g, #1
    follow u, q
    follow v, r
.endm

.set PAIRS, SIGMOTE_TINY_OR(1, 5)
function sigmote_divsteps
    push {r4-r11, lr}
    ldr r2, [r0, #F]
    ldr g, [r0, #F + NUMBER]
    ldr zeta, [r0, #DELTA]
    mvn zeta, zeta, asr #1
    movs u, #1
    movs v, #0
    movs q, #0
    movs r, #1
    mov r12, #15 / PAIRS
1:  .rept PAIRS
    divstep r2, r3
    divstep r3, r2
    .endr
    subs r12, r12, #1
    bne 1b
    mvn r1, zeta, lsl #1
    adds r0, #DELTA
    stm r0, {r1, u, v, q, r}
    pop {r4-r11, pc}

/* Adds the terms of the digits at r0 to the sums r8:r9 and r10:r11. With `modulus`, r1 and r2 are
 * its multiples. */
.macro terms multiply, modulus
    ldr r12, [r0, #NUMBER]
    ldr r3, [r0], #4
    \multiply r8, r9, u, r3
    \multiply r10, r11, q, r3
    smlal r8, r9, v, r12
    smlal r10, r11, r, r12
    .if \modulus
    ldr r3, [r0, #-4 - D]
    smlal r8, r9, r1, r3
    smlal r10, r11, r2, r3
    .endif
.endm

.macro drop_digit low, high
    lsr \low, \low, #30
    orr \low, \low, \high, lsl #2
    asr \high, \high, #30
.endm

.set DIGITS_A_TURN, SIGMOTE_TINY_OR(1, 8)
.macro transform name, first, modulus
function \name
    push {r4-r11, lr}
    add r3, r0, #BATCH
    ldm r3, {u, v, q, r}
    adds r0, #\first
    add lr, r0, #NUMBER
    terms smull, \modulus
    drop_digit r8, r9
    drop_digit r10, r11
1:  .rept DIGITS_A_TURN
    terms smlal, \modulus
    bic r3, r8, #0xc0000000
    bic r12, r10, #0xc0000000
    str r3, [r0, #-8]
    str r12, [r0, #NUMBER - 8]
    drop_digit r8, r9
    drop_digit r10, r11
    .endr
    cmp r0, lr
    bne 1b
    str r8, [r0, #-4]
    str r10, [r0, #NUMBER - 4]
    pop {r4-r11, pc}
.endm
transform sigmote_transform_fg, F, 0
transform sigmote_transform_de, D, 1
#endif

#if defined(__ELF__) && defined(__linux__)
    .section .note.GNU-stack, "", %progbits
#endif
