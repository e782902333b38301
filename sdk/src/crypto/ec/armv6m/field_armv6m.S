/* Each prime's reduction of a product, and the scan of a table. See leaves.h. */
#include "base/config.h"

#if SIGMOTE_ARMV6M
#include "base/thumb.inc"

out .req r0
product .req r1
zero .req r3

/* Adds limb `at` of the product to high:low. */
.macro term at, low, high, first=adds, next=adcs
    ldr r6, [product, #4 * (\at)]
    \first \low, r6
    \next \high, zero
.endm

/* 2^256 is 2^32 + 977. */
function sigmote_secp256k1_fold
    push {r4-r7, lr}
    movs r2, #977 / 4
    lsls r2, r2, #2
    adds r2, #977 % 4
    movs zero, #0
    movs r4, #0
    .irp i, 0, 1, 2, 3, 4, 5, 6, 7
    ldrh r5, [product, #32 + 4 * \i]
    ldrh r6, [product, #34 + 4 * \i]
    muls r5, r2, r5
    muls r6, r2, r6
    adds r5, r4
    lsrs r4, r6, #16
    lsls r6, r6, #16
    adds r5, r6
    adcs r4, zero
    term \i, r5, r4
    .if \i > 0
    term (7 + \i), r5, r4
    .endif
    str r5, [out, #4 * \i]
    .endr

    movs r7, #0
    term 15, r4, r7 /* The 33 bits that are left fold to r7:r6:r5. */
    uxth r5, r4
    lsrs r6, r4, #16
    muls r5, r2, r5
    muls r6, r2, r6
    muls r2, r7, r2
    lsls r1, r6, #16
    lsrs r6, r6, #16
    adds r5, r1
    adcs r6, r2
    adds r6, r4
    adcs r7, zero
    .irp addend, r5, r6, r7, zero, zero, zero, zero, zero
    ldr r1, [out]
    adcs r1, \addend
    stm out!, {r1}
    .endr
    movs r0, #0
    adcs r0, r0
    pop {r4-r7, pc}

.macro multiple at, operations:vararg
    .if \at >= 0 && \at < 8
    term \at, r4, r5, \operations
    .endif
.endm

/* As in p256.c. Each multiple takes the place of the limb that it clears. */
function sigmote_p256_fold
    push {r4-r6, lr}
    movs zero, #0
    movs r5, #0
    .irp i, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15
    movs r4, r5
    asrs r5, r5, #31
    term \i, r4, r5
    multiple (\i - 3), adds, adcs
    multiple (\i - 6), adds, adcs
    multiple (\i - 7), subs, sbcs
    multiple (\i - 8), adds, adcs
    .if \i < 8
    str r4, [product, #4 * \i]
    .else
    stm out!, {r4}
    .endif
    .endr
    movs r0, r5
    pop {r4-r6, pc}

/* Four passes, each over four limbs of every entry. r3 shifts out a 1 at the entry that is wanted. */
function sigmote_point_scan
    push {r4-r7, lr}
    lsls r2, r2, #6
    adds r4, r1, r2
    mov r12, r4
    movs r4, #1
    lsls r4, r3
    movs r5, #4
    push {r0, r2, r4, r5}
1:  ldr r3, [sp, #8]
    .irp limb, r4, r5, r6, r7
    movs \limb, #0
    .endr
2:  .rept SIGMOTE_TINY_OR(1, 4)
    lsrs r3, r3, #1
    sbcs r2, r2
    .irp limb, r4, r5, r6, r7
    ldm r1!, {r0}
    bics r0, r2
    orrs \limb, r0
    .endr
    adds r1, #48
    .endr
    cmp r1, r12
    blo 2b
    ldr r0, [sp]
    stm r0!, {r4-r7}
    str r0, [sp]
    ldr r2, [sp, #4]
    subs r1, r1, r2
    adds r1, #16
    ldr r5, [sp, #12]
    subs r5, #1
    str r5, [sp, #12]
    bne 1b
    str r5, [sp, #8]
    add sp, #16
    pop {r4-r7, pc}
#endif

#if defined(__linux__) && defined(__ELF__)
    .section .note.GNU-stack, "", %progbits
#endif
