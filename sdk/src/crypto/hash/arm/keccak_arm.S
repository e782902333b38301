/* Keccak-f[1600], as in keccak_round.h: a round reads the state at r0 and writes the one at r1, and
 * then they swap. A lane is two registers, low half first. r12 and lr are scratch. */
#include "base/config.h"

#if SIGMOTE_ARM
#include "base/thumb.inc"

/* The frame */
.set THETA, 0
.set NEXT_CONSTANT, 40
.set CONSTANTS_END, 44
.set SPARE, 48
.set FRAME, SPARE + 200

/* One half of a column's parity. It borrows r1, so that the loads come in longer runs. */
.macro parity out, offset
    ldr \out, [r0, #\offset]
    ldr r1, [r0, #\offset + 40]
    ldr r12, [r0, #\offset + 80]
    ldr lr, [r0, #\offset + 120]
    eors \out, \out, r1
    ldr r1, [r0, #\offset + 160]
    eor r12, r12, lr
    eors \out, \out, r1
    eor \out, \out, r12
.endm

.macro theta x, left_low, left_high, right_low, right_high
    eor r1, \left_low, \right_low, lsl #1
    eor r1, r1, \right_high, lsr #31
    str r1, [sp, #THETA + 8 * \x]
    eor r1, \left_high, \right_high, lsl #1
    eor r1, r1, \right_low, lsr #31
    str r1, [sp, #THETA + 8 * \x + 4]
.endm

/* Lane x of row y before chi: theta, rho and pi. A rotation by 32 is a swap of the halves. */
.macro gather low, high, x, y, rho
    .set column, (\x + 3 * \y) % 5
    .set swap, 4 * (\rho / 32)
    ldr \low, [r0, #8 * (column + 5 * \x) + swap]
    ldr \high, [r0, #8 * (column + 5 * \x) + 4 - swap]
    ldr r12, [sp, #THETA + 8 * column + swap]
    ldr lr, [sp, #THETA + 8 * column + 4 - swap]
    .if \rho == 0
    eor \low, \low, r12
    eor \high, \high, lr
    .else
    eor r12, r12, \low
    eor lr, lr, \high
    lsl \low, r12, #\rho % 32
    lsl \high, lr, #\rho % 32
    orr \low, \low, lr, lsr #32 - \rho % 32
    orr \high, \high, r12, lsr #32 - \rho % 32
    .endif
.endm

.macro chi_word offset, b0, b1, b2
    bic r12, \b2, \b1
    eor r12, r12, \b0
    .if \offset < 8 /* iota */
    ldr lr, [sp, #NEXT_CONSTANT]
    ldr lr, [lr, #\offset]
    eor r12, r12, lr
    .endif
    str r12, [r1, #\offset]
.endm

.macro chi offset, b0, b1, b2, b3, b4
    chi_word (\offset), \b0, \b1, \b2
    chi_word (\offset+8), \b1, \b2, \b3
    chi_word (\offset+16), \b2, \b3, \b4
    chi_word (\offset+24), \b3, \b4, \b0
    chi_word (\offset+32), \b4, \b0, \b1
.endm

.macro row y, rho0, rho1, rho2, rho3, rho4
    gather r2, r3, 0, \y, \rho0
    gather r4, r5, 1, \y, \rho1
    gather r6, r7, 2, \y, \rho2
    gather r8, r9, 3, \y, \rho3
    gather r10, r11, 4, \y, \rho4
    chi (40*\y), r2, r4, r6, r8, r10
    chi (40*\y+4), r3, r5, r7, r9, r11
.endm

.macro all_theta
    theta 0, r10, r11, r4, r5
    theta 1, r2, r3, r6, r7
    theta 2, r4, r5, r8, r9
    theta 3, r6, r7, r10, r11
    theta 4, r8, r9, r2, r3
.endm

#if SIGMOTE_TINY
.macro chi_next b0, b1, b2
    bic r12, \b2, \b1
    eor r12, r12, \b0
    str r12, [r0], #4
.endm

/* In loops: the lanes go to the spare state by the table of moves, and chi brings them back. */
function sigmote_keccak_f1600_arm
    push {r2, r4-r11, lr}
    sub sp, #FRAME
    add r2, r1, #24 * 8
    strd r1, r2, [sp, #NEXT_CONSTANT]
1:  movs r5, #0
2:  ldr r2, [r0, #40]
    ldr r3, [r0, #80]
    ldr r4, [r0, #120]
    ldr r6, [r0, #160]
    ldm r0!, {r1}
    eors r1, r2
    eors r1, r3
    eors r1, r4
    eors r1, r6
    str r1, [sp, r5]
    adds r5, #4
    cmp r5, #40
    bne 2b
    subs r0, #40
    ldm sp, {r2-r11}
    all_theta

    ldr r1, [sp, #FRAME]
    add r2, sp, #SPARE
    add lr, sp, #FRAME
2:  ldrb r4, [r1]
    ldrb r5, [r1, #1]
    ldrb r6, [r1, #2]
    ldr r3, [r0, r4]
    ldr r7, [sp, r5]
    eor r4, r4, #4
    eor r5, r5, #4
    ldr r4, [r0, r4]
    ldr r5, [sp, r5]
    eors r3, r7
    eors r4, r5
    rsb r7, r6, #32
    lsr r5, r4, r7
    lsr r7, r3, r7
    lsls r3, r6
    lsls r4, r6
    orrs r3, r5
    orrs r4, r7
    stm r2!, {r3, r4}
    adds r1, #3
    cmp r2, lr
    bne 2b

    add r1, sp, #SPARE
2:  ldm r1!, {r2-r11}
    chi_next r2, r4, r6
    chi_next r3, r5, r7
    chi_next r4, r6, r8
    chi_next r5, r7, r9
    chi_next r6, r8, r10
    chi_next r7, r9, r11
    chi_next r8, r10, r2
    chi_next r9, r11, r3
    chi_next r10, r2, r4
    chi_next r11, r3, r5
    cmp r1, lr
    bne 2b

    ldrd r4, r5, [r0, #-200]!
    ldrd r2, r3, [sp, #NEXT_CONSTANT]
    ldm r2!, {r6, r7}
    eors r4, r6
    eors r5, r7
    strd r4, r5, [r0]
#else
function sigmote_keccak_f1600_arm
    push {r0, r4-r11, lr}
    sub sp, #FRAME
    add r2, r1, #24 * 8
    strd r1, r2, [sp, #NEXT_CONSTANT]
    add r1, sp, #SPARE
1:  str r1, [sp, #FRAME]
    .set at, 0
    .irp half, r2, r3, r4, r5, r6, r7, r8, r9, r10, r11
    parity \half, at
    .set at, at + 4
    .endr
    all_theta
    ldr r1, [sp, #FRAME]
    row 0, 0, 44, 43, 21, 14
    row 1, 28, 20, 3, 45, 61
    row 2, 1, 6, 25, 8, 18
    row 3, 27, 36, 10, 15, 56
    row 4, 62, 55, 39, 41, 2
    mov r2, r0
    mov r0, r1
    mov r1, r2
    ldrd r2, r3, [sp, #NEXT_CONSTANT]
    adds r2, #8
#endif
    str r2, [sp, #NEXT_CONSTANT]
    cmp r2, r3
    bne 1b

    /* The spare state would give the message away. */
    movs r0, #0
    movs r1, #0
    movs r2, #FRAME
1:  subs r2, #8
    strd r0, r1, [sp], #8
    bne 1b
    pop {r0, r4-r11, pc}
#endif

#if defined(__ELF__) && defined(__linux__)
    .section .note.GNU-stack, "", %progbits
#endif
