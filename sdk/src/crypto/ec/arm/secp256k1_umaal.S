/* secp256k1's field, where 2^256 comes to C = 2^32 + 977. */
#include "base/config.h"

#if SIGMOTE_ARM
#include "base/thumb.inc"
#include "crypto/ec/arm/product.inc"

.macro take_p
    movw r9, #977
    adds r0, r0, r9
    adcs r1, r1, #1
    .irp limb, r2, r3, r4, r5, r6, r7
    adcs \limb, \limb, #0
    .endr
.endm

.macro add_p
    movw r9, #977
    subs r0, r0, r9
    sbcs r1, r1, #1
    .irp limb, r2, r3, r4, r5, r6, r7
    sbcs \limb, \limb, #0
    .endr
.endm

.macro restore_p
    movw r9, #977
    and r9, r9, r8
    subs r0, r0, r9
    sbcs r1, r1, r8, lsr #31
    .irp limb, r2, r3, r4, r5, r6, r7
    sbcs \limb, \limb, #0
    .endr
.endm

.macro reduce
    /* The high half times C. Each limb stays where it is, as the 2^32 of the one below. */
    movw lr, #977
    umull r0, r12, r1, lr
    umaal r1, r12, r2, lr
    umaal r2, r12, r3, lr
    umaal r3, r12, r4, lr
    umaal r4, r12, r5, lr
    umaal r5, r12, r6, lr
    umaal r6, r12, r7, lr
    umaal r7, r12, r8, lr
    pop {r9-r11, lr}
    adds r0, r0, r9
    adcs r1, r1, r10
    adcs r2, r2, r11
    adcs r3, r3, lr
    pop {r9-r11, lr}
    adcs r4, r4, r9
    adcs r5, r5, r10
    adcs r6, r6, r11
    adcs r7, r7, lr

#ifdef VARIABLE_TIME
    /* Nearly always what is above 256 bits fits r8, and its product with C carries no further than
     * r3. Only a limb that is all ones, or nearly so, leads to the general way below. */
    adc r12, r12, #0
    adds r9, r8, r12
    bcs 1f
    adds r10, r3, #1
    it cc
    addscc r10, r7, #1
    bcs 1f
    movw lr, #977
    mov r12, #0
    umaal r0, r12, r9, lr
    movs r10, #1
    umaal r1, r12, r9, r10
    adds r2, r2, r12
    adc r3, r3, #0
    add sp, #PRODUCT_SPARE
    pop {pc}
1:  cmn r12, #0 /* Clears the carry, which r12 has taken in. */
#endif
    /* What is above 256 bits, plus one: r8, and a 33rd bit in r12, which is set only when r8 is
     * below 2^10. */
    adc r12, r12, #1
    adds r8, r8, r12
    mov r12, #0
    adc r12, r12, #0
    /* Times C, in r10, r11 and r12. */
    movw lr, #977
    umull r10, r11, r8, lr
    mul r9, r12, lr
    add r8, r8, r9
    adds r11, r11, r8
    adc r12, r12, #0

    /* The extra C took p off. If nothing carries, that was too much. */
    adds r0, r0, r10
    adcs r1, r1, r11
    adcs r2, r2, r12
    .irp limb, r3, r4, r5, r6, r7
    adcs \limb, \limb, #0
    .endr
    sbc r8, r8, r8
    restore_p
    add sp, #PRODUCT_SPARE
    pop {pc}
.endm

#define LEAF(name) sigmote_secp256k1_##name
#define A_IS_ZERO 1
#include "crypto/ec/arm/leaves.inc"
#endif

#if defined(__ELF__) && defined(__linux__)
    .section .note.GNU-stack, "", %progbits
#endif
