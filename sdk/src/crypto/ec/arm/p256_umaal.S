/* P-256's field, in Montgomery's form. */
#include "base/config.h"

#if SIGMOTE_ARM
#include "base/thumb.inc"
#include "crypto/ec/arm/product.inc"

.macro take_p
    subs r0, r0, #0xffffffff
    sbcs r1, r1, #0xffffffff
    sbcs r2, r2, #0xffffffff
    sbcs r3, r3, #0
    sbcs r4, r4, #0
    sbcs r5, r5, #0
    sbcs r6, r6, #1
    sbcs r7, r7, #0xffffffff
.endm

.macro add_p
    adds r0, r0, #0xffffffff
    adcs r1, r1, #0xffffffff
    adcs r2, r2, #0xffffffff
    adcs r3, r3, #0
    adcs r4, r4, #0
    adcs r5, r5, #0
    adcs r6, r6, #1
    adcs r7, r7, #0xffffffff
.endm

.macro restore_p
    adds r0, r0, r8
    adcs r1, r1, r8
    adcs r2, r2, r8
    adcs r3, r3, #0
    adcs r4, r4, #0
    adcs r5, r5, #0
    adcs r6, r6, r8, lsr #31
    adc r7, r7, r8
.endm

/* One limb of the sum below. Each term has a carry of its own: the flag, r10 and r11. */
.macro column out, limb, three_down, six_down, seven_down
    adcs \out, \limb, \three_down
    umaal \out, r10, \six_down, r8
    umaal \out, r11, \seven_down, r9
.endm

/* As in p256.c, the multiple of p that clears a limb is that limb. It is added 3 and 6 limbs up,
 * and times 2^32 - 1, 7 limbs up. r0-r7 hold the multiples, and give way to the result in turn. */
.macro reduce
    push {r1-r8}
    add r0, sp, #32
    ldm r0, {r0-r7}
    mov r8, #1
    mov r9, #0xffffffff
    mov r10, #0
    mov r11, #0
    adds r3, r3, r0
    adcs r4, r4, r1
    adcs r5, r5, r2
    adcs r6, r6, r3
    umaal r6, r10, r0, r8
    column r7, r7, r4, r1, r0
    pop {r12, lr}
    column r0, r12, r5, r2, r1
    column r1, lr, r6, r3, r2
    pop {r12, lr}
    column r2, r12, r7, r4, r3
    column r3, lr, #0, r5, r4
    pop {r12, lr}
    column r4, r12, #0, r6, r5
    column r5, lr, #0, r7, r6
    pop {r12, lr}
    adcs r6, r12, r10
    umaal r6, r11, r7, r9
    adcs r7, lr, r11
    reduce_once
    add sp, #32 + PRODUCT_SPARE
    pop {pc}
.endm

#define LEAF(name) sigmote_p256_##name
#define A_IS_ZERO 0
#include "crypto/ec/arm/leaves.inc"
#endif

#if defined(__ELF__) && defined(__linux__)
    .section .note.GNU-stack, "", %progbits
#endif
