/* The field of p = 2^256 - 2^224 + 2^192 + 2^96 - 1, in Montgomery's form. */
#include "base/config.h"

#if SIGMOTE_XTENSA
#include "crypto/ec/xtensa/carries.inc"

/* EIGHT `step` p, where a3 is a mask over p, and a4 its lowest bit. */
.macro with_p256 step
    .irp r, NUMBERS
    .if \r < 11 || \r == 15
    mov a6, a3
    .elseif \r == 14
    mov a6, a4
    .else
    movi a6, 0
    .endif
    \step a\r, (\r == 8)
    .endr
.endm

/* Stores EIGHT - 2^256 CARRY, which is above -p, reduced. */
.macro p256_store_difference
    neg a3, CARRY
    mov a4, CARRY
    with_p256 add_next
    words s32i, OUT, 0, EIGHT
.endm

/* The same for EIGHT + 2^256 CARRY, which is below 2p. */
.macro p256_store_sum
    s32i CARRY, a1, 0
    movi a3, -1
    movi a4, 1
    with_p256 sub_next
    l32i a6, a1, 0
    sub CARRY, CARRY, a6
    p256_store_difference
.endm

function sigmote_p256_sub_xtensa
    combine sub_next
    p256_store_difference
    leave

function sigmote_p256_add_xtensa, 16
    combine add_next
    p256_store_sum
    leave

/* Multiple `at` is in its register of EIGHT, where it stays until its last use. */
.macro multiple at, negated=0
    .irp r, NUMBERS
    .if \r - 8 == \at && \negated
    sub a6, a6, a\r
    srli TERM, a\r, DROPPED
    sub ROUGH, ROUGH, TERM
    .elseif \r - 8 == \at
    term a6, a\r
    .endif
    .endr
.endm

/* As in p256.c. A carry may be -1 here, and a term is subtracted, so ROUGH is first lowered to stay
 * under the true sum. a4 is minus the carry. */
function sigmote_p256_reduce, 16
    words l32i, a3, 0, a8, a9, a10
    movi a4, 0
    .irp i, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15
    l32i a6, a3, 4 * \i
    rough a6
    sub a6, a6, a4
    addi ROUGH, ROUGH, -2
    multiple (\i - 3)
    multiple (\i - 6)
    multiple (\i - 7), 1
    multiple (\i - 8)
    carry_out a4, a6
    .irp r, NUMBERS
    .if \r - 8 == \i % 8
    mov a\r, a6
    .endif
    .endr
    .endr
    neg CARRY, a4
    p256_store_sum
    leave
#endif

#if defined(__linux__) && defined(__ELF__)
    .section .note.GNU-stack, "", %progbits
#endif
