/* The sums and products of num.h in Thumb-1, whose multiplier gives only 32 bits. Loads, stores,
 * MOVS, MULS and the logical operations all leave the carry flag alone. */
#include "base/config.h"

#if SIGMOTE_ARMV6M
#include "base/thumb.inc"

/* Eight limbs: [r0] = [r1] `operation` ([r2] `masking` r3), from the carry flag and into it. */
.macro chain operation, masking
    .rept 4
    ldm r1!, {r4, r5}
    ldm r2!, {r6, r7}
    .ifnb \masking
    \masking r6, r3
    \masking r7, r3
    .endif
    \operation r4, r6
    \operation r5, r7
    stm r0!, {r4, r5}
    .endr
.endm

function sigmote_num_add_if
    push {r4-r7, lr}
    adds r0, #0
    chain adcs, ands
    movs r0, #0
    adcs r0, r0
    pop {r4-r7, pc}

function sigmote_num_sub
    push {r4-r7, lr}
    subs r0, #0
    chain sbcs
    sbcs r0, r0
    negs r0, r0
    pop {r4-r7, pc}

/* Adds the 16-bit digit `digit` of [r1] times every other digit of [r2] to four limbs. The products
 * do not overlap, so one chain of carries takes them all. `first` starts the chain; without it the
 * limbs are set. */
