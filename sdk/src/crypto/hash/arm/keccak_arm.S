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
    theta 0, r10, r11, r4, r5
    theta 1, r2, r3, r6, r7
    theta 2, r4, r5, r8, r9
    theta 3, r6, r7, r10, r11
    theta 4, r8, r9, r2, r3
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
