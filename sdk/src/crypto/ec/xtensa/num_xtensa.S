/* The sums and products of num.h, and the scan of a table. */
#include "base/config.h"

#if SIGMOTE_XTENSA
#include "crypto/ec/xtensa/carries.inc"

/* The function's three numbers, limb by limb. The second operand is masked by a9 if `masked`. */
.macro limb_by_limb step, masked
    .irp at, 0, 4, 8, 12, 16, 20, 24, 28
    l32i a6, a4, \at
    l32i a8, a3, \at
    .if \masked
    and a6, a6, a9
    .endif
    \step a8, (\at == 0)
    s32i a8, OUT, \at
    .endr
    mov a2, CARRY
.endm

function sigmote_num_add_if, 0, 0
    mov a9, a5
    limb_by_limb add_next, 1
    leave

function sigmote_num_sub, 0, 0
    limb_by_limb sub_next, 0
    leave

function sigmote_num_copy_if, 0, 0
    .irp at, 0, 8, 16, 24
    words l32i, OUT, \at, a5, a6
    words l32i, a3, \at, a7, a8
    movnez a5, a7, a4
    movnez a6, a8, a4
    words s32i, OUT, \at, a5, a6
    .endr
    leave

/* Arguments: sum, a, factor. */
function sigmote_num_add_multiple, 0, 0
    movi a8, 0
    .irp at, 0, 4, 8, 12, 16, 20, 24, 28
    l32i FACTOR, a3, \at
    l32i a9, OUT, \at
    rough a8
    term a8, a9
    mull TERM, FACTOR, a4
    term a8, TERM
    s32i a8, OUT, \at
    muluh FACTOR, FACTOR, a4
    carry_out a8, a8
    sub a8, FACTOR, a8
    .endr
    mov a2, a8
    leave

function sigmote_num_mul
    words l32i, a3, 0, EIGHT
    columns product_column, 0, OUT
    leave

#if !SIGMOTE_TINY
function sigmote_num_sqr
    words l32i, a3, 0, EIGHT
    columns square_column, 0, OUT
    leave
#endif

/* A load's result is not used by the next instruction, which would wait for it. */
.macro take_two move, at, first, second, rest:vararg
    words l32i, a3, \at, a6, a7
    \move \first, a6, a5
    \move \second, a7, a5
    .ifnb \rest
    take_two \move, (\at + 8), \rest
    .endif
.endm

/* Arguments: out, table, count, index. One pass takes x, and another y. a5 is an even entry's
 * number less the index. The odd entry after it is taken if the index is greater, and the last one
 * taken stays. */
.set AT_ONCE, SIGMOTE_TINY_OR(2, 4)
function sigmote_point_scan, 16
    slli a4, a4, 6
    add a4, a4, a3
    neg a5, a5
    addi a6, a2, 64
    words s32i, a1, 0, a3, a5, a6
1:  .set .Lentry, 0
    .rept AT_ONCE / 2
    take_two moveqz, .Lentry, EIGHT
    take_two movltz, (.Lentry + 64), EIGHT
    addi a5, a5, 2
    .set .Lentry, .Lentry + 128
    .endr
    addi a3, a3, 64 * AT_ONCE
    bltu a3, a4, 1b
    words s32i, a2, 0, EIGHT
    words l32i, a1, 0, a3, a5, a6
    addi a2, a2, 32
    addi a3, a3, 32
    bne a2, a6, 1b
    s32i a2, a1, 4
    leave
#endif

#if defined(__linux__) && defined(__ELF__)
    .section .note.GNU-stack, "", %progbits
#endif