.macro row first, digit, parity, limbs:vararg
    ldrh r6, [r1, #2 * (\digit)]
    .set .Lat, 2 * \parity
    .irp limb, \limbs
    .ifb \first
    ldrh \limb, [r2, #.Lat]
    muls \limb, r6, \limb
    .else
    ldrh r7, [r2, #.Lat]
    muls r7, r6, r7
    .if .Lat < 4
    \first \limb, r7
    .else
    adcs \limb, r7
    .endif
    .endif
    .set .Lat, .Lat + 4
    .endr
.endm

/* Stores limb `at` of a number that is shifted left; r12 has what the limb below shifted out. */
.macro store_shifted at, limb, bits
    lsls r6, \limb, #\bits
    .if \at > 0
    add r6, r12
    .endif
    str r6, [sp, #4 * \at]
    .if \at < 7
    lsrs r6, \limb, #32 - \bits
    mov r12, r6
    .endif
.endm

/* The products of an odd digit and an even one, from limb `at` on. In a square they come in equal
 * pairs. The first row cannot carry out, since its top limb was at most 1. */
.macro odd_step square, first, at, w0, w1, w2, w3
    row \first, (2 * \at + 1), 0, \w0, \w1, \w2, \w3
    .if \square
    store_shifted \at, \w0, 17
    movs \w0, #0
    .else
    row adds, (2 * \at), 1, \w0, \w1, \w2, \w3
    movs r7, \w0
    movs \w0, #0
    adcs \w0, \w0
    store_shifted \at, r7, 16
    .endif
.endm

.macro add_to_frame operation, at, limb
    ldr r7, [sp, #4 * \at]
    \operation r7, \limb
    str r7, [sp, #4 * \at]
.endm

/* The other products. The carry of the sum with the frame enters the next step's first row. */
.macro even_step at, w0, w1, w2, w3
    row adcs, (2 * \at), 0, \w0, \w1, \w2, \w3
    row adds, (2 * \at - 1), 1, \w0, \w1, \w2, \w3
    movs r6, #0
    adcs r6, r6
    add_to_frame adds, \at, \w0
    movs \w0, r6
.endm

/* Pushes the product of the four limbs at r1 and at r2, and keeps only those two registers. */
.macro half_product name, square
local_function \name
    sub sp, #32
    odd_step \square, , 0, r0, r3, r4, r5
    odd_step \square, adds, 1, r3, r4, r5, r0
    odd_step \square, adds, 2, r4, r5, r0, r3
    odd_step \square, adds, 3, r5, r0, r3, r4
    store_shifted 4, r0, (16 + \square)
    store_shifted 5, r3, (16 + \square)
    store_shifted 6, r4, (16 + \square)
    store_shifted 7, r5, (16 + \square)
    row , 0, 0, r0, r3, r4, r5
    add_to_frame adds, 0, r0
    movs r0, #0
    even_step 1, r3, r4, r5, r0
    even_step 2, r4, r5, r0, r3
    even_step 3, r5, r0, r3, r4
    row adcs, 7, 1, r0, r3, r4, r5
    add_to_frame adds, 4, r0
    add_to_frame adcs, 5, r3
    add_to_frame adcs, 6, r4
    add_to_frame adcs, 7, r5
    bx lr
.endm

/* Stores |low half - high half| at r0, with its sign as a mask in r3. `number` ends at its high
 * half. */
.macro difference number
    ldm \number!, {r4-r7}
    cmp r0, r0
    .irp limb, r4, r5, r6, r7
    ldm \number!, {r3}
    sbcs \limb, r3
    .endr
    sbcs r3, r3
    cmp r0, r0
    .irp limb, r4, r5, r6, r7
    eors \limb, r3
    sbcs \limb, r3
    .endr
    stm r0!, {r4-r7}
    subs \number, #16
.endm

/* Karatsuba's method: with L and H the products of the low and of the high halves, and D that of
 * the differences, the middle term is L + H - D. The frame ends as |D|, L, H, the differences, a
 * mask that is set if D is positive, and the saved registers. */
.set SIGN, 128
.set SAVED, 136

.macro product name, half, square
function \name
    push {r0, r4-r7, lr}
    sub sp, #SAVED - 96
    mov r0, sp
    difference r1
    .if \square
    movs r2, r1
    movs r3, #0
    .else
    mov r12, r3
    difference r2
    mov r4, r12
    eors r3, r4
    .endif
    mvns r3, r3
    str r3, [sp, #SIGN - 96]
    bl \half
    subs r1, #16
    subs r2, #16
    bl \half
    add r1, sp, #64
    add r2, sp, #80 - 16 * \square
    bl \half
    bl combine_halves
.endm

/* Returns to the caller of the product. */
local_function combine_halves
    mov r0, sp
    add r1, sp, #32
    mov r2, sp
    ldr r3, [sp, #SIGN]
    lsrs r4, r3, #1
    chain adcs, eors
    movs r4, #0
    adcs r3, r4
    mov r0, sp
    adds r2, r0, #0
    chain adcs
    movs r4, #0
    adcs r3, r4 /* The middle term's ninth limb */

    ldr r0, [sp, #SAVED]
    add r1, sp, #32
    ldm r1!, {r4-r7}
    stm r0!, {r4-r7}
    mov r2, sp
    adds r0, #0
    chain adcs
    ldm r1!, {r4-r7}
    movs r2, #0
    adcs r4, r3
    adcs r5, r2
    adcs r6, r2
    adcs r7, r2
    stm r0!, {r4-r7}

    mov r0, sp /* A factor may be a key. */
    .irp zero, r1, r3, r4, r5, r6, r7
    movs \zero, #0
    .endr
    .rept 5
    stm r0!, {r1-r7}
    .endr
    add sp, #SAVED + 4
    pop {r4-r7, pc}

half_product multiply_halves, 0
product sigmote_num_mul, multiply_halves, 0
#if !SIGMOTE_TINY
half_product square_half, 1
product sigmote_num_sqr, square_half, 1
#endif

/* r1:r0 += r2 r3, all signed. */
function sigmote_multiply_accumulate
    push {r4-r6, lr}
    uxth r4, r2
    asrs r2, r2, #16
    uxth r5, r3
    asrs r3, r3, #16
    movs r6, r4
    muls r6, r5, r6
    muls r4, r3, r4
    muls r5, r2, r5
    muls r2, r3, r2
    adds r0, r6
    adcs r1, r2
    .irp middle, r4, r5
    lsls r2, \middle, #16
    asrs r3, \middle, #16
    adds r0, r2
    adcs r1, r3
    .endr
    pop {r4-r6, pc}
#endif

#if defined(__linux__) && defined(__ELF__)
    .section .note.GNU-stack, "", %progbits
#endif
