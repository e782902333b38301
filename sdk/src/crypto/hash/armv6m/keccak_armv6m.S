/* Keccak-f[1600] in Thumb-1. */
#include "base/config.h"

#if SIGMOTE_THUMB1
#include "base/thumb.inc"

#define D0 r2
#define D1 r3
#define X0 r4
#define X1 r5
#define Y0 r6
#define Y1 r4

/* A load reaches 124 bytes, so r1 points 100 past r0. */
.macro state_load register, offset
    .if \offset < 100
    ldr \register, [r0, #\offset]
    .else
    ldr \register, [r1, #\offset - 100]
    .endif
.endm

.macro load register, base, offset
    ldr \register, [\base, #\offset]
.endm

.macro store register, base, offset
    str \register, [\base, #\offset]
.endm

.macro xor_into register, other
    eors \register, \other
.endm

.macro rotate bits, low, high
    lsls Y0, \low, #\bits
    lsrs r7, \high, #32 - \bits
    orrs Y0, r7
    lsrs Y1, \low, #32 - \bits
    lsls r7, \high, #\bits
    orrs Y1, r7
.endm

#include "crypto/hash/keccak_halves.inc"

.macro chi at, a, b, c
    movs r7, \c
    bics r7, \b
    eors r7, \a
    str r7, [r0, #\at]
.endm

/* Arguments: lanes, constants. The frame ends with the next constant's address, and their end. */
function sigmote_keccak_f1600_arm
    movs r2, #8 * 24
    adds r2, r1
    push {r1-r7, lr}
    sub sp, #KECCAK_FRAME
    add r2, sp, #200
    mov r12, r2
1:  movs r1, #100
    adds r1, r0
    theta_rho_pi
    mov r1, sp
2:  chi_of_row r1, r2, r3, r4, r5, r6
    adds r0, #40
    adds r1, #40
    cmp r1, r12
    bne 2b
    subs r0, #200

    ldr r1, [sp, #KECCAK_FRAME]
    ldm r1!, {r2, r3}
    str r1, [sp, #KECCAK_FRAME]
    ldm r0!, {r4, r5}
    subs r0, #8
    eors r2, r4
    eors r3, r5
    stm r0!, {r2, r3}
    subs r0, #8
    ldr r2, [sp, #KECCAK_FRAME + 4]
    cmp r1, r2
    beq 3f
    b 1b

3:  mov r0, sp
    .irp zero, r1, r2, r3, r4, r5, r6
    movs \zero, #0
    .endr
    .rept KECCAK_FRAME / 24
    stm r0!, {r1-r6}
    .endr
    add sp, #KECCAK_FRAME + 12
    pop {r4-r7, pc}
#endif

#if defined(__linux__) && defined(__ELF__)
    .section .note.GNU-stack, "", %progbits
#endif
